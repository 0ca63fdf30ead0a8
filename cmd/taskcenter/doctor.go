package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/auth"
	"github.com/taskcenter-go/taskcenter/internal/checks"
)

const doctorTimeout = 15 * time.Second

type doctorCommand struct {
	api.Config `embed:""`
	Owner      bool `help:"Check the settings of a service's workers, not those of a center."`

	results []checks.Result
}

func (c *doctorCommand) Run(ctx context.Context) error {
	// The results say all that the libraries would log.
	c.Logger = useLogger(slog.DiscardHandler)
	c.checkPostgres(ctx)
	c.checkRedis(ctx)
	c.checkFiles(ctx)
	if !c.Owner {
		c.checkCenter(ctx)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if slices.ContainsFunc(c.results, func(result checks.Result) bool { return result.Err != nil }) {
		return withCode(exitError, nil)
	}
	return nil
}

// check runs checks in order up to the first failure, which the rest would only repeat.
func (c *doctorCommand) check(ctx context.Context, list ...checks.Check) {
	for _, check := range list {
		result := checks.Run(ctx, doctorTimeout, check)[0]
		if c.report(result); result.Err != nil {
			return
		}
	}
}

func (c *doctorCommand) report(result checks.Result) {
	c.results = append(c.results, result)
	if result.Err == nil {
		stdout.line("ok    %s", result.Name)
		return
	}
	stdout.line("FAIL  %s: %s", result.Name, strings.Join(strings.Fields(result.Err.Error()), " "))
	if fix := result.Problem.Detail.String(); fix != "" {
		stdout.line("      %s", fix)
	}
}

func (c *doctorCommand) checkPostgres(ctx context.Context) {
	if c.DatabaseURL == "" {
		c.report(checks.Result{Name: "postgres", Err: errors.New("TASKS_DATABASE_URL is not set; give a URL such as postgres://user:password@host/database")})
		return
	}
	pool, err := pgxpool.New(ctx, c.DatabaseURL)
	if err != nil {
		c.report(checks.Result{Name: "postgres", Err: fmt.Errorf("TASKS_DATABASE_URL is not valid: %w", err)})
		return
	}
	defer pool.Close()
	table := "center.tasks"
	if c.Owner {
		table = "tasks.runs"
	}
	write := checks.PostgresOrMigration(pool, table)
	if c.SkipMigrations {
		write = checks.Postgres(pool, table)
	}
	c.check(ctx, write, checks.PostgresVersion(pool), checks.Clock(pool))
}

func (c *doctorCommand) checkRedis(ctx context.Context) {
	client, err := bus.NewClient(c.RedisURL)
	if err != nil {
		c.report(checks.Result{Name: "redis", Err: err})
		return
	}
	defer func() { _ = client.Close() }()
	c.check(ctx, checks.Redis(bus.New(client)), checks.Queue(client), checks.RedisSettings(client))
}

func (c *doctorCommand) checkFiles(ctx context.Context) {
	if files, err := blob.Open(ctx, c.BlobURL); err != nil {
		c.report(checks.Result{Name: "blob", Err: err})
	} else {
		c.check(ctx, checks.Blob(files))
	}
	c.check(ctx, checks.TemporaryFolder())
}

func (c *doctorCommand) checkCenter(ctx context.Context) {
	// A URL that has just failed would fail here again.
	if !slices.ContainsFunc(c.results, func(result checks.Result) bool { return result.Err != nil && result.Problem.Detail == nil }) {
		c.check(ctx, checks.Check{Name: "settings", Run: c.checkSettings})
	}
	if c.JWKSURL != "" {
		c.check(ctx, checks.Check{
			Name: "token keys", Run: func(ctx context.Context) error {
				_, err := auth.FetchKeys(ctx, c.JWKSURL)
				return err
			},
			Unexplained: checks.Advice("Set TASKS_JWKS_URL to the jwks_uri in the provider's /.well-known/openid-configuration."),
		})
	}
	if c.OIDCIssuer != "" {
		c.check(ctx, checks.Check{
			Name: "sign-in", Run: (&auth.OIDC{Issuer: c.OIDCIssuer}).Check,
			Unexplained: checks.Advice("Set TASKS_OIDC_ISSUER to exactly the issuer in the provider's /.well-known/openid-configuration, with its final slash if it has one."),
		})
	}
}

// checkSettings makes a center that changes nothing and never serves.
func (c *doctorCommand) checkSettings(ctx context.Context) error {
	config := c.Config
	config.SkipMigrations = true
	server, err := api.New(ctx, config)
	if err != nil {
		return err
	}
	server.Close()
	if c.JWTSecret != "" && len(c.JWTSecret) < auth.SafeSecretBytes {
		return errors.New("TASKS_JWT_SECRET is short enough to be guessed; make one with `openssl rand -hex 32`")
	}
	return nil
}
