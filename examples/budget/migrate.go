package main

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

//go:embed migrations
var migrations embed.FS

// migrate applies the service's own tables. Copies that start at once take turns.
func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	const lockID, pollSeconds, polls = 2026, 1, 300
	if _, err := pool.Exec(ctx, fmt.Sprintf(`SELECT pg_advisory_xact_lock(%d); CREATE SCHEMA IF NOT EXISTS budget`, lockID)); err != nil {
		return err
	}
	turns, err := lock.NewPostgresSessionLocker(lock.WithLockID(lockID), lock.WithLockTimeout(pollSeconds, polls))
	if err != nil {
		return err
	}
	folder, _ := fs.Sub(migrations, "migrations")
	db := stdlib.OpenDBFromPool(pool)
	defer func() { _ = db.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, folder, goose.WithTableName("budget.migrations"), goose.WithSessionLocker(turns))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
