package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/importer"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// RunCleanups runs the cleanup jobs of tasks that have ended, until none is due.
// A job writes the rejected rows of a cancelled import, deletes working files, and
// calls the owner's OnEnd hook.
func (e *Engine) RunCleanups(ctx context.Context) error {
	for {
		job, err := store.ReserveCleanup(ctx, e.Control, e.Service.Name, e.cleanupReservation())
		if job == nil {
			return err
		}
		if err := e.runCleanup(telemetry.TaskContext(ctx, job.Task, job.TraceParent), job); err != nil {
			if err := e.retryCleanup(ctx, job, err); err != nil {
				return err
			}
		}
	}
}

func (e *Engine) cleanupReservation() time.Duration { return 2 * e.Config.Lease }

// runCleanup renews the job's reservation for as long as it runs.
func (e *Engine) runCleanup(ctx context.Context, job *store.CleanupJob) error {
	renewing, stopRenewing := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	defer renewer.Wait()
	defer stopRenewing()
	renewer.Go(func() {
		for loop.Sleep(renewing, e.cleanupReservation()/4, nil) {
			// If this fails, another worker may run the job too, but only one commits.
			_ = e.postponeCleanup(ctx, job, e.cleanupReservation())
		}
	})
	if err := e.tidyFiles(ctx, job.Task.ID); err != nil {
		return err
	}
	return e.withHook(ctx, job.Task, e.Service.OnEnd, func(db postgres.DB) (bool, error) {
		return store.DeleteCleanup(ctx, db, job.ID)
	})
}

// retryCleanup schedules the next try of a job that failed. It gives up once the
// task has expired and the job has had its attempts.
func (e *Engine) retryCleanup(ctx context.Context, job *store.CleanupJob, cause error) error {
	if ctx.Err() != nil {
		// This worker is stopping, so another can take the job at once.
		return cmp.Or(e.postponeCleanup(ctx, job, 0), ctx.Err())
	}
	logger, settings := e.newHost(job.Task).Logger(), e.Settings(job.Task.Definition)
	_, err := e.UpdateByID(ctx, job.Task.ID, func(ed *lifecycle.Edit) error {
		if job.Failed {
			return lifecycle.ErrNoChange
		}
		ed.Log(slog.LevelWarn, cleanupFailed)
		return nil
	})
	if errors.Is(err, store.ErrNotFound) && job.Tries >= settings.Attempts {
		logger.ErrorContext(ctx, "the cleanup after a task is given up, because it still fails and the task has expired", "error", cause)
		_, err := store.DeleteCleanup(ctx, e.Control, job.ID)
		return err
	}
	logger.ErrorContext(ctx, "the cleanup after a task failed, and will be tried again", "error", cause)
	job.Failed = true
	return e.postponeCleanup(ctx, job, settings.Backoff(job.Tries))
}

func (e *Engine) postponeCleanup(ctx context.Context, job *store.CleanupJob, delay time.Duration) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgres.QueryTimeout)
	defer cancel()
	return store.PostponeCleanup(ctx, e.Control, job, delay)
}

func (e *Engine) tidyFiles(ctx context.Context, id string) error {
	run, err := e.Load(ctx, e.Control, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil || !run.Status.Ended() || run.Expired {
		return err
	}
	if run.Progress.Rejected > 0 && run.ResultFile == nil {
		if err := e.addRejectedFile(ctx, run); err != nil && errs.Permanent(err) == nil {
			return err
		}
	}
	if run.Changes != nil && run.Changes.File == nil {
		if err := e.addChangesFile(ctx, run); err != nil {
			return err
		}
	}
	if run.Kind == tasks.KindProcess && run.Draft == nil {
		return nil
	}
	// A failed task keeps its working files for its retry.
	if run.Status == tasks.StatusFailed {
		return importer.DeleteEarlierRejected(ctx, e.files, run)
	}
	if run.ResultFile == nil && run.Progress.Rejected == 0 && run.Changes == nil {
		// An attempt may have stored a result that the task did not end with.
		return e.files.DeletePrefix(ctx, files.TaskKey(run.Task))
	}
	return e.files.DeletePrefix(ctx, files.TaskKey(run.Task, files.WorkFolder))
}

func (e *Engine) addRejectedFile(ctx context.Context, run *store.Run) error {
	at, err := run.DecodeCheckpoint()
	if err != nil {
		return err
	}
	file, err := importer.WriteRejected(ctx, e.Control, e.files, e.Definitions[run.Definition], run, at)
	if err != nil {
		return err
	}
	_, err = e.Update(ctx, e.Control, run, func(ed *lifecycle.Edit) error {
		if !ed.FinishedAt.Equal(run.FinishedAt) || ed.Expired {
			return lifecycle.ErrNoChange
		}
		ed.ResultFile = file
		return nil
	})
	if errors.Is(err, lifecycle.ErrNoChange) {
		return nil
	}
	return err
}

// addChangesFile is for a task that failed or was cancelled. An atomic import has then changed nothing.
func (e *Engine) addChangesFile(ctx context.Context, run *store.Run) (err error) {
	var file *tasks.FileInfo
	if def := e.Definitions[run.Definition]; def == nil || !def.Entry.Atomic || run.Options.DryRun || followup.IsUndo(&run.Task) {
		if file, err = importer.WriteChanges(ctx, e.Control, e.files, run); err != nil {
			return err
		}
	}
	_, err = e.Update(ctx, e.Control, run, func(ed *lifecycle.Edit) error {
		if !ed.FinishedAt.Equal(run.FinishedAt) || ed.Expired {
			return lifecycle.ErrNoChange
		}
		if ed.SetChangesFile(file); file == nil {
			ed.Changes = nil
		}
		return nil
	})
	if errors.Is(err, lifecycle.ErrNoChange) {
		return nil
	}
	return err
}
