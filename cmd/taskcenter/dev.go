package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/dev"
	"github.com/taskcenter-go/taskcenter/internal/dev/child"
	"github.com/taskcenter-go/taskcenter/internal/owner/tablefile"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

const (
	exampleRole = "budget"
	devTokenTTL = 30 * 24 * time.Hour
	// commandGrace is how long COMMAND may take to drain.
	commandGrace = 30 * time.Second
)

type devCommand struct {
	Dir    string `default:".taskcenter" help:"Where the databases, files and secret are kept between runs."`
	Listen string `env:"TASKS_LISTEN" default:"127.0.0.1:8080" help:"Address of the center."`
	Sample string `placeholder:"DEFINITION=FILE" help:"Import this file, on the first run only."`

	Tables      string `placeholder:"FILE" help:"Run the imports and exports of this tables file. 'taskcenter init' prints one."`
	DatabaseURL string `placeholder:"URL" help:"Use this database, and add schemas tasks and center to it. Without it, a private one is started."`

	userFlags `kong:"embed,set='user=dev',set='company=main',set='role=',set='role_hint=ROLE'"`
	Admin     bool `default:"true" negatable:"" help:"Add role tasks:admin (on by default)."`
	Operator  bool `default:"true" negatable:"" help:"Add role tasks:operator (on by default)."`

	Command []string `arg:"" optional:"" help:"Your service, after --. It gets the TASKS_* settings in its environment."`
}

// Run stops things in the reverse of their start, so that COMMAND can drain
// while the center and the servers are still there.
func (c *devCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return withCode(exitUsage, err)
	}
	tables, err := c.readTables()
	if err != nil {
		return err
	}
	dir, err := claimDir(c.Dir)
	if err != nil {
		return err
	}
	defer dir.release()
	listener, err := listen(ctx, c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	if err := c.checkDatabase(ctx, tables); err != nil {
		return err
	}
	databaseURL, watchPostgres := c.DatabaseURL, func(context.Context) error { return nil }
	if databaseURL == "" {
		postgres, err := dev.StartPostgres(ctx, dev.Options{Dir: dir.join("postgres")})
		if err != nil {
			return err
		}
		defer postgres.Stop()
		databaseURL, watchPostgres = postgres.URL("postgres"), postgres.Watch
	}
	redis, err := dev.StartRedis(ctx, dev.Options{Dir: dir.join("redis")})
	if err != nil {
		return err
	}
	defer redis.Stop()

	config, err := devConfig(dir, databaseURL, redis.URL())
	if err != nil {
		return err
	}
	if err := (&migrateCommand{DatabaseURL: config.DatabaseURL}).migrate(ctx); err != nil {
		return err
	}
	client, err := c.signIn(config, listener)
	if err != nil {
		return err
	}
	environment := []string{
		"TASKS_URL=" + client.URL, "TASKS_TOKEN=" + client.Token, "TASKS_JWT_SECRET=" + config.JWTSecret,
		"TASKS_DATABASE_URL=" + config.DatabaseURL, "TASKS_REDIS_URL=" + config.RedisURL, "TASKS_BLOB_URL=" + config.BlobURL,
	}
	if err := dir.writeEnvironment(environment); err != nil {
		return err
	}
	flushTraces, err := exportTraces(ctx)
	if err != nil {
		return err
	}
	defer flushTraces()
	center, err := api.New(ctx, config)
	if err != nil {
		return err
	}

	group, running := errgroup.WithContext(ctx)
	serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopServing()
	group.Go(func() error { return watchPostgres(running) })
	group.Go(func() error { return redis.Watch(running) })
	group.Go(func() error { return center.Serve(serving, listener) })
	group.Go(func() error {
		defer stopServing()
		services, ctx := errgroup.WithContext(running)
		services.Go(func() error { return c.runCommand(ctx, environment) })
		services.Go(func() error { return runTables(ctx, tables, config) })
		return services.Wait()
	})
	group.Go(func() error {
		c.welcome(running, client, dir)
		return nil
	})
	return group.Wait()
}

// check finds a mistake before any server is started.
func (c *devCommand) check() error {
	if len(c.Command) > 0 {
		if _, err := exec.LookPath(c.Command[0]); err != nil {
			return fmt.Errorf("COMMAND cannot be run: %w", err)
		}
	}
	if c.Tables != "" && c.DatabaseURL == "" {
		return errors.New("--tables needs --database-url, to name the database that has those tables; TASKS_DATABASE_URL is ignored here")
	}
	if _, file, ok := strings.Cut(c.Sample, "="); c.Sample != "" && (!ok || file == "") {
		return errors.New("--sample takes DEFINITION=FILE, such as lines.import=sample.csv")
	}
	return nil
}

// readTables returns nil without --tables. Unless --role says otherwise, it gives the user the roles that open everything.
func (c *devCommand) readTables() (tables *tablefile.File, err error) {
	var roles []string
	if c.Tables != "" {
		if tables, err = tablefile.Read(c.Tables); err != nil {
			return nil, err
		}
		roles = tables.Roles()
	}
	if tables == nil || len(c.Command) > 0 {
		roles = append(roles, exampleRole)
	}
	if len(c.Role) == 0 {
		c.Role = roles
	}
	return tables, nil
}

func runTables(ctx context.Context, tables *tablefile.File, center api.Config) error {
	if tables == nil {
		return nil
	}
	config := tasks.Config{DatabaseURL: center.DatabaseURL, RedisURL: center.RedisURL, BlobURL: center.BlobURL, Logger: center.Logger}
	return tables.Locate(worker.Run(ctx, config, tables.Service()))
}

func devConfig(dir *devDir, databaseURL, redisURL string) (api.Config, error) {
	secret, err := dev.KeepSecret(dir.join(secretFile))
	if err != nil {
		return api.Config{}, err
	}
	config := api.Config{
		DatabaseURL: databaseURL, RedisURL: redisURL, BlobURL: blob.FolderURL(dir.join("files")), JWTSecret: secret,
		SkipMigrations: true, DevSignIn: true, Version: currentVersion(),
		Logger: useLogger(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	return config, settings.Fill(&config)
}

// signIn returns a client for the development user.
func (c *devCommand) signIn(config api.Config, listener net.Listener) (*rest.Client, error) {
	actor := c.actor()
	if c.Admin {
		actor.Roles = append(actor.Roles, tasks.RoleAdmin)
	}
	if c.Operator {
		actor.Roles = append(actor.Roles, tasks.RoleOperator)
	}
	signed, err := token.Sign(config.JWTSecret, config.Audience, actor, devTokenTTL, nil)
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return &rest.Client{URL: "http://" + path.Join(address.String(), config.PathPrefix), Token: signed}, err
}

// runCommand returns nil once ctx has ended and COMMAND has stopped. If COMMAND
// ends first, the error carries its exit code, even 0.
func (c *devCommand) runCommand(ctx context.Context, environment []string) error {
	if len(c.Command) == 0 {
		<-ctx.Done()
		return nil
	}
	cmd := exec.Command(c.Command[0], c.Command[1:]...) //nolint:noctx // It is asked to drain, below.
	cmd.Env = append(os.Environ(), environment...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	process, err := child.Start(cmd, syscall.SIGKILL)
	if err != nil {
		return fmt.Errorf("COMMAND cannot be run: %w", err)
	}
	select {
	case <-ctx.Done():
		// `go run` sits out SIGINT while its program drains, but dies of SIGTERM.
		process.Stop(syscall.SIGINT, commandGrace)
		return nil
	case <-process.Done():
		code := cmd.ProcessState.ExitCode()
		if code < 0 {
			code = exitError
		}
		return withCode(code, fmt.Errorf("%s has ended (%s), and so does the development stack", c.Command[0], cmd.ProcessState))
	}
}
