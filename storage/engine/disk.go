package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// spareBytes is what bulk data leaves free on SQLite's disk, for small writes and for removing that data again.
const spareBytes = 2 << 20

const emptyLog = "PRAGMA wal_checkpoint(TRUNCATE)"

// RequireRoom refuses to add bulk data that would fill SQLite's disk. SQLite could then neither
// empty its log into the database, nor log the deletion that would make room.
func (e *Engine) RequireRoom(ctx context.Context, size int) error {
	if !e.IsSQLite() || e.hasRoom(size) {
		return nil
	}
	if err := e.write(ctx).Exec(emptyLog).Error; err != nil || e.hasRoom(size) {
		return err
	}
	return ErrFull
}

func (e *Engine) hasRoom(size int) bool {
	free, known := freeBytes(e.path)
	needed := int64(2*size + spareBytes) // once in the log, and once in the database
	if log, err := os.Stat(e.path + "-wal"); err == nil {
		needed += log.Size() // all of which may have yet to reach the database
	}
	return !known || free >= needed
}

// IsOutOfRoom reports whether a write failed on a full disk, or on a file that has reached a quota.
func IsOutOfRoom(err error) bool { return errors.Is(err, ErrFull) || errors.Is(err, errUnwritable) }

// Reclaim runs a deletion when the disk is short: it needs little room itself, and gives back what it frees.
func (e *Engine) Reclaim(ctx context.Context, deletion string, args ...any) error {
	if !e.IsSQLite() {
		return e.write(ctx).Exec(deletion, args...).Error
	}
	ctx = context.WithoutCancel(ctx) // the connection's settings must be put back
	conn, err := e.writePool.Conn(ctx)
	if err != nil {
		return Explain(err)
	}
	defer conn.Close()
	return Explain(errors.Join(
		// Overwriting the freed pages would log as much again. An erasure clears them all the same.
		run(ctx, conn, "PRAGMA secure_delete = FAST"),
		run(ctx, conn, deletion, args...),
		dropFreePages(ctx, conn),
		run(ctx, conn, "PRAGMA secure_delete = ON"),
		run(ctx, conn, emptyLog),
	))
}

// dropFreePages shortens the file. Each page that goes is logged first, so they go a few at a time.
func dropFreePages(ctx context.Context, conn *sql.Conn) error {
	const pagesAtOnce = 64 // half of spareBytes
	var free int
	err := conn.QueryRowContext(ctx, "PRAGMA freelist_count").Scan(&free)
	for ; free > 0 && err == nil; free -= pagesAtOnce {
		_ = run(ctx, conn, "PRAGMA wal_checkpoint(PASSIVE)") // lets the log start over, if there is room for that yet
		err = run(ctx, conn, fmt.Sprintf("PRAGMA incremental_vacuum(%d)", pagesAtOnce))
	}
	return err
}

// run steps a statement to its end: incremental_vacuum frees only one page with each step.
func run(ctx context.Context, conn *sql.Conn, statement string, args ...any) error {
	rows, err := conn.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		continue
	}
	return rows.Err()
}

// makeShrinkable rewrites a SQLite file from before incremental vacuum was set, which could never give room back.
// Without room for that, or if it fails, the file works as it did and the next start tries again.
func (e *Engine) makeShrinkable(ctx context.Context) {
	if !e.IsSQLite() {
		return
	}
	var autoVacuum int
	file, err := os.Stat(e.path)
	if err != nil || e.write(ctx).Raw("PRAGMA auto_vacuum").Scan(&autoVacuum).Error != nil {
		return
	}
	if autoVacuum == 0 && e.hasRoom(int(file.Size())) {
		e.write(ctx).Exec("VACUUM; " + emptyLog)
	}
}
