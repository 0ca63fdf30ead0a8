// Package enqueue is an owner's client: it launches the service's tasks, reads
// them and commands them, straight in the owner's database.
//
// Each call is made for an actor, who sees what that user sees in the center:
// their own tasks, or as an admin all of the tenant's. A call that is turned down
// returns a *[tasks.Refusal].
package enqueue

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/outbox"
	"github.com/taskcenter-go/taskcenter/internal/owner/dispatch"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/table"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const wakeGather = 10 * time.Millisecond

// Client is safe for concurrent use. It works while Redis, the workers or the
// center are down; they catch up from Postgres.
type Client struct {
	engine *engine.Engine
	close  func()
}

// New checks the service's definitions and the configuration, connects to
// Postgres and, unless told not to, migrates schema tasks.
func New(ctx context.Context, config tasks.Config, service tasks.Service) (*Client, error) {
	service, err := table.Expand(ctx, config, service)
	if err != nil {
		return nil, err
	}
	e, err := engine.New(ctx, config, service)
	if err != nil {
		return nil, err
	}
	b, err := bus.Open(e.Config.RedisURL)
	if err != nil {
		e.Close()
		return nil, err
	}
	stopRelay := outbox.Relay{Pool: e.Control, Bus: b, Service: service.Name}.Start(ctx, e.Logger, e.EventAdded)
	waking, stopWaking := context.WithCancel(context.WithoutCancel(ctx))
	var waker sync.WaitGroup
	waker.Go(func() {
		for loop.Sleep(waking, time.Hour, e.BacklogChanged) {
			// Only a hint: workers poll as well.
			_ = b.Broadcast(waking, dispatch.WakeTopic(service.Name), nil)
			loop.Sleep(waking, wakeGather, nil)
		}
	})
	return &Client{engine: e, close: sync.OnceFunc(func() {
		e.Drain()
		stopWaking()
		waker.Wait()
		stopRelay()
		e.Close()
		_ = b.Close()
	})}, nil
}

// Close hands small tasks that are still running to the workers, and disconnects.
func (c *Client) Close() { c.close() }

// Launch starts a task. A small import or export runs within the call, and is
// returned ended; anything else is queued. If ctx ends while small work runs, the
// workers go on with it.
func (c *Client) Launch(ctx context.Context, actor tasks.Actor, launch tasks.Launch) (tasks.Task, error) {
	return c.engine.Launch(ctx, actor, launch)
}

// Querier is a pgx.Tx, or anything else that queries within a pgx transaction.
type Querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// LaunchTx queues a task if and when tx commits. A refusal leaves tx usable.
func (c *Client) LaunchTx(ctx context.Context, tx Querier, actor tasks.Actor, launch tasks.Launch) (tasks.Task, error) {
	return c.engine.Launcher.LaunchIn(ctx, tx, actor, launch)
}

// SQLQuerier is a *sql.Tx, or the ConnPool of a GORM transaction.
type SQLQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// LaunchSQLTx is [Client.LaunchTx] for database/sql.
func (c *Client) LaunchSQLTx(ctx context.Context, tx SQLQuerier, actor tasks.Actor, launch tasks.Launch) (tasks.Task, error) {
	return c.LaunchTx(ctx, sqlQuerier{tx}, actor, launch)
}

type sqlQuerier struct{ tx SQLQuerier }

func (q sqlQuerier) QueryRow(ctx context.Context, query string, args ...any) pgx.Row {
	return q.tx.QueryRowContext(ctx, query, args...)
}
