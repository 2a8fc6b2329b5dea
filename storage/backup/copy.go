package backup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"cmp"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/storage/engine"
	"seglift/storage/migrations"
)

// copyDatabase copies every row into an empty database on the other engine, in one transaction on each side.
// It learns the tables from the schema, so a migration that adds one needs nothing here. The unused
// river_ tables, which databases of format 5 and earlier were made with, stay behind.
func copyDatabase(ctx context.Context, source *engine.Engine, location string, version int64) (rows int64, err error) {
	target, err := engine.Connect(ctx, location, engine.Options{})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	if err := target.Migrate(ctx, version); err != nil {
		return 0, err
	}
	if found, err := target.Version(ctx); err != nil || found != version {
		return 0, errors.Join(err, errTargetInUse)
	}
	lite := target
	if source.IsSQLite() {
		lite = source
	}
	tables, err := tablesOf(ctx, lite)
	if err != nil {
		return 0, err
	}
	c := &copier{toSQLite: target.IsSQLite()}
	err = source.Snapshot(ctx, func(from *gorm.DB) error {
		return target.Writer.WithContext(ctx).Transaction(func(to *gorm.DB) error {
			c.source, c.target = from, to
			if err := target.Lock(to, "copy"); err != nil {
				return err
			}
			return engine.Thawed(to, func() error { return c.copyTables(ctx, tables) })
		})
	})
	if errors.Is(err, sql.ErrTxDone) { // the context's end rolled it back
		err = cmp.Or(ctx.Err(), err)
	}
	return c.rows, err
}

var errTargetInUse = problem.Conflict.Errorf("seglift has already used the destination; create a new, empty database for the move")

// storedTable is a table of ours, as SQLite describes it.
type storedTable struct {
	Name    string
	Serial  string // the column that counts up, if there is one
	Parents string // the other tables to which it refers, with spaces between
}

// tablesOf lists a SQLite database's tables, each after those to which it refers.
func tablesOf(ctx context.Context, db *engine.Engine) ([]storedTable, error) {
	var waiting, ordered []storedTable
	err := db.Reader.WithContext(ctx).Raw(`SELECT name,
			(SELECT name FROM pragma_table_info(t.name) WHERE pk AND t.sql LIKE '%AUTOINCREMENT%') AS serial,
			(SELECT group_concat("table", ' ') FROM pragma_foreign_key_list(t.name) WHERE "table" <> t.name) AS parents
		FROM sqlite_schema t
		WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'river_*' AND name NOT GLOB 'scrub_*'
			AND name NOT IN ('thaw', ?)`, migrations.VersionTable).Scan(&waiting).Error
	isWaiting := func(name string) bool {
		return slices.ContainsFunc(waiting, func(t storedTable) bool { return t.Name == name })
	}
	for len(waiting) > 0 {
		next := slices.IndexFunc(waiting, func(t storedTable) bool { return !slices.ContainsFunc(strings.Fields(t.Parents), isWaiting) })
		if next < 0 {
			return nil, fmt.Errorf("the tables %v refer to each other", waiting)
		}
		ordered = append(ordered, waiting[next])
		waiting = slices.Delete(waiting, next, next+1)
	}
	return ordered, err
}

// copier copies between two transactions.
type copier struct {
	source, target *gorm.DB
	toSQLite       bool
	rows           int64
}

func (c *copier) copyTables(ctx context.Context, tables []storedTable) error {
	prepare := "DELETE FROM epochs" // the only rows that a new database has
	if c.toSQLite {
		prepare += "; PRAGMA defer_foreign_keys = ON" // PostgreSQL may give a row before the one to which it refers
	}
	if err := c.target.Exec(prepare).Error; err != nil {
		return err
	}
	for i, table := range tables {
		progress.Report(ctx, "Copying the database", float64(i)/float64(len(tables)))
		var present int64
		if err := c.target.Table(table.Name).Count(&present).Error; err != nil {
			return err
		}
		if present > 0 {
			return errTargetInUse
		}
		if err := c.copyRows(table.Name); err != nil {
			return fmt.Errorf("copying %s: %w", table.Name, engine.Explain(err))
		}
		if err := c.copyCounter(table); err != nil {
			return err
		}
	}
	return nil
}

func (c *copier) copyRows(table string) error {
	rows, err := c.source.Table(table).Rows()
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	insert := fmt.Sprintf(`INSERT INTO %q ("%s") VALUES ?`, table, strings.Join(columns, `", "`))
	var batch []any
	size := 0
	flush := func() (err error) {
		if len(batch) > 0 {
			err = c.target.Exec(insert+strings.Repeat(", ?", len(batch)-1), batch...).Error
		}
		c.rows += int64(len(batch))
		batch, size = nil, 0
		return err
	}
	for rows.Next() {
		row, rowSize, err := scanRow(rows, len(columns))
		if err != nil {
			return err
		}
		batch = append(batch, row)
		size += rowSize
		if size >= engine.StepBytes || len(batch) == engine.BatchRows {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return flush()
}

func scanRow(rows *sql.Rows, columns int) (row []any, size int, err error) {
	row, pointers := make([]any, columns), make([]any, columns)
	for i := range row {
		pointers[i] = &row[i]
	}
	err = rows.Scan(pointers...)
	for _, value := range row {
		switch value := value.(type) {
		case []byte:
			size += len(value)
		case string:
			size += len(value)
		}
	}
	return row, size, err
}

// copyCounter carries over the last serial number given out, whose row may be gone.
func (c *copier) copyCounter(table storedTable) error {
	if table.Serial == "" {
		return nil
	}
	read := "SELECT seq FROM sqlite_sequence WHERE name = @table"
	write := []string{"SELECT setval(pg_get_serial_sequence(@table, @column), @last)"}
	if c.toSQLite {
		read = "SELECT pg_sequence_last_value(pg_get_serial_sequence(@table, @column)::regclass)"
		write = []string{"DELETE FROM sqlite_sequence WHERE name = @table", "INSERT INTO sqlite_sequence VALUES (@table, @last)"}
	}
	var last sql.NullInt64
	names := []any{sql.Named("table", table.Name), sql.Named("column", table.Serial)}
	if err := c.source.Raw(read, names...).Scan(&last).Error; err != nil || last.Int64 == 0 {
		return err
	}
	for _, statement := range write {
		if err := c.target.Exec(statement, append(names, sql.Named("last", last.Int64))...).Error; err != nil {
			return err
		}
	}
	return nil
}
