package engine

import (
	"cmp"
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"

	"seglift/base/problem"
)

// postgresConnections is the size of each of a replica's two pools. Readers have their own,
// so that writers who queue for a lock cannot take every connection and stop the lookups.
const postgresConnections = 8

// advisoryLock holds a named lock until the transaction ends. Each schema is its own installation.
const advisoryLock = "SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || '.seglift.' || $1::text, 0))"

// IsPostgres reports whether a location names a PostgreSQL server, and not a SQLite file.
func IsPostgres(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

func openPostgres(location string) (*Engine, error) {
	config, err := pgxpool.ParseConfig(location)
	if err != nil { // its text may quote the password
		return nil, problem.Invalid.Errorf("cannot read the PostgreSQL URL; " +
			"write it as postgres://user:password@host:5432/database, with special characters percent-encoded")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	pool := postgresPool(config.ConnConfig)
	return &Engine{
		writePool: pool, readPool: postgresPool(config.ConnConfig),
		dialector:  func(pool *sql.DB) gorm.Dialector { return postgres.New(postgres.Config{Conn: pool}) },
		lockSchema: func(ctx context.Context) (func(), error) { return lockPostgresSchema(ctx, pool) },
	}, nil
}

func postgresPool(config *pgx.ConnConfig) *sql.DB {
	pool := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(readTimesInUTC))
	pool.SetMaxOpenConns(postgresConnections)
	pool.SetMaxIdleConns(postgresConnections)
	pool.SetConnMaxIdleTime(5 * time.Minute)
	return pool
}

func lockPostgresSchema(ctx context.Context, pool *sql.DB) (release func(), err error) {
	holder, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	release = func() { _ = holder.Rollback() }
	var schema sql.NullString
	err = holder.QueryRowContext(ctx, advisoryLock+", current_schema()", "migration").Scan(new(sql.NullString), &schema)
	if err == nil && !schema.Valid {
		err = problem.Invalid.Errorf("no schema in the PostgreSQL search_path exists for this user; " +
			"create it, or take search_path out of the URL")
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func readTimesInUTC(_ context.Context, conn *pgx.Conn) error {
	conn.TypeMap().RegisterType(&pgtype.Type{
		Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
	})
	return nil
}
