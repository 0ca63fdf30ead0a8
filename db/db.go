// Package db holds the SQL migrations of schema tasks, which lives in each
// owner's database, and of schema center, and applies them.
package db

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

// migrationLock is the key of the advisory lock under which processes take
// turns to migrate.
const migrationLock int64 = 0x7461736b73_01

//go:embed migrations
var migrations embed.FS

// MigrateTasks brings schema tasks up to date. Several processes may call it
// at once. It takes a session lock, so it needs a direct connection.
func MigrateTasks(ctx context.Context, pool *pgxpool.Pool) error { return migrate(ctx, pool, "tasks") }

// MigrateCenter is [MigrateTasks] for schema center.
func MigrateCenter(ctx context.Context, pool *pgxpool.Pool) error {
	return migrate(ctx, pool, "center")
}

func migrate(ctx context.Context, pool *pgxpool.Pool, schema string) error {
	if err := up(ctx, pool, schema); err != nil {
		return fmt.Errorf("migrate schema %s: %w", schema, err)
	}
	return nil
}

func up(ctx context.Context, pool *pgxpool.Pool, schema string) error {
	// goose keeps its table inside the schema, so that has to come first.
	_, err := pool.Exec(ctx, fmt.Sprintf(`DO $$ BEGIN
		IF to_regnamespace('%[1]s') IS NULL THEN
			PERFORM pg_advisory_xact_lock(%[2]d);
			CREATE SCHEMA IF NOT EXISTS %[1]s;
		END IF;
	END $$`, schema, migrationLock))
	if err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations/"+schema)
	if err != nil {
		return err
	}
	const pollSeconds, polls = 1, 600
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockID(migrationLock), lock.WithLockTimeout(pollSeconds, polls))
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, stdlib.OpenDBFromPool(pool), files,
		goose.WithTableName(schema+".migrations"), goose.WithSessionLocker(locker), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	defer func() { _ = provider.Close() }()
	_, err = provider.Up(ctx)
	return err
}
