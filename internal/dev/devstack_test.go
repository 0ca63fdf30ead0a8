package dev_test

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/dev"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func query(t *testing.T, databaseURL, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	must(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

func TestPostgresUnderAPrivateFolder(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "a home")
	must(t, os.Mkdir(home, 0o700))
	options := dev.Options{Dir: filepath.Join(home, "checkout", "postgres")}
	server, err := dev.StartPostgres(t.Context(), options)
	must(t, err)
	t.Cleanup(server.Crash)
	database := server.URL("postgres")

	if got := query(t, database, "CREATE TABLE kept AS SELECT lower('ЁÑ') AS word; SHOW fsync"); got != "on" {
		t.Errorf("fsync is %s", got)
	}
	info, err := os.Stat(home)
	must(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the home's mode became %v", info.Mode())
	}

	stranger, err := url.Parse(database)
	must(t, err)
	stranger.User = url.UserPassword("postgres", "guess")
	_, err = pgx.Connect(t.Context(), stranger.String())
	if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "28P01" {
		t.Errorf("a wrong password gave %v", err)
	}

	server.Crash()
	if err := server.Watch(t.Context()); err == nil || !strings.Contains(err.Error(), "immediate shutdown") {
		t.Errorf("Watch after a crash gave %v", err)
	}
	must(t, server.Start(t.Context()))
	if got := query(t, database, "SELECT word FROM kept"); got != "ёñ" {
		t.Errorf("after a crash the table holds %q", got)
	}

	server.Stop()
	again, err := dev.StartPostgres(t.Context(), options)
	must(t, err)
	t.Cleanup(again.Crash)
	if got := query(t, again.URL("postgres"), "SELECT count(*) FROM kept"); got != "1" {
		t.Errorf("a second run finds %s rows", got)
	}
}

func TestRedisRestart(t *testing.T) {
	t.Parallel()
	for disposable, want := range map[bool]int64{false: 1, true: 0} {
		server, err := dev.StartRedis(t.Context(), dev.Options{Dir: filepath.Join(t.TempDir(), "redis"), Disposable: disposable})
		must(t, err)
		t.Cleanup(server.Crash)
		options, err := redis.ParseURL(server.URL())
		must(t, err)
		client := redis.NewClient(options)
		t.Cleanup(func() { client.Close() })
		must(t, client.Set(t.Context(), "key", "value", 0).Err())

		server.Stop()
		must(t, server.Start(t.Context()))
		if got, err := client.DBSize(t.Context()).Result(); err != nil || got != want {
			t.Errorf("disposable=%v: %d keys after a restart (%v), want %d", disposable, got, err, want)
		}

		stranger := redis.NewClient(&redis.Options{Addr: server.Addr()})
		t.Cleanup(func() { stranger.Close() })
		if err := stranger.DBSize(t.Context()).Err(); !redis.IsAuthError(err) {
			t.Errorf("without the password: %v", err)
		}
	}
}

func TestMissingProgramSaysWhatToInstall(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := dev.StartRedis(t.Context(), dev.Options{Dir: t.TempDir()})
	if !errors.Is(err, dev.ErrNotInstalled) || !strings.Contains(err.Error(), "apt install redis-server") {
		t.Errorf("got %v", err)
	}
}
