package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
)

// spareBytes is what bulk data leaves free on SQLite's disk, for small writes and for removing that data again.
const spareBytes = 2 << 20

const (
	deletePendingWhere = "DELETE FROM blobs WHERE NOT published AND "
	emptyLog           = "PRAGMA wal_checkpoint(TRUNCATE)"
)

// requireRoom refuses to add bulk data that would fill SQLite's disk. SQLite could then neither
// empty its log into the database, nor log the deletion that would make room.
func (db *DB) requireRoom(ctx context.Context, size int) error {
	if !db.isSQLite() || db.transaction(ctx) != nil || db.hasRoom(size) {
		return nil
	}
	if err := db.write(ctx).Exec(emptyLog).Error; err != nil || db.hasRoom(size) {
		return err
	}
	return errFull
}

func (db *DB) hasRoom(size int) bool {
	free, known := freeBytes(db.path)
	needed := int64(2*size + spareBytes) // once in the log, and once in the database
	if log, err := os.Stat(db.path + "-wal"); err == nil {
		needed += log.Size() // all of which may have yet to reach the database
	}
	return !known || free >= needed
}

// isOutOfRoom also counts the failure to write a file that has reached a quota.
func isOutOfRoom(err error) bool { return errors.Is(err, errFull) || errors.Is(err, errUnwritable) }

// deletePending removes the pending blobs that meet a condition, even from a full disk.
func (db *DB) deletePending(ctx context.Context, condition string, args ...any) error {
	err := db.write(ctx).Exec(deletePendingWhere+condition, args...).Error
	if isOutOfRoom(err) {
		return db.reclaim(ctx, condition, args...)
	}
	return err
}

// reclaim is [DB.deletePending] for when the disk is short: it needs little room itself, and gives back what it frees.
func (db *DB) reclaim(ctx context.Context, condition string, args ...any) error {
	if !db.isSQLite() || db.transaction(ctx) != nil {
		return db.write(ctx).Exec(deletePendingWhere+condition, args...).Error
	}
	ctx = context.WithoutCancel(ctx) // the connection's settings must be put back
	conn, err := db.writePool.Conn(ctx)
	if err != nil {
		return explain(err)
	}
	defer conn.Close()
	return explain(errors.Join(
		// Overwriting the freed pages would log as much again. An erasure clears them all the same.
		run(ctx, conn, "PRAGMA secure_delete = FAST"),
		run(ctx, conn, deletePendingWhere+condition, args...),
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
func (db *DB) makeShrinkable(ctx context.Context) {
	if !db.isSQLite() {
		return
	}
	var autoVacuum int
	file, err := os.Stat(db.path)
	if err != nil || db.write(ctx).Raw("PRAGMA auto_vacuum").Scan(&autoVacuum).Error != nil {
		return
	}
	if autoVacuum == 0 && db.hasRoom(int(file.Size())) {
		db.write(ctx).Exec("VACUUM; " + emptyLog)
	}
}
