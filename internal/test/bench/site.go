package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	database = "bench"
	// caseTimeout turns a hang into a failure.
	caseTimeout = 20 * time.Minute
	pollEvery   = 10 * time.Millisecond
)

// clerk launches the work, unless a case needs several users.
var clerk = user("acme", "clerk")

func user(tenant, id string) tasks.Actor {
	return tasks.Actor{Tenant: tenant, Company: "main", ID: id, Roles: []string{"budget"}, Locale: "en"}
}

// site is one case's own: a new database, an empty Redis and a folder.
type site struct {
	*rig
	folder string
	db     *pgxpool.Pool
	// owner runs the imports and exports of lines.
	owner program
	// profiles begins the path of each CPU profile, if any are wanted.
	profiles string
	// runs counts each program's profiled runs.
	runs map[string]int
}

func (r *rig) runCase(ctx context.Context, b benchmark) (_ []finding, err error) {
	ctx, cancel := context.WithTimeout(ctx, caseTimeout)
	defer cancel()
	s := &site{rig: r, owner: budget, folder: filepath.Join(r.dir, b.name), runs: map[string]int{}}
	if err := os.MkdirAll(s.path("blobs"), 0o750); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.folder)) }()
	for _, statement := range []string{"DROP DATABASE IF EXISTS " + database + " (FORCE)", "CREATE DATABASE " + database} {
		if _, err := r.admin.Exec(ctx, statement); err != nil {
			return nil, err
		}
	}
	if err := r.redisClient.FlushAll(ctx).Err(); err != nil {
		return nil, err
	}
	if s.db, err = pgxpool.New(ctx, s.databaseURL()); err != nil {
		return nil, err
	}
	defer s.db.Close()
	if err := s.migrate(ctx); err != nil {
		return nil, err
	}
	if r.Profile != "" {
		s.profiles = filepath.Join(r.Profile, b.name)
	}
	return b.run(ctx, s)
}

// migrate lets the programs make their tables. The defaults are how psql, given
// the very file that the product gets, supplies the tenant and the company.
func (s *site) migrate(ctx context.Context) error {
	_, err := s.withStack(ctx, budget, func(ctx context.Context, _ *stack) error {
		return s.exec(ctx, fmt.Sprintf(`ALTER TABLE budget.lines ALTER tenant SET DEFAULT '%s', ALTER company SET DEFAULT '%s'`,
			clerk.Tenant, clerk.Company))
	})
	return err
}

func (s *site) path(name string) string { return filepath.Join(s.folder, name) }

func (s *site) databaseURL() string { return s.postgres.URL(database) }

func (s *site) blobURL() string { return "file://" + s.path("blobs") }

// exec runs each statement in a transaction of its own.
func (s *site) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.db.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// reset empties the example's tables and runs the statements. The checkpoint
// keeps one run from paying for the writes of the one before.
func (s *site) reset(ctx context.Context, statements ...string) error {
	const truncate = `TRUNCATE budget.lines, budget.centers, budget.items, budget.staged_items, budget.invoices, budget.invoice_lines`
	return s.exec(ctx, append(append([]string{truncate}, statements...), "CHECKPOINT")...)
}

// expect checks the number that a query gives.
func (s *site) expect(ctx context.Context, want int64, query string) error {
	var got int64
	if err := s.db.QueryRow(ctx, query).Scan(&got); err != nil {
		return err
	}
	return same(query, got, want)
}

func same[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %+v, want %+v", what, got, want)
	}
	return nil
}

// psql times one session of commands, over TCP as the product connects.
func (s *site) psql(ctx context.Context, commands ...string) (sample, error) {
	args := []string{"--no-psqlrc", "--set", "ON_ERROR_STOP=1", s.databaseURL()}
	for _, command := range commands {
		args = append(args, "-c", command)
	}
	cmd := exec.CommandContext(ctx, s.postgres.Program("psql"), args...)
	cmd.Env = []string{"PGCLIENTENCODING=UTF8"}
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return sample{}, fmt.Errorf("psql: %w\n%s", err, out)
	}
	return sample{took: time.Since(began)}, nil
}

// until polls for a condition.
func until(ctx context.Context, what string, holds func() (bool, error)) error {
	for {
		done, err := holds()
		if err == nil && !done {
			err = sleep(ctx, pollEvery)
		}
		if err != nil {
			return fmt.Errorf("wait for %s: %w", what, err)
		}
		if done {
			return nil
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
