// Package txn is the transaction in which a handler runs, and the interface
// through which imports and exports commit their work.
package txn

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"golang.org/x/sync/semaphore"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/pgfast"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Pool opens the transactions in which handlers and hooks run.
type Pool struct {
	// Launch stores a task within a transaction, and Launched follows its commit.
	Launch   func(context.Context, postgres.RowQuerier, tasks.Actor, tasks.Launch) (tasks.Task, error)
	Launched func()

	service     tasks.Service
	definitions registry.Definitions
	logger      *slog.Logger
	conns       *pgxpool.Pool
	// permits limit the open transactions, in place of the pool's MaxConns. An
	// abandoned handler never returns its connection, but its permit can be taken back.
	permits *semaphore.Weighted
	// checksBatches has the names of the definitions for which [Tx.SendBatch] checks.
	checksBatches sync.Map
}

// NewPool opens at most config.MaxConns transactions at a time.
func NewPool(ctx context.Context, config *pgxpool.Config, service tasks.Service, definitions registry.Definitions, logger *slog.Logger) (*Pool, error) {
	permits, ownersSetup := semaphore.NewWeighted(int64(config.MaxConns)), config.AfterConnect
	config.MaxConns, config.ConnConfig.DialFunc = math.MaxInt32, metered(config.ConnConfig.DialFunc)
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if pgfast.Register(conn.TypeMap()); ownersSetup == nil {
			return nil
		}
		return ownersSetup(ctx, conn)
	}
	conns, err := postgres.NewPool(ctx, config)
	if err != nil {
		return nil, err
	}
	return &Pool{service: service, definitions: definitions, logger: logger, conns: conns, permits: permits}, nil
}

// Conns is the pool itself, for the owner's code that runs outside any task.
func (p *Pool) Conns() *pgxpool.Pool { return p.conns }

// Close disconnects. It waits only briefly, since an abandoned handler keeps its connection.
func (p *Pool) Close() {
	closed := make(chan struct{})
	go func() { p.conns.Close(); close(closed) }()
	select {
	case <-closed:
	case <-time.After(postgres.QueryTimeout):
	}
}

// Scope says whom a transaction is for.
type Scope struct {
	Task tasks.Task
	// Claim is the attempt. It is nil for a hook, whose context then needs a deadline.
	Claim *store.Claim
	// Alive ends when nobody waits for the transaction any more, which closes its connection.
	Alive context.Context
	// LockTimeout bounds each wait for a lock. Zero sets no bound.
	LockTimeout time.Duration
}

// Open begins a transaction for our own statements.
func (p *Pool) Open(ctx context.Context, scope Scope) (*Tx, error) {
	if err := p.permits.Acquire(ctx, 1); err != nil {
		return nil, errs.MarkOutage(err)
	}
	returnPermit := sync.OnceFunc(func() { p.permits.Release(1) })
	conn, err := stdlib.GetPoolConnector(p.conns).Connect(ctx)
	if err != nil {
		returnPermit()
		return nil, errs.MarkOutage(err)
	}
	tx := &Tx{pool: p, task: scope.Task, driver: seam.As[*stdlib.Conn](conn), returnPermit: returnPermit}
	tx.Public = seam.As[*tasks.Tx](seam.WrapTx(tx))
	socket := tx.OwnConn().PgConn().Conn()
	tx.keepSocket = context.AfterFunc(scope.Alive, func() {
		_ = socket.Close()
		returnPermit()
	})
	if scope.Claim == nil {
		err = tx.Exec(ctx, beginUnclaimed(ctx))
	} else if holds, beginErr := scope.Claim.Begin(ctx, tx.OwnConn()); beginErr != nil {
		err = errs.MarkOutage(beginErr)
	} else if !holds {
		err = errs.Lost
	}
	if err != nil {
		tx.Close(ctx)
		return nil, err
	}
	return tx, nil
}

// beginUnclaimed begins a transaction that no takeover can find. The server has to
// end it if this process freezes, so it gets timeouts, unless it has shorter ones.
func beginUnclaimed(ctx context.Context) string {
	deadline, _ := ctx.Deadline()
	return fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
		SELECT set_config(name, '%[1]dms', true) FROM unnest(ARRAY['idle_in_transaction_session_timeout', 'statement_timeout']) AS name
		WHERE current_setting(name)::interval NOT BETWEEN '1ms' AND '%[1]dms'`, (max(time.Until(deadline), 0) + time.Second).Milliseconds())
}

// Begin is Open for the owner's code: it also calls the service's BeginTx hook.
func (p *Pool) Begin(ctx context.Context, scope Scope) (*Tx, error) {
	tx, err := p.Open(ctx, scope)
	if err != nil {
		return nil, err
	}
	if err := p.enterTenant(ctx, tx, scope); err != nil {
		tx.Close(ctx)
		return nil, err
	}
	return tx, nil
}

func (p *Pool) enterTenant(ctx context.Context, tx *Tx, scope Scope) error {
	if err := tx.LimitLockWaits(ctx, scope.LockTimeout); err != nil {
		return err
	}
	if err := tx.setEncoding(ctx, "UTF8"); err != nil || p.service.BeginTx == nil {
		return err
	}
	if err := tx.Call(func() error { return p.service.BeginTx(ctx, tx.Public, scope.Task.Actor) }); err != nil {
		return err
	}
	return tx.followSearchPath(ctx)
}
