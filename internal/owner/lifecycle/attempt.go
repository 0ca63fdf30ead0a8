package lifecycle

import (
	"cmp"
	"encoding/json"
	"errors"
	"log/slog"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// OutageDelay is how long a task waits before it looks whether an outage is over.
	OutageDelay = time.Second
	// A task that is blocked again and again leaves its slot to others for up to this long.
	longestBlockedDelay = 10 * time.Second
	// The first three closed connections in a row count as outages, and later ones as
	// failures: each claim reached Postgres, so the handler must be closing it.
	closedConnectionLimit = 3
	// SuspectCrashes is the number of crashes in a row after which a task may be their cause.
	SuspectCrashes = 2
	// Whatever its Attempts, a task has to outlast the crashes that make it a suspect.
	minCrashLimit = SuspectCrashes + 2
)

// Claim starts an attempt, with a lease of the given length.
func (ed *Edit) Claim(lease time.Duration) error {
	if ed.Held || ed.ParentPaused || (ed.Status != tasks.StatusPending && ed.Status != tasks.StatusRunning) {
		return ErrNoChange
	}
	ed.Epoch++
	ed.Held, ed.Place, ed.Delay = true, store.Hold, lease
	// A task that is claimed again and again during an outage has to show as stalled.
	ed.Progressed = ed.Outages == 0
	if ed.Status == tasks.StatusPending {
		ed.Become(tasks.StatusRunning, slog.LevelInfo, started)
	}
	if ed.StartedAt.IsZero() {
		ed.StartedAt = ed.Now
	}
	return nil
}

// Complete ends a task whose attempt succeeded.
func (ed *Edit) Complete(result json.RawMessage) {
	ed.Result = result
	progress := &ed.Progress
	if ed.Kind == tasks.KindProcess {
		progress.Succeeded = max(progress.Succeeded, progress.Total)
	}
	progress.Total, progress.RolledBack = progress.Processed(), 0
	status, message := tasks.StatusCompleted, completed
	if progress.Rejected > 0 {
		status, message = tasks.StatusCompletedWithErrors, completedWithErrors.With(progress.Rejected)
	}
	if ed.Options.DryRun {
		message = dryRunCompleted.With(progress.Succeeded, progress.Rejected)
	}
	ed.end(status, slog.LevelInfo, message)
}

// outcomes says what each class of error does to a task. The label is for metrics.
var outcomes = map[errs.Class]struct {
	label string
	apply func(ed *Edit, cause error)
}{
	errs.ClassBug:              {"retried", (*Edit).retryOrFail},
	errs.ClassPermanent:        {"failed", func(ed *Edit, cause error) { ed.Fail(errs.Permanent(cause)) }},
	errs.ClassSnooze:           {"snoozed", (*Edit).snooze},
	errs.ClassAwaitingChildren: {"waiting", (*Edit).awaitChildren},
	errs.ClassOutage:           {"outage", (*Edit).waitForServer},
	errs.ClassCollision:        {"outage", (*Edit).waitForServer},
	errs.ClassSliceOver:        {"yielded", func(ed *Edit, _ error) { ed.Requeue(0) }},
	errs.ClassInterrupted:      {"interrupted", func(ed *Edit, _ error) { ed.requeueAtFront() }},
	errs.ClassLockWait:         {"blocked", func(ed *Edit, _ error) { ed.waitFor(waitsForLock) }},
	errs.ClassNoSpace:          {"blocked", func(ed *Edit, _ error) { ed.waitFor(waitsForSpace) }},
}

// Stop decides what becomes of a task whose attempt ended in an error, and returns
// a label for the outcome.
func (ed *Edit) Stop(cause error) string {
	if ed.Request != nil && ed.Request.Command == tasks.CommandCancel {
		ed.obeyRequest()
		return "interrupted"
	}
	if closed, ok := errors.AsType[errs.ConnectionClosed](cause); ok && ed.Outages >= closedConnectionLimit {
		cause = cmp.Or(closed.HandlerErr, errors.New(closed.Error()))
	}
	class := errs.Classify(cause)
	if ed.AtMostOnce && class != errs.ClassBug && class != errs.ClassPermanent && class != errs.ClassSnooze {
		class, cause = errs.ClassPermanent, outcomeUnknown()
	}
	outcome := outcomes[class]
	if outcome.apply(ed, cause); ed.Status == tasks.StatusFailed {
		return "failed"
	}
	return outcome.label
}

func (ed *Edit) retryOrFail(cause error) {
	if ed.Failures++; ed.Failures >= ed.settings.Attempts || ed.AtMostOnce {
		failure := &tasks.Failure{Code: "internal_error", Message: internalError}
		if errs.ProblemCode(cause) == wire.ProblemStoreDenied {
			failure = &tasks.Failure{Code: wire.ProblemStoreDenied, Message: storeDenied}
		}
		ed.Fail(failure)
		return
	}
	delay := ed.settings.Backoff(ed.Failures)
	ed.Log(slog.LevelWarn, willRetry.With(ed.Failures, ed.settings.Attempts, delay))
	ed.Requeue(delay)
}

func (ed *Edit) snooze(cause error) {
	snooze, _ := errors.AsType[seam.SnoozeError](cause)
	delay := max(snooze.Delay, 0)
	ed.Snoozed, ed.SnoozedUntil = true, ed.Now.Add(delay)
	if snooze.Reason != nil {
		ed.SnoozeReason = Truncate(*snooze.Reason)
	}
	ed.Requeue(delay)
}

func (ed *Edit) waitForServer(cause error) {
	if ed.Outages++; ed.Outages == 1 && errs.IsOutage(cause) {
		ed.Log(slog.LevelWarn, waitsForServer)
	}
	ed.Requeue(OutageDelay)
}

// waitFor requeues the task at no cost, and shows its user the reason.
func (ed *Edit) waitFor(reason tasks.Text) {
	if ed.Outages++; ed.Outages == 1 {
		ed.Log(slog.LevelWarn, reason)
	}
	delay := min(time.Duration(ed.Outages)*OutageDelay, longestBlockedDelay)
	ed.SnoozedUntil, ed.SnoozeReason = ed.Now.Add(delay), reason
	ed.Requeue(delay)
}

// TakeOver ends the attempt of a worker that has died or frozen.
func (ed *Edit) TakeOver() {
	ed.Release()
	ed.Crashes++
	switch {
	case ed.AtMostOnce:
		ed.Fail(outcomeUnknown())
	case ed.Crashes >= max(ed.settings.Attempts, minCrashLimit) && ed.Request == nil:
		ed.Fail(&tasks.Failure{Code: "worker_crashed", Message: keepsCrashing.With(ed.Crashes)})
	default:
		ed.Log(slog.LevelWarn, workerLost)
		ed.requeueAtFront()
	}
}

func outcomeUnknown() *tasks.Failure {
	return &tasks.Failure{Code: "outcome_unknown", Message: interruptedOnce}
}

// Backoff is the wait after the given failure in a row, counted from 1.
func (s Settings) Backoff(failure int) time.Duration {
	const mostDoublings = 20
	return min(s.RetryDelay<<min(failure-1, mostDoublings), s.MaxRetryDelay)
}
