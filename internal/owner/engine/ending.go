package engine

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	endingBatch = 20
	// hookTimeout bounds one call of OnEnd or OnExpire.
	hookTimeout = time.Minute
)

// FinishEndings does what is owed to tasks that have ended: the rejected rows of
// one that was cancelled, the removal of working files, and the owner's hook.
func (e *Engine) FinishEndings(ctx context.Context) error {
	for {
		endings, err := store.TakeEndings(ctx, e.Control, e.Service.Name, 2*e.Config.Lease, endingBatch)
		if err != nil || len(endings) == 0 {
			return err
		}
		for _, ending := range endings {
			err := e.finishEnding(taskContext(ctx, ending.Task, ending.TraceParent), ending)
			if err == nil {
				continue
			}
			delay := backoff(e.Config, ending.Tries)
			if ctx.Err() != nil {
				// The worker is stopping: another can take the rest at once.
				delay = 0
			} else {
				e.newHost(ending.Task).Logger().ErrorContext(ctx, "the work after a task's end failed, and will be tried again", "error", err)
			}
			if err := e.postpone(ctx, ending, delay); err != nil {
				return err
			}
		}
	}
}

func (e *Engine) postpone(ctx context.Context, ending store.Ending, delay time.Duration) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), ControlTimeout)
	defer cancel()
	return store.PostponeEnding(ctx, e.Control, ending.ID, delay)
}

func (e *Engine) finishEnding(ctx context.Context, ending store.Ending) error {
	if err := e.tidyFiles(ctx, ending.Task.ID); err != nil {
		return err
	}
	return e.withHook(ctx, ending.Task, e.Service.OnEnd, func(db store.DB) (bool, error) {
		return store.FinishEnding(ctx, db, ending.ID)
	})
}

type taskHook = func(context.Context, *tasks.Tx, tasks.Task) error

// withHook runs an optional hook in one transaction with the bookkeeping that
// marks it as done, unless that finds that another worker was first.
func (e *Engine) withHook(ctx context.Context, task tasks.Task, hook taskHook, markDone func(store.DB) (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	_, err := supervised(ctx, abandonAfter, e.newHost(task).Logger, func() (tasks.None, error) {
		return tasks.None{}, e.commitHook(ctx, task, hook, markDone)
	})
	return err
}

func (e *Engine) commitHook(ctx context.Context, task tasks.Task, hook taskHook, markDone func(store.DB) (bool, error)) error {
	begin := e.begin
	if hook == nil {
		begin, hook = e.open, func(context.Context, *tasks.Tx, tasks.Task) error { return nil }
	}
	tx, err := begin(ctx, task, nil)
	if err != nil {
		return err
	}
	defer tx.close(ctx)
	if err := tx.call(func() error { return hook(ctx, tx.public, task) }); err != nil {
		return err
	}
	if err := tx.leaveTenant(ctx); err != nil {
		return err
	}
	if first, err := markDone(tx.conn()); err != nil || !first {
		return err
	}
	if err := tx.commit(ctx); err != nil {
		return err
	}
	tx.committed(ctx)
	return nil
}

func (e *Engine) tidyFiles(ctx context.Context, id string) error {
	run, err := e.load(ctx, e.Control, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil || !run.Status.Ended() || run.Expired {
		return err
	}
	if run.Progress.Rejected > 0 && run.ResultFile == nil {
		if err := e.addRejectedFile(ctx, run); err != nil && permanent(err) == nil {
			return err
		}
	}
	// A failed task keeps them for its retry.
	if run.Status == tasks.StatusFailed || (run.Kind == tasks.KindProcess && run.Draft == nil) {
		return nil
	}
	if run.ResultFile == nil && run.Progress.Rejected == 0 {
		// An attempt may have stored a result that the task did not end with.
		return e.files.DeletePrefix(ctx, taskKey(run.Task))
	}
	return e.files.DeletePrefix(ctx, taskKey(run.Task, workFolder))
}

func (e *Engine) addRejectedFile(ctx context.Context, run *store.Run) error {
	at, err := decodeCheckpoint(run.Checkpoint)
	if err != nil {
		return err
	}
	file, err := e.putRejected(ctx, run, at)
	if err != nil {
		return err
	}
	_, err = e.updateNow(ctx, run, func(ed *edit) error {
		if !ed.FinishedAt.Equal(run.FinishedAt) || ed.Expired {
			return errNoChange
		}
		ed.ResultFile = file
		return nil
	})
	if errors.Is(err, errNoChange) {
		return nil
	}
	return err
}
