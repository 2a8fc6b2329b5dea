package storage

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"io/fs"
	"path"

	"github.com/pressly/goose/v3"

	"seglift/base/problem"
)

// Each migration is one template for both engines; schema.go has its functions.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// latestVersion stands for the last migration that this binary has.
const latestVersion = 0

// migrate brings the tables up to a version. Processes that start together take turns.
func (db *DB) migrate(ctx context.Context, version int64) error {
	release, err := db.lockSchema(ctx)
	if err != nil {
		return err
	}
	defer release()
	provider, err := db.migrations()
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if needed := max(stored, version); needed > known {
		return problem.Conflict.Errorf("a newer seglift has upgraded this database to format %d, and this one knows only format %d; run the newer one, or restore a backup from before the upgrade", needed, known)
	}
	if db.isSQLite() {
		db.keepPrivate()
		if err := db.clearScrubTables(ctx); err != nil {
			return err
		}
	}
	db.makeShrinkable(ctx)
	_, err = provider.UpTo(ctx, cmp.Or(version, known))
	return err
}

func (db *DB) migrations() (*goose.Provider, error) {
	names, err := fs.Glob(migrationFiles, "migrations/*.sql")
	if err != nil {
		return nil, err
	}
	var migrations []*goose.Migration
	for _, name := range names {
		version, err := goose.NumericComponent(path.Base(name))
		if err != nil {
			return nil, err
		}
		up := func(ctx context.Context, tx *sql.Tx) error {
			statements, err := schema{sqlite: db.isSQLite()}.render(name)
			if err == nil {
				_, err = tx.ExecContext(ctx, statements)
			}
			return err
		}
		migrations = append(migrations, goose.NewGoMigration(version, &goose.GoFunc{RunTx: up}, nil))
	}
	dialect := goose.DialectPostgres
	if db.isSQLite() {
		dialect = goose.DialectSQLite3
	}
	return goose.NewProvider(dialect, db.writePool, nil, goose.WithTableName(versionTable),
		goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
}

const versionTable = "seglift_versions"
