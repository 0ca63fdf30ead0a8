package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	outageDelay  = time.Second
	believedCuts = 3
)

// outcome is what a task leaves behind.
type outcome struct {
	result json.RawMessage
	file   *tasks.FileInfo
}

// settle records how the attempt ended, and lets go of the task. It keeps trying
// through an outage, so that neither a result nor a retry is lost to one.
func (a *attempt) settle(working context.Context, result outcome, cause error) (*store.Run, error) {
	// Once the context is cancelled, an error says no more than why it was.
	if stopped := context.Cause(working); cause != nil && stopped != nil {
		cause = stopped
	}
	a.stopNow(errSettled)
	ctx := context.WithoutCancel(working)
	a.report(ctx, cause)
	for {
		run, how, err := a.trySettle(ctx, result, cause)
		if errors.Is(err, errLost) {
			run, how, err = nil, "lost", nil
		}
		if err == nil {
			a.engine.Metrics.attempts.WithLabelValues(a.task.Definition, how).Inc()
			return run, nil
		}
		// The lease lapses, and whoever sees that takes the task over.
		if !isOutage(outage(err)) || a.engine.isDraining() {
			return nil, err
		}
		loop.Rest(ctx, outageDelay/2, nil)
	}
}

func (a *attempt) report(ctx context.Context, cause error) {
	switch {
	case isOutage(cause):
		a.Logger().WarnContext(ctx, "the task waits for an outage to end", "error", cause)
	case cause != nil && !isInterruption(cause):
		a.Logger().ErrorContext(ctx, "an attempt failed", "error", cause)
	}
}

func (a *attempt) trySettle(ctx context.Context, result outcome, cause error) (run *store.Run, how string, err error) {
	ctx, cancel := context.WithTimeout(ctx, ControlTimeout)
	defer cancel()
	if cause != nil {
		// A cut connection or an abandoned handler may have left a transaction open.
		if err := a.claim.Evict(ctx, a.engine.Control); err != nil {
			return nil, "", err
		}
	}
	a.saving.Lock()
	defer a.saving.Unlock()
	notes := a.peekNotes()
	run, err = a.engine.updateVia(ctx, a.engine.grouped, a.run, func(ed *edit) error {
		// Only the epoch: a COMMIT whose answer was lost may have moved the checkpoint.
		if ed.Epoch != a.claim.Epoch {
			return errLost
		}
		notes.applyTo(ed)
		ed.TimeHeld = a.timeHeld()
		ed.letGo()
		if result.file != nil && (cause == nil || permanent(cause) != nil) {
			ed.ResultFile = result.file
		}
		if cause == nil {
			ed.complete(result.result)
			how = "completed"
		} else {
			how = ed.stop(cause, a.def.policy.Attempts)
		}
		return nil
	})
	return run, how, err
}

func (a *attempt) timeHeld() time.Duration { return a.timeBefore + time.Since(a.started) }

func (ed *edit) complete(result json.RawMessage) {
	ed.Result = result
	progress := &ed.Progress
	if ed.Kind == tasks.KindProcess {
		progress.Succeeded = max(progress.Succeeded, progress.Total)
	}
	progress.Total = progress.Processed()
	status, message := tasks.StatusCompleted, completed
	if progress.Rejected > 0 {
		status, message = tasks.StatusCompletedWithErrors, completedWithErrors.With(progress.Rejected)
	}
	if ed.Options.DryRun {
		message = dryRunCompleted.With(progress.Succeeded, progress.Rejected)
	}
	ed.end(status, slog.LevelInfo, message)
}

// stop decides what becomes of a task whose attempt ended in an error, and
// returns a word for it.
func (ed *edit) stop(cause error, attempts int) string {
	if cut, ok := errors.AsType[cutError](cause); ok && ed.Outages >= believedCuts {
		// Each claim reached Postgres, so the handler must be cutting it itself.
		cause = cmp.Or(cut.handlers, errors.New(cut.Error()))
	}
	snooze, snoozed := errors.AsType[seam.SnoozeError](cause)
	blameless := isInterruption(cause) || isOutage(cause) || isCollision(cause)
	failure := permanent(cause)
	switch {
	case ed.PendingCommand == tasks.CommandCancel:
		ed.obeyRequest()
		return "interrupted"
	case failure != nil:
	case snoozed:
		ed.Snoozed, ed.SnoozedUntil = true, ed.now.Add(max(snooze.Delay, 0))
		if snooze.Reason != nil {
			ed.SnoozeReason = bounded(*snooze.Reason)
		}
		ed.requeue(max(snooze.Delay, 0))
		return "snoozed"
	case ed.AtMostOnce && blameless:
		failure = outcomeUnknown()
	case isOutage(cause) || isCollision(cause):
		if ed.Outages++; ed.Outages == 1 && isOutage(cause) {
			ed.log(slog.LevelWarn, waitsForServer)
		}
		ed.requeue(outageDelay)
		return "outage"
	case errors.Is(cause, errYielded):
		ed.requeue(0)
		return "yielded"
	case blameless:
		ed.requeueAtFront()
		return "interrupted"
	default:
		if ed.Failures++; ed.Failures < attempts && !ed.AtMostOnce {
			delay := backoff(ed.engine.Config, ed.Failures)
			ed.log(slog.LevelWarn, willRetry.With(ed.Failures, attempts, delay))
			ed.requeue(delay)
			return "retried"
		}
		failure = &tasks.Failure{Code: "internal_error", Message: internalError}
	}
	ed.fail(failure)
	return "failed"
}

func outcomeUnknown() *tasks.Failure {
	return &tasks.Failure{Code: "outcome_unknown", Message: interruptedOnce}
}

// backoff is the wait after the given failure in a row, counted from 1.
func backoff(config tasks.Config, failure int) time.Duration {
	const mostDoublings = 20
	return min(config.RetryDelay<<min(failure-1, mostDoublings), config.MaxRetryDelay)
}
