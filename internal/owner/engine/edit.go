package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// edit is one change of a run in the making, with the event that reports it.
type edit struct {
	*store.Run
	store.Change
	engine *Engine
	now    time.Time
	event  wire.Event
	// quiet sends no event. Only an edit of nothing but progress may be quiet.
	quiet bool
	// err is a change of state that the table forbids: a bug.
	err error
}

func (e *Engine) newEdit(run *store.Run) *edit {
	return &edit{Run: run, engine: e, now: time.Now().UTC().Truncate(time.Microsecond)}
}

// update applies change to a run and saves it. Where somebody else saved first,
// it reads the run afresh and applies change again.
func (e *Engine) update(ctx context.Context, db store.RowQuerier, run *store.Run, change func(*edit) error) (*edit, error) {
	for {
		ed := e.newEdit(run.Clone())
		if err := change(ed); err != nil {
			return nil, err
		}
		if err := ed.seal(ctx); err != nil {
			return nil, err
		}
		err := store.Save(ctx, db, ed.Run, ed.Change)
		if !errors.Is(err, store.ErrStale) {
			return ed, err
		}
		if run, err = e.load(ctx, db, run.ID); err != nil {
			return nil, err
		}
	}
}

// updateNow is update outside any transaction.
func (e *Engine) updateNow(ctx context.Context, run *store.Run, change func(*edit) error) (*store.Run, error) {
	return e.updateVia(ctx, e.Control, run, change)
}

func (e *Engine) updateVia(ctx context.Context, db store.RowQuerier, run *store.Run, change func(*edit) error) (*store.Run, error) {
	ed, err := e.update(ctx, db, run, change)
	if err != nil {
		return nil, err
	}
	ed.announce()
	return ed.Run, nil
}

// seal derives what follows from the state, and makes the event.
func (ed *edit) seal(ctx context.Context) error {
	ed.Waiting = ed.Status == tasks.StatusRunning && !ed.Held
	if !ed.Waiting {
		ed.SnoozedUntil, ed.SnoozeReason = time.Time{}, nil
	}
	ed.PendingCommand = ""
	if ed.Request != nil {
		ed.PendingCommand = ed.Request.Command
	}
	ed.AllowedCommands = allowedCommands(ed.Run)
	if !ed.quiet {
		ed.Seq++
		ed.event.TaskID, ed.event.Seq, ed.event.At = ed.ID, ed.Seq, ed.now
		ed.event.Task, ed.event.RowsSince = &ed.Task, ed.RowsSince
		ed.event.TraceParent = traceParent(ctx, ed.TraceParent)
		ed.Event = &ed.event
	}
	return ed.err
}

// announce follows the edit's commit.
func (ed *edit) announce() {
	if ed.Event != nil {
		ed.engine.EventAdded.Raise()
	}
	if ed.Place != store.Stay {
		ed.engine.BacklogChanged.Raise()
	}
	if ed.Ending {
		ed.engine.TaskEnded.Raise()
	}
}

// become moves the task to a state, and logs that whatever the log's cap.
func (ed *edit) become(status tasks.Status, level slog.Level, message tasks.Text) {
	if !ed.Status.CanBecome(status) {
		ed.err = fmt.Errorf("task %s cannot go from %s to %s", ed.ID, ed.Status, status)
	}
	ed.Status = status
	ed.logState(level, message)
}

func (ed *edit) logState(level slog.Level, message tasks.Text) {
	line := newLogLine(ed.now, level, message)
	line.Status = ed.Status
	ed.event.Logs = append(ed.event.Logs, line)
}

// end moves the task to a final state, which answers any pending request.
func (ed *edit) end(status tasks.Status, level slog.Level, message tasks.Text) {
	ed.become(status, level, message)
	ed.FinishedAt, ed.Place, ed.Progress.Stage = ed.now, store.Park, nil
	ed.Ending = ed.Refused == nil && (ed.engine.Service.OnEnd != nil || ed.Kind != tasks.KindProcess || ed.Draft != nil)
	if ed.Request != nil {
		ed.answerRequest(conflict("already_ended", tooLate.With(statusNames[status])))
	}
}

func (ed *edit) fail(failure *tasks.Failure) {
	ed.Error = &tasks.Failure{Code: failure.Code, Message: bounded(failure.Message)}
	if failure.Code == "" {
		ed.Error.Code = "failed"
	}
	ed.end(tasks.StatusFailed, slog.LevelError, ed.Error.Message)
}

// letGo ends the current holding, and fences out whatever is left of it.
func (ed *edit) letGo() {
	ed.Epoch++
	ed.Held, ed.Progress.PerSecond = false, 0
	if ed.Provisional {
		// The one transaction of an atomic import is gone, and its rows with it.
		ed.Progress.RolledBack = ed.Progress.Succeeded
		ed.Progress.Succeeded, ed.Counts, ed.Provisional = 0, nil, false
	}
}

// requeue sends the task back to the backlog, unless a request says otherwise.
func (ed *edit) requeue(delay time.Duration) {
	if ed.Request != nil {
		ed.obeyRequest()
		return
	}
	ed.Place, ed.Delay = store.Queue, delay
}

// requeueAtFront keeps the task ahead of those launched after it.
func (ed *edit) requeueAtFront() { ed.requeue(ed.CreatedAt.Sub(ed.now)) }

func (ed *edit) log(level slog.Level, message tasks.Text) {
	ed.addLogs(newLogLine(ed.now, level, message))
}

func (ed *edit) addLogs(lines ...wire.LogLine) {
	limit := ed.engine.Config.LogLines
	for _, line := range lines {
		if ed.LogLines > limit {
			return
		}
		if line.Stage && !ed.isNewStage(line.Message) {
			continue
		}
		if ed.LogLines++; ed.LogLines > limit {
			line = newLogLine(line.At, slog.LevelWarn, logCut.With(limit))
		}
		ed.event.Logs = append(ed.event.Logs, line)
	}
}

// isNewStage keeps a resumed handler from logging its stages again, and one that
// counts in its stage from filling the log.
func (ed *edit) isNewStage(stage tasks.Text) bool {
	const mostStages = 50
	name := digest(stage)[:8]
	if len(ed.Stages) >= mostStages || slices.Contains(ed.Stages, name) {
		return false
	}
	ed.Stages = append(slices.Clip(ed.Stages), name)
	return true
}

func newLogLine(at time.Time, level slog.Level, message tasks.Text) wire.LogLine {
	// Levels between the named ones count as the one below.
	step := slog.LevelWarn - slog.LevelInfo
	named := slog.LevelDebug + (min(max(level, slog.LevelDebug), slog.LevelError)-slog.LevelDebug)/step*step
	return wire.LogLine{At: at, Level: strings.ToLower(named.String()), Message: bounded(message)}
}

// bounded copies an owner's text, cut to a size that an event can carry.
func bounded(text tasks.Text) tasks.Text {
	const mostBytes = 2000
	cut := make(tasks.Text, len(text))
	for language, message := range text {
		if len(message) > mostBytes {
			message = strings.ToValidUTF8(message[:mostBytes], "") + "…"
		}
		cut[language] = message
	}
	return cut
}
