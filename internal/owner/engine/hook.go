package engine

import (
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// hookTimeout bounds one call of OnEnd or OnExpire.
const hookTimeout = time.Minute

type taskHook = func(context.Context, *tasks.Tx, tasks.Task) error

// withHook runs an optional hook in one transaction with the bookkeeping that
// marks it as done, and rolls back if another worker did that first.
func (e *Engine) withHook(ctx context.Context, task tasks.Task, hook taskHook, markDone func(postgres.DB) (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	_, err := supervise.Call(ctx, supervise.Grace, e.newHost(task).Logger, func() (tasks.None, error) {
		return tasks.None{}, e.commitHook(ctx, task, hook, markDone)
	})
	return err
}

func (e *Engine) commitHook(ctx context.Context, task tasks.Task, hook taskHook, markDone func(postgres.DB) (bool, error)) error {
	begin := e.transactions.Begin
	if hook == nil {
		begin, hook = e.transactions.Open, func(context.Context, *tasks.Tx, tasks.Task) error { return nil }
	}
	tx, err := begin(ctx, txn.Scope{Task: task, Alive: ctx})
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	if err := tx.Call(func() error { return hook(ctx, tx.Public, task) }); err != nil {
		return err
	}
	if err := tx.LeaveTenant(ctx); err != nil {
		return err
	}
	if first, err := markDone(tx.OwnConn()); err != nil || !first {
		return err
	}
	if err := tx.Commit(ctx); err != nil {
		return err
	}
	tx.Committed(ctx)
	return nil
}
