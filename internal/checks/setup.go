package checks

// These checks find mistakes in a setup that need not take a replica out of
// service, so only `taskcenter doctor` runs them.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	oldestPostgres, oldestRedis = 15, 7
	maxClockSkew                = 10 * time.Second
)

// Advice is a problem that only the command line shows, so it needs no code or translation.
func Advice(text string) Problem { return Problem{Detail: tasks.Text{"en": text}} }

// PostgresOrMigration is [Postgres], but accepts a missing table where the first
// start could create it.
func PostgresOrMigration(pool *pgxpool.Pool, table string) Check {
	check := Postgres(pool, table)
	write := check.Run
	check.Run = func(ctx context.Context) error {
		if err := write(ctx); Explain(err, Problem{}).Code != SchemaMissing.Code {
			return err
		}
		tx, err := pool.Begin(ctx)
		if err != nil {
			return err
		}
		schema, _, _ := strings.Cut(table, ".")
		_, err = tx.Exec(ctx, fmt.Sprintf(`DO $$ BEGIN
			IF to_regnamespace('%[1]s') IS NULL THEN CREATE SCHEMA %[1]s; END IF;
			CREATE TABLE %[1]s.doctor ();
		END $$`, schema))
		return errors.Join(err, tx.Rollback(ctx))
	}
	return check
}

// PostgresVersion checks that the server is new enough.
func PostgresVersion(pool *pgxpool.Pool) Check {
	return Check{Name: "postgres version", Unexplained: Advice(fmt.Sprintf("Use PostgreSQL %d or later.", oldestPostgres)), Run: func(ctx context.Context) error {
		var major int
		err := pool.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000`).Scan(&major)
		if err == nil && major < oldestPostgres {
			err = fmt.Errorf("the server is version %d", major)
		}
		return err
	}}
}

// Clock compares this host's clock with the database's.
func Clock(pool *pgxpool.Pool) Check {
	return Check{Name: "clock", Unexplained: Advice("Run NTP on both hosts."), Run: func(ctx context.Context) error {
		var there time.Time
		err := pool.QueryRow(ctx, `SELECT now()`).Scan(&there)
		if skew := time.Since(there).Abs(); err == nil && skew > maxClockSkew {
			err = fmt.Errorf("this host and the database differ by %v", skew.Round(time.Second))
		}
		return err
	}}
}

// Queue checks the rights to asynq's keys and channel.
func Queue(client *redis.Client) Check {
	return Check{Name: "queue", Unexplained: RedisFailing, Run: func(ctx context.Context) error {
		if err := client.Set(ctx, "asynq:check", "", time.Millisecond).Err(); err != nil {
			return fmt.Errorf("set asynq:check: %w", err)
		}
		return bus.CheckSubscription(ctx, client, "asynq:cancel")
	}}
}

// RedisSettings checks the server's version, mode and eviction policy.
func RedisSettings(client *redis.Client) Check {
	fix := Advice(fmt.Sprintf("Use Redis %d or later, not in cluster mode, with maxmemory-policy noeviction.", oldestRedis))
	return Check{Name: "redis settings", Unexplained: fix, Run: func(ctx context.Context) error {
		info := client.InfoMap(ctx)
		version, policy := info.Item("Server", "redis_version"), info.Item("Memory", "maxmemory_policy")
		major, _, _ := strings.Cut(version, ".")
		switch number, _ := strconv.Atoi(major); {
		case info.Err() != nil:
			return info.Err()
		case number < oldestRedis:
			return fmt.Errorf("the server is version %s", version)
		case info.Item("Cluster", "cluster_enabled") == "1":
			return errors.New("the server is part of a cluster")
		case policy != "noeviction":
			return fmt.Errorf("maxmemory-policy is %s, which may drop queues and streams", policy)
		}
		return nil
	}}
}

// TemporaryFolder writes a file where workbooks are unpacked.
func TemporaryFolder() Check {
	return Check{Name: "temporary folder", Unexplained: Advice("Set TMPDIR to a folder that this user can write."), Run: func(context.Context) error {
		file, err := os.CreateTemp("", "taskcenter-check-")
		if err != nil {
			return err
		}
		_, err = file.Write(make([]byte, 1<<20))
		return errors.Join(err, file.Close(), os.Remove(file.Name()))
	}}
}
