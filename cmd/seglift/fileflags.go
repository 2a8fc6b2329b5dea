package main

import (
	"github.com/spf13/cobra"

	"seglift/table"
	"seglift/table/tablefile"
)

// addFileFlags adds the flags that say how to read a command's files.
func addFileFlags(cmd *cobra.Command) *tablefile.Options {
	options, flags := new(tablefile.Options), cmd.Flags()
	flags.StringVar(&options.Sheet, "sheet", "", "read this `sheet` of an Excel workbook (default: the one that holds a table)")
	flags.StringVar(&options.HeaderRow, "header-row", "", "`number` of the line or row that names the columns, from 1 (default: found)")
	flags.StringVar(&options.Separator, "separator", "", "`comma|semicolon|tab|bar|spaces` or one mark, between the columns (default: found)")
	flags.StringVar(&options.Encoding, "encoding", "", "`name` of the text's encoding, such as windows-1252 (default: UTF-8)")
	flags.StringVar(&options.DateOrder, "date-order", "", "`dmy|mdy`, where dates such as 03/04/2026 could be either")
	flags.StringVar(&options.Decimal, "decimal", "", "`point|comma`, where numbers such as 1.250 could be either")
	flags.StringVar(&options.TimeZone, "time-zone", "", "`zone` of times written without an offset, such as Europe/Paris")
	return options
}

// printReport says on standard error what became of a file's rows.
func printReport(cmd *cobra.Command, report table.Report) {
	statusLine.clear()
	cmd.PrintErrln(report)
	printWarnings(cmd, report.Warnings)
}
