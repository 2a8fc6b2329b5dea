package engine

import (
	"cmp"
	"context"
	"database/sql"

	"seglift/base/problem"
	"seglift/storage/migrations"
)

// LatestVersion stands for the last migration that this binary has.
const LatestVersion = 0

// Migrate brings the tables up to a version. Processes that start together take turns.
func (e *Engine) Migrate(ctx context.Context, version int64) error {
	return explainOpening(e.migrate(ctx, version))
}

func (e *Engine) migrate(ctx context.Context, version int64) error {
	release, err := e.lockSchema(ctx)
	if err != nil {
		return err
	}
	defer release()
	provider, err := migrations.For(e.writePool, e.IsSQLite())
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if needed := max(stored, version); needed > known {
		return problem.Conflict.Errorf("a newer seglift has upgraded this database to format %d, and this one knows only format %d; "+
			"run the newer one, or restore a backup from before the upgrade", needed, known)
	}
	if e.IsSQLite() {
		e.keepPrivate()
		if err := e.clearScrubTables(ctx); err != nil {
			return err
		}
	}
	e.makeShrinkable(ctx)
	_, err = provider.UpTo(ctx, cmp.Or(version, known))
	return err
}

// Version returns the number of the last migration that the database has had.
func (e *Engine) Version(ctx context.Context) (int64, error) {
	var version sql.NullInt64
	err := e.read(ctx).Table(migrations.VersionTable).Select("MAX(version_id)").Scan(&version).Error
	return version.Int64, err
}
