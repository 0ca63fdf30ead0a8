package testenv

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/dev"
)

var databases atomic.Int64

var sharedPostgres = sync.OnceValues(func() (*dev.Postgres, error) {
	server, err := dev.StartPostgres(context.Background(), dev.Options{Dir: filepath.Join(shared.dir, "postgres"), Disposable: true})
	if err == nil {
		atExit(server.Crash)
	}
	return server, err
})

// Postgres returns the URL of a new empty database, as a superuser. The server,
// and so its roles, is shared by the package's tests.
func Postgres(t testing.TB) string {
	t.Helper()
	requireMain(t)
	server, err := sharedPostgres()
	if err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprintf("test_%d", databases.Add(1))
	if err := administer(server, "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := administer(server, "DROP DATABASE "+name+" WITH (FORCE)"); err != nil {
			t.Log(err)
		}
	})
	return server.URL(name)
}

func administer(server *dev.Postgres, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, server.URL("postgres"))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	_, err = conn.Exec(ctx, statement)
	return err
}

// Pool is [Postgres], connected.
func Pool(t testing.TB) *pgxpool.Pool {
	t.Helper()
	return Connect(t, Postgres(t))
}

// Connect returns a pool that is closed when the test ends.
func Connect(t testing.TB, databaseURL string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(context.Background(), databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

// Redis returns the URL of a Redis that is this test's alone.
func Redis(t testing.TB) string {
	t.Helper()
	return RedisServer(t).URL()
}

// RedisServer is [Redis] for a test that stops and starts the server.
func RedisServer(t testing.TB) *dev.Redis {
	t.Helper()
	return private(t, dev.StartRedis)
}

// PostgresServer starts a server that is this test's alone, to stop and start.
func PostgresServer(t testing.TB) *dev.Postgres {
	t.Helper()
	return private(t, dev.StartPostgres)
}

func private[S interface{ Crash() }](t testing.TB, start func(context.Context, dev.Options) (S, error)) S {
	t.Helper()
	server, err := start(t.Context(), dev.Options{Dir: filepath.Join(t.TempDir(), "server"), Disposable: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Crash)
	return server
}
