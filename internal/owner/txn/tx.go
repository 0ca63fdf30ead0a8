package txn

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/pgfast"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Tx is the library's side of a tasks.Tx.
type Tx struct {
	// Public is what a handler gets.
	Public *tasks.Tx
	// Used is set when a handler touches the database.
	Used bool
	// CurrentRow is the number of the first row that the handler has, or 0.
	CurrentRow int64
	// ChildLauncher is set in the steps of a process, and stores a child in this transaction.
	ChildLauncher func(context.Context, tasks.Launch) (tasks.Task, error)
	Effects

	pool *Pool
	task tasks.Task
	// driver holds the pool's connection in the form that database/sql can use.
	driver *stdlib.Conn
	sql    *borrowedSQL
	// keepSocket reports false if the socket has been closed already.
	keepSocket   func() bool
	returnPermit func()
	// lockTimeout is the last that we set.
	lockTimeout   time.Duration
	sentUnchecked bool
}

// Effects is what a handler has asked for besides its writes. Each list only
// grows, so a copy of the struct marks a point to roll back to.
type Effects struct {
	Counts []lifecycle.Count
	// RejectedLate are the rows that an After step rejected.
	RejectedLate []tasks.RowError
	// Children counts the children that were launched.
	Children int
	// Changes is a block of encoded entries.
	Changes   []byte
	callbacks []func(context.Context)
	launched  bool
}

// OwnConn is the connection for our own statements. Unlike Conn, it does not set Used.
func (tx *Tx) OwnConn() *pgx.Conn {
	if tx.driver == nil {
		panic("a tasks.Tx was used after its handler returned")
	}
	return tx.driver.Conn()
}

// Exec runs our own statements, any number in one round trip.
func (tx *Tx) Exec(ctx context.Context, sql string) error {
	return errs.MarkOutage(tx.OwnConn().PgConn().Exec(ctx, sql).Close())
}

// Call runs the owner's code, and tells a lost connection from a fault of its own.
func (tx *Tx) Call(handler func() error) error {
	err := supervise.Recover(handler)
	conn := tx.OwnConn().PgConn()
	switch {
	case conn.IsClosed() && errs.IsContext(err):
		// The handler's own deadline cut the connection.
	case conn.IsClosed() && errs.IsOutage(errs.MarkOutage(err)):
		return errs.MarkOutage(err)
	case conn.IsClosed() && tx.sentUnchecked && pgfast.IsBadValue(err):
		tx.pool.checksBatches.Store(tx.task.Definition, true)
		return errs.Repeat
	case conn.IsClosed():
		return errs.ConnectionClosed{HandlerErr: err}
	case conn.TxStatus() == 'I':
		return errs.Misuse("transaction_ended", errors.New("a handler ran COMMIT or ROLLBACK; only the library may end its transaction"))
	case err == nil && conn.IsBusy():
		return errors.New("a handler returned with its rows or batch results still open")
	case err == nil && conn.TxStatus() == 'E':
		return errors.New("a handler ignored an SQL error, which had aborted its transaction")
	case conn.TxStatus() == 'E' && postgres.HasState(err, postgres.ReadOnly):
		return errs.MarkOutage(err)
	}
	return err
}

// LeaveTenant ends the owner's part. Deferred triggers have to run first, while
// the tenant's role still holds.
func (tx *Tx) LeaveTenant(ctx context.Context) error {
	if err := tx.Exec(ctx, `SET CONSTRAINTS ALL IMMEDIATE; SET LOCAL role TO DEFAULT`); err != nil {
		return err
	}
	return tx.setEncoding(ctx, postgres.OwnEncoding(tx.OwnConn().PgConn().ParameterStatus("server_encoding")))
}

// Commit commits. Committed has to follow.
func (tx *Tx) Commit(ctx context.Context) error { return tx.Exec(ctx, `COMMIT`) }

// Committed frees the connection, then runs what was waiting for the commit.
func (tx *Tx) Committed(ctx context.Context) {
	tx.Close(ctx)
	if tx.launched {
		tx.pool.Launched()
	}
	for _, callback := range tx.callbacks {
		if err := supervise.Recover(func() error { callback(ctx); return nil }); err != nil {
			tx.pool.logger.ErrorContext(ctx, "an after-commit callback failed", "task_id", tx.task.ID, "error", err)
		}
	}
}

// Close rolls back unless the transaction has committed. It may be called again.
func (tx *Tx) Close(ctx context.Context) {
	if tx.driver == nil {
		return
	}
	tx.sql.close()
	if !tx.keepSocket() {
		_ = tx.OwnConn().Close(ctx)
	}
	if conn := tx.OwnConn().PgConn(); !conn.IsClosed() && !conn.IsBusy() && conn.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgres.QueryTimeout)
		defer cancel()
		// If this fails the pool drops the connection, which rolls back as well.
		_ = tx.Exec(ctx, `ROLLBACK`)
	}
	_ = tx.driver.Close()
	tx.driver = nil
	tx.returnPermit()
}

func (tx *Tx) Conn() *pgx.Conn {
	tx.Used = true
	return tx.OwnConn()
}

func (tx *Tx) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	return pgfast.Copy(ctx, tx.Conn(), table, columns, rows)
}

func (tx *Tx) Count(name string, n int64) {
	tx.Counts = append(tx.Counts, lifecycle.Count{Name: name, N: n})
}

func (tx *Tx) AfterCommit(callback func(context.Context)) {
	tx.callbacks = append(tx.callbacks, callback)
}

func (tx *Tx) Launch(ctx context.Context, launch any) (string, error) {
	task, err := tx.pool.Launch(ctx, tx.Conn(), tx.task.Actor, seam.As[tasks.Launch](launch))
	if err != nil {
		return "", fmt.Errorf("launch a task: %w", err)
	}
	tx.launched = true
	return task.ID, nil
}

func (tx *Tx) LaunchChild(ctx context.Context, launch any) (string, error) {
	if tx.ChildLauncher == nil {
		return "", errs.Misuse("misplaced_call", errors.New("LaunchChild is for the steps of a process that is not AtMostOnce"))
	}
	child, err := tx.ChildLauncher(ctx, seam.As[tasks.Launch](launch))
	if err != nil {
		return "", fmt.Errorf("launch a child: %w", err)
	}
	tx.launched = true
	tx.Children++
	return child.ID, nil
}

func (tx *Tx) Row() int64 { return tx.CurrentRow }

func (tx *Tx) RejectRow(row int64, reason error) {
	rejection := tx.pool.definitions[tx.task.Definition].Explain(reason)
	tx.RejectedLate = append(tx.RejectedLate,
		tasks.RowError{Row: row, Column: rejection.Column, Code: rejection.Code, Message: lifecycle.Truncate(rejection.Message)})
}

func (tx *Tx) RecordChange(entry *changes.Entry) {
	if def := tx.pool.definitions[tx.task.Definition]; def != nil {
		for _, column := range def.Entry.Columns {
			for i := range entry.Fields {
				entry.Fields[i].Sensitive = entry.Fields[i].Sensitive || column.Sensitive && column.Name == entry.Fields[i].Name
			}
		}
	}
	tx.Changes = changes.Append(tx.Changes, entry)
}

func (tx *Tx) RecordChanges(block []byte) { tx.Changes = append(tx.Changes, block...) }

// ResetUsed clears Used, unless the handler has a *sql.Tx: it may keep that from
// one row to the next, and we do not see its statements.
func (tx *Tx) ResetUsed() { tx.Used = tx.sql != nil }
