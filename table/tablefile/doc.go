// Package tablefile reads users' files.
//
// [Open] takes CSV, TSV, gzip, zip, Excel and Parquet, told apart by content, and finds the
// header below any title. A [File] is then consumed in one of two ways: [File.Read] gives a whole
// table of customers, and [Scan] streams chosen columns of a log in parallel blocks.
//
// Either way one reading is settled for a whole column: "1,250" is not a thousand in one row and
// one and a quarter in the next. Where a column allows two readings, [Options] decide, and without
// them it is refused. Refusals name the file, line, column and remedy.
package tablefile

// These limits keep a table within the memory of a machine that has 4 GB. Package table has those of a file.
const (
	maxCells    = 250_000_000 // rows times the columns read into one table, at up to eight bytes each
	maxRowBytes = 4 << 20
	maxIDBytes  = 1000
)
