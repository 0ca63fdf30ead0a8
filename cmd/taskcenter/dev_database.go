package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/tablefile"
)

// checkDatabase says which database `dev` will use, and what it will add to one
// that is the user's. It changes nothing, so a mistake leaves no trace there.
func (c *devCommand) checkDatabase(ctx context.Context, tables *tablefile.File) error {
	if ignored := os.Getenv("TASKS_DATABASE_URL"); ignored != "" && c.DatabaseURL == "" {
		stderr.line(`TASKS_DATABASE_URL is ignored, and a private database is used. To use yours, add --database-url "$TASKS_DATABASE_URL".`)
	} else if ignored != "" && ignored != c.DatabaseURL {
		stderr.line("TASKS_DATABASE_URL is ignored, and --database-url is used.")
	}
	if c.DatabaseURL == "" {
		return nil
	}
	conn, err := connect(ctx, c.DatabaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if tables != nil {
		if err := tables.Check(ctx, c.DatabaseURL); err != nil {
			return err
		}
	}
	absent, err := absentSchemas(ctx, conn)
	if err != nil {
		return err
	}
	where := fmt.Sprintf("database %s on %s", conn.Config().Database, conn.Config().Host)
	if len(absent) == 0 {
		stdout.line("Using %s, which has Task Center's schemas tasks and center.", where)
		return nil
	}
	stdout.line("Using %s. Adding to it: schema %s. Nothing else changes until you run a task.", where, strings.Join(absent, " and schema "))
	stdout.line("To take that back: DROP SCHEMA %s CASCADE", strings.Join(absent, ", "))
	return nil
}

// absentSchemas refuses a schema that has the name of one of ours, but is the application's.
func absentSchemas(ctx context.Context, conn *pgx.Conn) (absent []string, err error) {
	for _, schema := range []string{"tasks", "center"} {
		var exists, foreign bool
		err := conn.QueryRow(ctx, `
			SELECT to_regnamespace($1) IS NOT NULL, count(*) > 0 AND NOT bool_or(relname = 'migrations')
			FROM pg_class WHERE relnamespace = to_regnamespace($1)`, schema).Scan(&exists, &foreign)
		switch {
		case err != nil:
			return nil, fmt.Errorf("--database-url: %w", err)
		case foreign:
			return nil, fmt.Errorf("the database has a schema %s that is not Task Center's, which needs that name", schema)
		case !exists:
			absent = append(absent, schema)
		}
	}
	return absent, nil
}
