package testenv

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/dev"
)

// sharedPostgres returns a superuser's URL for the server that `make test` started
// for all packages or, without one, for a server of this package's own.
var sharedPostgres = sync.OnceValues(func() (*url.URL, error) {
	if given := os.Getenv("TASKS_TEST_POSTGRES_URL"); given != "" {
		return url.Parse(given)
	}
	server, err := dev.StartPostgres(context.Background(), dev.Options{Dir: filepath.Join(shared.dir, "postgres"), Disposable: true})
	if err != nil {
		return nil, err
	}
	atExit(server.Crash)
	return url.Parse(server.URL("postgres"))
})

// Postgres returns the URL of a new empty database, as a superuser. Other tests
// use the same server, so a role needs a unique name, and a query of pg_locks or
// pg_stat_activity must filter by database.
func Postgres(t testing.TB) string {
	t.Helper()
	return newDatabase(t, "")
}

// PostgresInWIN1252 is [Postgres] with a single-byte encoding.
func PostgresInWIN1252(t testing.TB) string {
	t.Helper()
	return newDatabase(t, "ENCODING WIN1252 LOCALE 'C' TEMPLATE template0")
}

func newDatabase(t testing.TB, options string) string {
	t.Helper()
	requireMain(t)
	databaseURL, drop, err := createDatabase(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Log(err)
		}
	})
	return databaseURL
}

func createDatabase(options string) (databaseURL string, drop func() error, err error) {
	server, err := sharedPostgres()
	if err != nil {
		return "", nil, err
	}
	name, database := "test_"+strings.ToLower(rand.Text()), *server
	database.Path = name
	drop = func() error { return administer(server, "DROP DATABASE "+name+" WITH (FORCE)") }
	return database.String(), drop, administer(server, "CREATE DATABASE "+name+" "+options)
}

func administer(server *url.URL, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	conn, err := pgx.Connect(ctx, server.String())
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
