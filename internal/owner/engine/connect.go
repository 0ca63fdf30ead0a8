package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/db"
	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/pgfast"
)

const (
	controlConns = 8
	planLifetime = 2 * time.Second
)

func (e *Engine) connect(ctx context.Context) (err error) {
	config := e.Config
	if config.DatabaseURL == "" {
		return errors.New("TASKS_DATABASE_URL is not set; give a URL such as postgres://user@127.0.0.1/app")
	}
	if e.files, err = blob.Open(ctx, config.BlobURL); err != nil {
		return err
	}
	work, err := pgxpool.ParseConfig(config.DatabaseURL)
	if err != nil {
		return fmt.Errorf("TASKS_DATABASE_URL is not valid: %w", err)
	}
	if work.ConnConfig.ConnectTimeout == 0 {
		work.ConnConfig.ConnectTimeout = ControlTimeout
	}
	work.PrepareConn = discardOldPlans
	control := work.Copy()
	control.MaxConns = controlConns
	// An atomic import takes two connections, and the owner's hooks another two.
	work.MaxConns = int32((config.Concurrency+config.InlineConcurrency)*max(config.MaxRanges, 2) + 2)
	if config.ConfigurePool != nil {
		config.ConfigurePool(work)
	}
	ownersSetup := work.AfterConnect
	work.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if pgfast.Register(conn.TypeMap()); ownersSetup == nil {
			return nil
		}
		return ownersSetup(ctx, conn)
	}
	if e.Control, err = pgxpool.NewWithConfig(ctx, control); err != nil {
		return err
	}
	e.grouped = store.NewGroup(e.Control, ControlTimeout)
	if e.work, err = pgxpool.NewWithConfig(ctx, work); err != nil {
		return err
	}
	if !config.SkipMigrations {
		return db.MigrateTasks(ctx, e.Control)
	}
	if exists, err := store.Exists(ctx, e.Control); err != nil || exists {
		return err
	}
	return errors.New("migrations are skipped, and this login finds no schema tasks; run `taskcenter migrate --schema tasks`")
}

func (e *Engine) disconnect() {
	if e.work != nil {
		// Close waits for every connection, and an abandoned handler keeps its own.
		closed := make(chan struct{})
		go func() { e.work.Close(); close(closed) }()
		select {
		case <-closed:
		case <-time.After(ControlTimeout):
		}
	}
	if e.Control != nil {
		e.Control.Close()
	}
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
