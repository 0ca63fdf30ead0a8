package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/tablefile"
	"github.com/taskcenter-go/taskcenter/internal/owner/tablefile/starter"
)

type initCommand struct {
	DatabaseURL string   `env:"TASKS_DATABASE_URL" placeholder:"URL" help:"The database with your tables. Nothing in it is changed."`
	Service     string   `placeholder:"NAME" help:"The service's name. It defaults to the database's."`
	Role        []string `default:"staff" aliases:"roles" placeholder:"staff" help:"Who may use the tables. Repeat it, or use commas."`

	Tables []string `arg:"" optional:"" name:"table" help:"Tables to declare, such as products or shop.products. With none, all are."`
}

func (c *initCommand) Run(ctx context.Context) error {
	if c.DatabaseURL == "" {
		return withCode(exitUsage, errNoDatabase)
	}
	if c.Service != "" && !tablefile.IsName(c.Service) {
		return withCode(exitUsage, fmt.Errorf("--service takes lower-case letters, digits, '.', '_' and '-', as in %s", starter.Name(c.Service, "shop")))
	}
	conn, err := connect(ctx, c.DatabaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	service := cmp.Or(c.Service, starter.Name(conn.Config().Database, "app"))
	draft, err := starter.Write(ctx, conn, starter.Options{Service: service, Roles: c.Role, Tables: c.Tables})
	if err != nil {
		return err
	}
	for _, line := range draft.Lines {
		stdout.line("%s", line)
	}
	for _, warning := range draft.Warnings {
		stderr.line("%s", warning)
	}
	return nil
}

var errNoDatabase = errors.New("name the database with --database-url or TASKS_DATABASE_URL")

func connect(ctx context.Context, url string) (*pgx.Conn, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("--database-url: %w", err)
	}
	return conn, nil
}
