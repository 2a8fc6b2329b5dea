// Package storagetest gives a test a fresh, real database: a SQLite file, or a new schema
// on the PostgreSQL server that SEGLIFT_TEST_POSTGRES_URL names.
package storagetest

import (
	"context"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"seglift/storage"
	"seglift/storage/engine"
)

const postgresVariable = "SEGLIFT_TEST_POSTGRES_URL"

// New opens a fresh database, which is closed and removed when the test ends.
func New(t testing.TB) *storage.DB {
	t.Helper()
	return Open(t, Location(t), storage.Options{})
}

// Open opens a location until the test ends. Opening one twice makes two replicas.
func Open(t testing.TB, location string, options storage.Options) *storage.DB {
	t.Helper()
	db, err := storage.Open(t.Context(), location, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Location returns a place for a new database, as --db takes it.
func Location(t testing.TB) string {
	t.Helper()
	if os.Getenv(postgresVariable) != "" {
		return Postgres(t)
	}
	return SQLite(t)
}

// SQLite returns the path of a file that does not exist yet.
func SQLite(t testing.TB) string {
	return filepath.Join(t.TempDir(), "seglift.db")
}

// Postgres returns the URL of a new, empty schema. It fails the test when no server is named.
func Postgres(t testing.TB) string {
	t.Helper()
	server, err := url.Parse(os.Getenv(postgresVariable))
	if err != nil || !engine.IsPostgres(server.String()) {
		t.Fatalf("set %s to a postgres:// URL, or run make test-services", postgresVariable)
	}
	schema := storage.NewID("test")
	admin := SQL(t, server.String())
	if _, err := admin.ExecContext(t.Context(), "CREATE SCHEMA "+schema); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _, err := admin.ExecContext(context.WithoutCancel(t.Context()), "DROP SCHEMA "+schema+" CASCADE"); err != nil {
			t.Error(err)
		}
	})
	query := server.Query()
	query.Set("search_path", schema)
	server.RawQuery = query.Encode()
	return server.String()
}

// SQL connects to a location directly, as an administrator with a SQL prompt would.
func SQL(t testing.TB, location string) *sql.DB {
	t.Helper()
	driver, source := "sqlite3", location+"?_foreign_keys=on"
	if engine.IsPostgres(location) {
		driver, source = "pgx", location
	}
	pool, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	pool.SetMaxIdleConns(0)
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

// PublishedText stores a blob whose part "text" is some text.
func PublishedText(t testing.TB, db *storage.DB, text string) storage.Blob {
	t.Helper()
	blob, err := db.PutBlob(t.Context(), func(w *storage.BlobWriter) error { return w.AddBytes(t.Context(), "text", []byte(text)) })
	if err == nil {
		err = db.Publish(t.Context(), blob)
	}
	if err != nil {
		t.Fatal(err)
	}
	return blob
}
