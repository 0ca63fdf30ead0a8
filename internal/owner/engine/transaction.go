package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/pgfast"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// transaction is the engine's side of a tasks.Tx.
type transaction struct {
	engine *Engine
	task   tasks.Task
	// driver holds the pool's connection in the form that database/sql can use.
	driver *stdlib.Conn
	public *tasks.Tx
	sql    *borrowedSQL
	// keepSocket reports false where it comes too late.
	keepSocket func() bool

	// used tells whether the handler touched the database since it was cleared.
	used bool
	row  int64
	effects
}

// effects is what hangs on a transaction besides its writes. Each list only
// grows, so a copy of the struct marks a point to roll back to.
type effects struct {
	counts    []namedCount
	callbacks []func(context.Context)
	// rejectedLate are the rows that an After step rejected.
	rejectedLate []tasks.RowError
	launched     bool
}

type namedCount struct {
	name string
	n    int64
}

// open begins a transaction for the task, under a claim if it has one.
func (e *Engine) open(ctx context.Context, task tasks.Task, claim *store.Claim) (*transaction, error) {
	conn, err := stdlib.GetPoolConnector(e.work).Connect(ctx)
	if err != nil {
		return nil, outage(err)
	}
	tx := &transaction{engine: e, task: task, driver: seam.As[*stdlib.Conn](conn)}
	tx.public = seam.As[*tasks.Tx](seam.WrapTx(tx))
	if claim == nil {
		// No takeover can find this transaction, so it has to end with its context.
		socket := tx.conn().PgConn().Conn()
		tx.keepSocket = context.AfterFunc(ctx, func() { _ = socket.Close() })
		err = tx.exec(ctx, `BEGIN ISOLATION LEVEL READ COMMITTED`)
	} else if holds, beginErr := claim.Begin(ctx, tx.conn()); beginErr != nil {
		err = outage(beginErr)
	} else if !holds {
		err = errLost
	}
	if err != nil {
		tx.close(ctx)
		return nil, err
	}
	return tx, nil
}

// begin is open for the owner's code: it also enters the task's tenant.
func (e *Engine) begin(ctx context.Context, task tasks.Task, claim *store.Claim) (*transaction, error) {
	tx, err := e.open(ctx, task, claim)
	if err != nil || e.Service.BeginTx == nil {
		return tx, err
	}
	if err := tx.call(func() error { return e.Service.BeginTx(ctx, tx.public, task.Actor) }); err != nil {
		tx.close(ctx)
		return nil, err
	}
	return tx, nil
}

func (tx *transaction) conn() *pgx.Conn {
	if tx.driver == nil {
		panic("a tasks.Tx was used after its handler returned")
	}
	return tx.driver.Conn()
}

// exec runs the engine's own statements, any number in one round trip.
func (tx *transaction) exec(ctx context.Context, sql string) error {
	return outage(tx.conn().PgConn().Exec(ctx, sql).Close())
}

// call runs the owner's code, and tells a lost connection from a fault of its own.
func (tx *transaction) call(handler func() error) error {
	err := recovering(handler)
	conn := tx.conn().PgConn()
	switch {
	case conn.IsClosed() && isContextError(err):
		// The handler's own deadline cut the connection.
	case conn.IsClosed() && isOutage(outage(err)):
		return outage(err)
	case conn.IsClosed():
		return cutError{err}
	case conn.TxStatus() == 'I':
		return fault("transaction_ended", errors.New("a handler ran COMMIT or ROLLBACK; only the library may end its transaction"))
	case err == nil && conn.IsBusy():
		return errors.New("a handler returned with its rows or batch results still open")
	case err == nil && conn.TxStatus() == 'E':
		return errors.New("a handler ignored an SQL error, which had aborted its transaction")
	}
	return err
}

// leaveTenant ends the owner's part. Deferred triggers have to run first, while
// the tenant's role still holds.
func (tx *transaction) leaveTenant(ctx context.Context) error {
	return tx.exec(ctx, `SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL role TO DEFAULT`)
}

func (tx *transaction) commit(ctx context.Context) error { return tx.exec(ctx, `COMMIT`) }

// committed frees the connection, then runs what was waiting for the commit.
func (tx *transaction) committed(ctx context.Context) {
	tx.close(ctx)
	if tx.launched {
		tx.engine.EventAdded.Raise()
		tx.engine.BacklogChanged.Raise()
	}
	for _, callback := range tx.callbacks {
		if err := recovering(func() error { callback(ctx); return nil }); err != nil {
			tx.engine.Logger.ErrorContext(ctx, "an after-commit callback failed", "task_id", tx.task.ID, "error", err)
		}
	}
}

// close rolls back unless the transaction has committed. It may be called again.
func (tx *transaction) close(ctx context.Context) {
	if tx.driver == nil {
		return
	}
	tx.sql.close()
	if tx.keepSocket != nil && !tx.keepSocket() {
		_ = tx.conn().Close(ctx)
	}
	if conn := tx.conn().PgConn(); !conn.IsClosed() && !conn.IsBusy() && conn.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ControlTimeout)
		defer cancel()
		// If this fails the pool drops the connection, which rolls back as well.
		_ = tx.exec(ctx, `ROLLBACK`)
	}
	_ = tx.driver.Close()
	tx.driver = nil
}

func (tx *transaction) Conn() *pgx.Conn {
	tx.used = true
	return tx.conn()
}

func (tx *transaction) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	return pgfast.Copy(ctx, tx.Conn(), table, columns, rows)
}

func (tx *transaction) Count(name string, n int64) {
	tx.counts = append(tx.counts, namedCount{name, n})
}

func (tx *transaction) AfterCommit(callback func(context.Context)) {
	tx.callbacks = append(tx.callbacks, callback)
}

func (tx *transaction) Launch(ctx context.Context, launch any) (string, error) {
	task, err := tx.engine.LaunchIn(ctx, tx.Conn(), tx.task.Actor, seam.As[tasks.Launch](launch))
	if err != nil {
		return "", fmt.Errorf("launch a task: %w", err)
	}
	tx.launched = true
	return task.ID, nil
}

func (tx *transaction) Row() int64 { return tx.row }

func (tx *transaction) RejectRow(row int64, reason error) {
	rejection := tx.engine.definitions[tx.task.Definition].word(reason)
	tx.rejectedLate = append(tx.rejectedLate,
		tasks.RowError{Row: row, Column: rejection.Column, Code: rejection.Code, Message: bounded(rejection.Message)})
}
