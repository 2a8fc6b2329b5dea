package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"seglift/base/problem"
)

var errNotScrubbed = problem.Unavailable.Errorf("the change is stored, but old bytes may remain in the database's files; " +
	"free disk space of its size, let any backup finish, and erase a customer to clear them")

// Scrub clears deleted bytes from the database's files, while other writes go on.
func (e *Engine) Scrub(ctx context.Context) error {
	scrub := e.vacuum
	if e.IsSQLite() {
		scrub = e.scrubSQLite
	}
	if err := scrub(ctx); err != nil {
		return explained{errNotScrubbed, err}
	}
	return nil
}

// vacuum frees PostgreSQL's dead rows, in our tables alone.
func (e *Engine) vacuum(ctx context.Context) error {
	var tables string
	query := "SELECT string_agg(quote_ident(tablename), ', ') FROM pg_tables WHERE schemaname = current_schema()"
	if err := e.read(ctx).Raw(query).Scan(&tables).Error; err != nil {
		return err
	}
	return e.write(ctx).Exec("VACUUM " + tables).Error
}

// personalTable is a table that holds ids or attributes. No other table may refer to it.
type personalTable struct{ name string }

var personalTables = []personalTable{{"chunks"}, {"inbox_entries"}, {"refusals"}, {"address_links"}, {"warehouse_counts"}}

// A scrub's own tables and triggers begin with this.
const scrubPrefix = "scrub_"

func (t personalTable) fresh() string { return scrubPrefix + "fresh_" + t.name }
func (t personalTable) spent() string { return scrubPrefix + "spent_" + t.name }

// scrubSQLite moves the personal tables to fresh pages. SQLite zeroes a page that it frees, but rebalancing can
// leave a copy of a row in the unused space of a page that stays. VACUUM would clear that too, but nothing else can
// write until it is done. So each table is copied in short transactions, while triggers pass on what changes meanwhile.
func (e *Engine) scrubSQLite(ctx context.Context) error {
	release, err := e.lockSchema(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := e.clearScrubTables(ctx); err != nil {
		return err
	}
	err = e.forPersonalTables(ctx, startCopy)
	for i := 0; i < len(personalTables) && err == nil; i++ {
		err = e.copyInSteps(ctx, personalTables[i])
	}
	if err == nil {
		err = e.useUpFreePages(ctx)
	}
	if err == nil {
		err = e.forPersonalTables(ctx, swapInCopy)
	}
	if err := errors.Join(err, e.clearScrubTables(ctx)); err != nil {
		return err
	}
	return e.emptyLog(ctx)
}

func (e *Engine) forPersonalTables(ctx context.Context, change func(*gorm.DB, personalTable) error) error {
	return e.write(ctx).Transaction(func(tx *gorm.DB) error {
		for _, t := range personalTables {
			if err := change(tx, t); err != nil {
				return err
			}
		}
		return nil
	})
}

// schemaObject is a row of sqlite_schema.
type schemaObject struct{ Type, Name, SQL string }

func schemaObjects(tx *gorm.DB, condition string, args ...any) (found []schemaObject, err error) {
	err = tx.Table("sqlite_schema").Where("sql IS NOT NULL").Where(condition, args...).Order("rowid").Find(&found).Error
	return found, err
}

// copyStatement lacks only the condition on the rows to copy.
func copyStatement(tx *gorm.DB, t personalTable) (string, error) {
	var columns string
	err := tx.Raw(`SELECT group_concat('"' || name || '"', ', ') FROM pragma_table_info(?)`, t.name).Scan(&columns).Error
	return fmt.Sprintf("INSERT OR REPLACE INTO %s (rowid, %s) SELECT rowid, %[2]s FROM %s WHERE ", t.fresh(), columns, t.name), err
}

func startCopy(tx *gorm.DB, t personalTable) error {
	table, err := schemaObjects(tx, "type = 'table' AND name = ?", t.name)
	if err != nil {
		return err
	}
	copyRows, err := copyStatement(tx, t)
	if err != nil {
		return err
	}
	_, definition, _ := strings.Cut(table[0].SQL, "(")
	return tx.Exec(fmt.Sprintf(`CREATE TABLE %[1]s (%[2]s;
		CREATE TRIGGER %[1]s_insert AFTER INSERT ON %[3]s BEGIN %[4]s rowid = NEW.rowid; END;
		CREATE TRIGGER %[1]s_update AFTER UPDATE ON %[3]s BEGIN %[4]s rowid = NEW.rowid; END;
		CREATE TRIGGER %[1]s_delete AFTER DELETE ON %[3]s BEGIN DELETE FROM %[1]s WHERE rowid = OLD.rowid; END`,
		t.fresh(), definition, t.name, copyRows)).Error
}

func (e *Engine) copyInSteps(ctx context.Context, t personalTable) error {
	copyRows, err := copyStatement(e.read(ctx), t)
	if err != nil {
		return err
	}
	return e.inSteps(ctx, t.name, copyRows)
}

// inSteps runs a statement, which lacks its condition, on the rows that a table has now: a few megabytes to a transaction.
func (e *Engine) inSteps(ctx context.Context, table, statement string) error {
	ends, err := e.stepEnds(ctx, table)
	if err != nil {
		return err
	}
	var done int64
	for _, end := range ends {
		if err := e.step(ctx, statement+"rowid > ? AND rowid <= ?", done, end); err != nil {
			return err
		}
		done = end
	}
	return nil
}

// stepEnds cuts a table's rows into steps, by their number and their bytes, and returns each step's last rowid.
func (e *Engine) stepEnds(ctx context.Context, table string) ([]int64, error) {
	const rowBytes = StepBytes / 5000 // what a row costs besides its blobs
	var blobBytes string
	query := "SELECT COALESCE(group_concat('length(' || name || ')', ' + '), '0') FROM pragma_table_info(?) WHERE type = 'BLOB'"
	if err := e.read(ctx).Raw(query, table).Scan(&blobBytes).Error; err != nil {
		return nil, err
	}
	query = fmt.Sprintf(`WITH sizes AS MATERIALIZED (SELECT rowid AS place, %d + COALESCE(%s, 0) AS size FROM %s)
		SELECT MAX(place) FROM (SELECT place, SUM(size) OVER (ORDER BY place) AS so_far FROM sizes)
		GROUP BY so_far / %d ORDER BY 1`, rowBytes, blobBytes, table, StepBytes)
	var ends []int64
	err := e.read(ctx).Raw(query).Scan(&ends).Error
	return ends, err
}

// step writes, and then pauses: a writer in another process only tries now and then whether the database is free.
func (e *Engine) step(ctx context.Context, statement string, args ...any) error {
	began := time.Now()
	err := e.write(ctx).Exec(statement, args...).Error
	time.Sleep(time.Since(began) / 2)
	return err
}

// useUpFreePages overwrites any free page that was not zeroed, as when a full disk had to be relieved.
func (e *Engine) useUpFreePages(ctx context.Context) error {
	const filler = scrubPrefix + "filler"
	var free int
	query := "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
	if err := e.read(ctx).Raw(query).Scan(&free).Error; err != nil {
		return err
	}
	err := e.write(ctx).Exec("CREATE TABLE " + filler + " (data BLOB)").Error
	for ; free > 0 && err == nil; free -= StepBytes {
		err = e.step(ctx, "INSERT INTO "+filler+" VALUES (zeroblob(?))", min(free, StepBytes))
	}
	return err
}

// swapInCopy gives a copy its table's name, counter, indexes and triggers.
func swapInCopy(tx *gorm.DB, t personalTable) error {
	attached, err := schemaObjects(tx, "type IN ('trigger', 'index') AND tbl_name = ?", t.name)
	if err != nil {
		return err
	}
	var drop, restore []string
	for _, object := range attached {
		drop = append(drop, "DROP "+object.Type+" "+object.Name)
		if !strings.HasPrefix(object.Name, scrubPrefix) {
			restore = append(restore, object.SQL)
		}
	}
	swap := fmt.Sprintf(`DELETE FROM sqlite_sequence WHERE name = '%[2]s'; UPDATE sqlite_sequence SET name = '%[2]s' WHERE name = '%[1]s';
		ALTER TABLE %[1]s RENAME TO %[3]s; ALTER TABLE %[2]s RENAME TO %[1]s`, t.name, t.fresh(), t.spent())
	return tx.Exec(strings.Join(slices.Concat(drop, []string{swap}, restore), ";\n")).Error
}

// clearScrubTables frees, and so zeroes, the pages of the tables that a scrub has finished with or was killed over.
func (e *Engine) clearScrubTables(ctx context.Context) error {
	triggers, err := schemaObjects(e.read(ctx), "type = 'trigger' AND name GLOB ?", scrubPrefix+"*")
	for i := 0; i < len(triggers) && err == nil; i++ {
		err = e.write(ctx).Exec("DROP TRIGGER " + triggers[i].Name).Error
	}
	if err != nil {
		return err
	}
	tables, err := schemaObjects(e.read(ctx), "type = 'table' AND name GLOB ?", scrubPrefix+"*")
	for _, table := range tables {
		if err := e.inSteps(ctx, table.Name, "DELETE FROM "+table.Name+" WHERE "); err != nil {
			return err
		}
		if err := e.write(ctx).Exec("DROP TABLE " + table.Name).Error; err != nil {
			return err
		}
	}
	return err
}

// emptyLog truncates the write-ahead log. Writes wait while it waits for readers, so it does that briefly, many times.
func (e *Engine) emptyLog(ctx context.Context) error {
	const patience, turn = time.Minute, 100 * time.Millisecond
	for began := time.Now(); ; time.Sleep(turn) {
		emptied, err := e.tryEmptyLog(ctx, turn)
		if err != nil || emptied {
			return Explain(err)
		}
		if time.Since(began) > patience {
			return errBusy
		}
	}
}

func (e *Engine) tryEmptyLog(ctx context.Context, wait time.Duration) (bool, error) {
	conn, err := e.writePool.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	var usual, blocked, frames, moved int
	if err := conn.QueryRowContext(ctx, "PRAGMA busy_timeout").Scan(&usual); err != nil {
		return false, err
	}
	setTimeout := func(milliseconds int) error {
		_, err := conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", milliseconds))
		return err
	}
	err = errors.Join(
		setTimeout(int(wait.Milliseconds())),
		conn.QueryRowContext(ctx, emptyLog).Scan(&blocked, &frames, &moved),
		setTimeout(usual),
	)
	return blocked == 0, err
}
