package engine

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// outcome is what a task leaves behind.
type outcome struct {
	result        json.RawMessage
	file, changes *tasks.FileInfo
}

// finish records how the attempt ended, and releases the task. It keeps trying
// through an outage, so that neither a result nor a retry is lost to one.
func (a *attempt) finish(working context.Context, result outcome, cause error) (*store.Run, error) {
	// Once the context is cancelled, an error says no more than why it was.
	if stopped := context.Cause(working); cause != nil && stopped != nil {
		cause = stopped
	}
	a.stopNow(errs.Finished)
	ctx := context.WithoutCancel(working)
	a.logCause(ctx, cause)
	for {
		run, label, err := a.tryFinish(ctx, result, cause)
		if errors.Is(err, errs.Lost) {
			run, label, err = nil, "lost", nil
		}
		if err == nil {
			if run == nil || run.Status == tasks.StatusPaused || run.Status == tasks.StatusCancelled {
				cause = nil // Nothing holds it up here any more.
			}
			a.engine.problems.note(a.task.ID, cause)
			a.engine.Metrics.Attempts.WithLabelValues(a.task.Definition, label).Inc()
			return run, nil
		}
		// The lease lapses, and whoever sees that takes the task over.
		if !errs.IsOutage(errs.MarkOutage(err)) || a.engine.isDraining() {
			return nil, err
		}
		loop.Sleep(ctx, lifecycle.OutageDelay/2, nil)
	}
}

func (a *attempt) logCause(ctx context.Context, cause error) {
	switch class := errs.Classify(cause); {
	case class == errs.ClassLockWait || class == errs.ClassNoSpace:
		a.Logger().WarnContext(ctx, "the task is blocked, and gives up its slot", "error", cause)
	case errs.IsOutage(cause):
		a.Logger().WarnContext(ctx, "the task waits for an outage to end", "error", cause)
	case cause != nil && !errs.IsInterruption(cause):
		a.Logger().ErrorContext(ctx, "an attempt failed", "error", cause)
	}
}

func (a *attempt) tryFinish(ctx context.Context, result outcome, cause error) (run *store.Run, label string, err error) {
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	if cause != nil {
		// A broken connection or an abandoned handler may have left a transaction open.
		if err := a.claim.Evict(ctx, a.engine.Control); err != nil {
			return nil, "", err
		}
	}
	a.saving.Lock()
	defer a.saving.Unlock()
	notes := a.peekNotes()
	run, err = a.engine.Update(ctx, a.engine.Grouped, a.run, func(ed *lifecycle.Edit) error {
		// Only the epoch: a COMMIT whose answer was lost may have moved the checkpoint.
		if ed.Epoch != a.claim.Epoch {
			return errs.Lost
		}
		notes.applyTo(ed)
		ed.TimeHeld = a.timeHeld()
		ed.Release()
		if result.file != nil && (cause == nil || errs.Permanent(cause) != nil) {
			ed.ResultFile = result.file
		}
		if cause == nil {
			// Not before the edit has its time, so that the next task starts after this one ends.
			a.completing()
			ed.SetChangesFile(result.changes)
			ed.Complete(result.result)
			label = "completed"
		} else {
			label = ed.Stop(cause)
		}
		return nil
	})
	return run, label, err
}

func (a *attempt) timeHeld() time.Duration { return a.timeBefore + time.Since(a.started) }
