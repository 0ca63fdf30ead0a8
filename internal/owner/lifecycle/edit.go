// Package lifecycle holds the rules for how a task changes state. They are pure:
// each edits a run in memory, and the caller saves it.
package lifecycle

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// ErrNoChange is returned by an edit that finds nothing left to do.
var ErrNoChange = errors.New("nothing to change")

// Settings are the parts of the configuration and the definition that the rules need.
type Settings struct {
	LogLines, Attempts        int
	RetryDelay, MaxRetryDelay time.Duration
	HasOnEnd, HasFinalSteps   bool
}

// Edit is one unsaved change of a run, with the event that reports it.
type Edit struct {
	*store.Run
	store.Change
	// Now is wall-clock time, for timestamps. It must not be used to measure a duration.
	Now      time.Time
	settings Settings
	// err is set by a transition that tasks.Status forbids, which is a bug.
	err error
}

// NewEdit starts an edit of a copy of run.
func NewEdit(run *store.Run, settings Settings, now time.Time) *Edit {
	return &Edit{Run: run.Clone(), settings: settings, Now: now.UTC().Truncate(time.Microsecond)}
}

// Seal is the last call on an edit. It sets the derived fields and completes the event.
func (ed *Edit) Seal(traceParent string) error {
	ed.Waiting = ed.Status == tasks.StatusRunning && !ed.Held
	if !ed.Waiting {
		ed.SnoozedUntil, ed.SnoozeReason = time.Time{}, nil
	}
	ed.PendingCommand = ""
	ed.ParentPaused = ed.ParentPaused && ed.Status == tasks.StatusPending
	if ed.Request != nil {
		ed.PendingCommand = ed.Request.Command
	}
	ed.AllowedCommands = allowedCommands(ed.Run)
	ed.dateChanges()
	if !ed.Quiet {
		ed.Seq++
		ed.Event.TaskID, ed.Event.Seq, ed.Event.At = ed.ID, ed.Seq, ed.Now
		ed.Event.Task, ed.Event.RowsSince = &ed.Task, ed.RowsSince
		ed.Event.TraceParent = cmp.Or(traceParent, ed.TraceParent)
	}
	return ed.err
}

// Become moves the task to a state, and logs that even if the log is full.
func (ed *Edit) Become(status tasks.Status, level slog.Level, message tasks.Text) {
	if !ed.Status.CanBecome(status) {
		ed.err = fmt.Errorf("task %s cannot go from %s to %s", ed.ID, ed.Status, status)
	}
	ed.Status = status
	ed.LogState(level, message)
}

// end moves the task to a final state, which answers any pending request.
func (ed *Edit) end(status tasks.Status, level slog.Level, message tasks.Text) {
	ed.Become(status, level, message)
	ed.FinishedAt, ed.Place, ed.Progress.Stage = ed.Now, store.Park, nil
	ed.Cleanup = ed.Refused == nil && (ed.settings.HasOnEnd || ed.Kind != tasks.KindProcess || ed.Draft != nil)
	if ed.Request != nil {
		ed.answerRequest(errs.Conflict("already_ended", tooLate.With(statusNames[status])))
	}
}

// Fail ends the task as FAILED.
func (ed *Edit) Fail(failure *tasks.Failure) {
	ed.Error = &tasks.Failure{Code: failure.Code, Message: Truncate(failure.Message)}
	if failure.Code == "" {
		ed.Error.Code = "failed"
	}
	ed.end(tasks.StatusFailed, slog.LevelError, ed.Error.Message)
}

// Release ends the current attempt. The new epoch keeps it from saving anything more.
func (ed *Edit) Release() {
	ed.Epoch++
	ed.Held, ed.Progress.PerSecond = false, 0
	if ed.Provisional {
		// The one transaction of an atomic import is gone, and its rows with it.
		ed.Progress.RolledBack = ed.Progress.Succeeded
		ed.Progress.Succeeded, ed.Counts, ed.Provisional = 0, nil, false
	}
}

// Requeue sends the task back to the backlog, unless a pause or a cancel is pending.
func (ed *Edit) Requeue(delay time.Duration) {
	if ed.Request != nil {
		ed.obeyRequest()
		return
	}
	ed.Place, ed.Delay = store.Queue, delay
}

// requeueAtFront keeps the task ahead of those launched after it.
func (ed *Edit) requeueAtFront() { ed.Requeue(ed.CreatedAt.Sub(ed.Now)) }
