package dev

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
)

const superuser = "postgres"

// Postgres is a private PostgreSQL server.
type Postgres struct {
	*server
	programs   string
	disposable bool
}

// StartPostgres creates a cluster unless options.Dir has one, and runs it.
func StartPostgres(ctx context.Context, options Options) (*Postgres, error) {
	base, err := newServer("PostgreSQL", options)
	if err != nil {
		return nil, err
	}
	p := &Postgres{server: base, disposable: options.Disposable}
	p.stopSignal, p.crashSignal = syscall.SIGINT, syscall.SIGQUIT // fast and immediate mode
	p.launch, p.ping = p.launchPostgres, p.pingPostgres
	major := dataMajor(filepath.Join(p.dir, "data"))
	if p.programs, err = findPostgres(major); err != nil {
		return nil, err
	}
	if major == 0 {
		if err := p.createCluster(); err != nil {
			return nil, fmt.Errorf("create a PostgreSQL cluster: %w\n%s", err, p.logTail())
		}
	}
	if err := p.Start(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

// URL connects to a database as the superuser. Database "postgres" always exists.
func (p *Postgres) URL(database string) string {
	location := url.URL{
		Scheme: "postgres", User: url.UserPassword(superuser, p.password), Host: p.addr, Path: database, RawQuery: "sslmode=disable",
	}
	return location.String()
}

// Program is the path of a program that came with the server, such as psql.
func (p *Postgres) Program(name string) string { return filepath.Join(p.programs, name) }

// createCluster works in a folder beside the final one, so that an interrupted
// run leaves nothing that looks like a cluster.
func (p *Postgres) createCluster() error {
	draft := filepath.Join(p.dir, "draft")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	log, err := os.Create(p.logPath())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	// Plain C would not fold the case of letters outside ASCII.
	locale := "C.UTF-8"
	if runtime.GOOS == "darwin" {
		locale = "en_US.UTF-8"
	}
	initdb, err := p.run(log, "initdb", func(dir string) []string {
		args := []string{"-D", dir + "/draft", "-U", superuser, "--pwfile", dir + "/password", "-E", "UTF8", "--locale", locale}
		if p.disposable {
			// SCRAM costs each connection tens of milliseconds under the race detector.
			return append(args, "--auth=md5", "--no-sync")
		}
		return append(args, "--auth=scram-sha-256")
	})
	if err != nil {
		return err
	}
	if err := initdb.Wait(); err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(p.dir, "data"))
}

func (p *Postgres) launchPostgres(log *os.File) (*child.Process, error) {
	host, port, err := net.SplitHostPort(p.addr)
	if err != nil {
		return nil, err
	}
	return p.run(log, "postgres", func(dir string) []string {
		args := []string{"-D", dir + "/data", "-h", host, "-p", port, "--unix_socket_directories="}
		if p.disposable {
			// All of a test run may share it. With minimal WAL, CREATE DATABASE logs no pages.
			return append(args, "--max_connections=1000", "--fsync=off", "--full_page_writes=off", "--wal_level=minimal", "--max_wal_senders=0")
		}
		return append(args, "--max_connections=400")
	})
}

// run starts one of the server's programs. args gets the path by which the
// program reaches the server's folder.
func (p *Postgres) run(log *os.File, program string, args func(dir string) []string) (*child.Process, error) {
	cmd := command(log, p.Program(program))
	cmd.Dir = "/"
	// The user's PG* variables and locale are not meant for this server.
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "TZ=UTC"}
	dir := p.dir
	if os.Geteuid() == 0 {
		handle, err := os.Open(p.dir)
		if err != nil {
			return nil, err
		}
		defer func() { _ = handle.Close() }()
		if dir, err = dropRoot(cmd, handle); err != nil {
			return nil, err
		}
	}
	cmd.Args = append(cmd.Args, args(dir)...)
	return child.Start(cmd, p.crashSignal)
}

func (p *Postgres) pingPostgres(ctx context.Context) error {
	conn, err := pgconn.Connect(ctx, p.URL("postgres"))
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}
