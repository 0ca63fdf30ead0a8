package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/db"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	controlConns = 8
	planLifetime = 2 * time.Second
)

// connect opens the control pool and migrates. It also returns the configuration of
// the pool for handlers.
func connect(ctx context.Context, config tasks.Config) (control *pgxpool.Pool, work *pgxpool.Config, err error) {
	if config.DatabaseURL == "" {
		return nil, nil, errors.New("TASKS_DATABASE_URL is not set; give a URL such as postgres://user@127.0.0.1/app")
	}
	if work, err = pgxpool.ParseConfig(config.DatabaseURL); err != nil {
		return nil, nil, fmt.Errorf("TASKS_DATABASE_URL is not valid: %w", err)
	}
	work.ConnConfig.ConnectTimeout = cmp.Or(work.ConnConfig.ConnectTimeout, postgres.QueryTimeout)
	work.PrepareConn = discardOldPlans
	controlConfig := work.Copy()
	controlConfig.MaxConns = controlConns
	// An atomic import takes two connections, and the owner's hooks another two.
	work.MaxConns = int32((config.Concurrency+config.InlineConcurrency)*max(config.MaxRanges, 2) + 2)
	if config.ConfigurePool != nil {
		config.ConfigurePool(work)
	}
	if control, err = postgres.NewPool(ctx, controlConfig); err != nil {
		return nil, nil, err
	}
	if err := migrate(ctx, control, config.SkipMigrations); err != nil {
		control.Close()
		return nil, nil, err
	}
	return control, work, nil
}

func migrate(ctx context.Context, pool *pgxpool.Pool, skip bool) error {
	if !skip {
		return db.MigrateTasks(ctx, pool)
	}
	if current, err := store.SchemaIsCurrent(ctx, pool); err != nil || current {
		return err
	}
	return errors.New("migrations are skipped, and this login finds no schema tasks of this version; run `taskcenter migrate --schema tasks`")
}

// discardOldPlans has prepared statements planned again now and then. Our tables
// grow a thousandfold in a burst, and a plan made while one was nearly empty
// would scan all of it until the next ANALYZE.
func discardOldPlans(ctx context.Context, conn *pgx.Conn) (usable bool, err error) {
	const key = "taskcenter.planned"
	data := conn.PgConn().CustomData()
	planned, known := data[key].(time.Time)
	if known && time.Since(planned) < planLifetime {
		return true, nil
	}
	data[key] = time.Now()
	// A connection that fails is dropped, and the pool tries another.
	return !known || conn.PgConn().Exec(ctx, `DISCARD PLANS`).Close() == nil, nil
}
