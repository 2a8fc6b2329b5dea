// Package migrations holds the database's schema, as numbered steps that only add.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"io/fs"

	"github.com/pressly/goose/v3"
)

// Each migration is one template for both engines; schema.go has its functions.
//
//go:embed *.sql
var files embed.FS

// VersionTable records the migrations that a database has had.
const VersionTable = "seglift_versions"

// For returns the migrations of a database, which is SQLite or else PostgreSQL.
func For(pool *sql.DB, isSQLite bool) (*goose.Provider, error) {
	names, err := fs.Glob(files, "*.sql")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(name)
		if err != nil {
			return nil, err
		}
		up := func(ctx context.Context, tx *sql.Tx) error {
			statements, err := schema{sqlite: isSQLite}.render(name)
			if err == nil {
				_, err = tx.ExecContext(ctx, statements)
			}
			return err
		}
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil))
	}
	dialect := goose.DialectPostgres
	if isSQLite {
		dialect = goose.DialectSQLite3
	}
	return goose.NewProvider(dialect, pool, nil, goose.WithTableName(VersionTable),
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
}
