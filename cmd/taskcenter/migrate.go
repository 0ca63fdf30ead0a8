package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/db"
)

type migrateCommand struct {
	DatabaseURL string `env:"TASKS_DATABASE_URL" placeholder:"URL" help:"The database. It needs a direct connection, not PgBouncer."`
	Schema      string `enum:"both,center,tasks" default:"both" help:"center for the center's database, tasks for an owner's, or both."`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	if c.DatabaseURL == "" {
		return withCode(exitUsage, errNoDatabase)
	}
	if err := c.migrate(ctx); err != nil {
		return err
	}
	stdout.line("The database is up to date.")
	return nil
}

func (c *migrateCommand) migrate(ctx context.Context) error {
	pool, err := pgxpool.New(ctx, c.DatabaseURL)
	if err != nil {
		return fmt.Errorf("TASKS_DATABASE_URL: %w", err)
	}
	defer pool.Close()
	if c.Schema != "center" {
		if err := db.MigrateTasks(ctx, pool); err != nil {
			return err
		}
	}
	if c.Schema != "tasks" {
		return db.MigrateCenter(ctx, pool)
	}
	return nil
}
