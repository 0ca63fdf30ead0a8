package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/exporter"
	"github.com/taskcenter-go/taskcenter/internal/owner/importer"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Launch stores a task for the owner's own code, and runs it now if it is small.
func (e *Engine) Launch(ctx context.Context, actor tasks.Actor, request tasks.Launch) (tasks.Task, error) {
	launched, err := e.Launcher.FromClient(ctx, actor, request)
	switch {
	case err != nil:
		return tasks.Task{}, err
	case launched.Inline:
		return e.runInline(ctx, launched), nil
	}
	return launched.Run.Task, nil
}

// runInline runs a task just stored, and returns it as it then stands. If ctx
// ends first, or an attempt fails, the task goes on through the queue.
func (e *Engine) runInline(ctx context.Context, launched launch.Launched) tasks.Task {
	defer launched.Release()
	after, err := e.execute(ctx, launched.Run, true, func() {})
	if err != nil {
		e.Logger.WarnContext(ctx, "a small task is left to the queue", "task_id", launched.Run.ID, "error", err)
	}
	return cmp.Or(after, launched.Run).Task
}

// countRows tells the launcher how large an import or an export is.
func (e *Engine) countRows(ctx context.Context, run *store.Run, limit int64) (int64, error) {
	def := e.Definitions[run.Definition]
	switch {
	case e.isDraining():
		return 0, errs.Drained
	case def.Import != nil:
		return importer.CountRows(ctx, e.files, e.memory, def, run, &e.Config, limit)
	}
	host := e.newHost(run.Task)
	return supervise.Call(ctx, time.Second, host.Logger, func() (int64, error) {
		handlers, err := def.Bind(host.task, host)
		if err != nil {
			return 0, err
		}
		release, err := e.memory.Reserve(ctx, exporter.CountBytes)
		if err != nil {
			return 0, err
		}
		defer release()
		tx, err := e.transactions.Begin(ctx, txn.Scope{Task: host.task, Alive: ctx})
		if err != nil {
			return 0, err
		}
		defer tx.Close(ctx)
		return exporter.CountRows(ctx, tx, handlers, limit)
	})
}
