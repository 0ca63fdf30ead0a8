package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// errNoChange ends an update that finds nothing left to do.
var errNoChange = errors.New("nothing to change")

func allowedCommands(run *store.Run) []tasks.Command {
	var allowed []tasks.Command
	for _, command := range [...]tasks.Command{tasks.CommandPause, tasks.CommandResume, tasks.CommandCancel, tasks.CommandRetry} {
		if objection(run, command) == nil {
			allowed = append(allowed, command)
		}
	}
	return allowed
}

// objection returns why the task's state forbids a command, or nil. The text
// takes the state's name.
func objection(run *store.Run, command tasks.Command) tasks.Text {
	switch {
	case run.Expired:
		return expiredTask
	case run.PendingCommand == tasks.CommandCancel:
		return beingCancelled
	}
	status, pausing := run.Status, run.PendingCommand == tasks.CommandPause
	switch command {
	case tasks.CommandPause:
		switch {
		case !status.CanBecome(tasks.StatusPaused):
			return cannotPause
		case !run.Pausable:
			return notPausable
		case pausing:
			return beingPaused
		}
	case tasks.CommandResume:
		if status != tasks.StatusPaused && !pausing {
			return cannotResume
		}
	case tasks.CommandCancel:
		switch {
		case !status.CanBecome(tasks.StatusCancelled):
			return cannotCancel
		case run.NoCancel:
			return pastNoReturn
		}
	case tasks.CommandRetry:
		switch {
		case status != tasks.StatusFailed:
			return cannotRetry
		case run.Refused != nil:
			return neverLaunched
		}
	default:
		return unknownCommand
	}
	return nil
}

// Command applies a pause, resume, cancel or retry once, and answers it with an
// event. Where a worker holds the task, a pause or cancel is left for it to obey
// and to answer. The error is a *tasks.Refusal where the answer is no.
func (e *Engine) Command(ctx context.Context, command wire.Command) (tasks.Task, error) {
	run, err := e.find(ctx, e.Control, command.TaskID, command.By)
	if err != nil {
		return tasks.Task{}, err
	}
	return e.command(ctx, run, command)
}

func (e *Engine) command(ctx context.Context, run *store.Run, command wire.Command) (tasks.Task, error) {
	answer := newAnswer(command)
	refusal, err := e.authorize(ctx, tasks.AuthorizeRequest{Command: command.Command, By: command.By, Task: run.Task})
	if err != nil {
		return tasks.Task{}, err
	}
	for {
		saved, err := e.updateForCommand(ctx, run, command.Command, command.By, func(ed *edit, superseded *tasks.Refusal) error {
			run = ed.Run
			return ed.apply(ctx, &answer, cmp.Or(refusal, superseded))
		})
		switch {
		case errors.Is(err, store.ErrKeyTaken):
			if refusal, err = e.keyTaken(ctx, e.Control, run, command.By); err != nil {
				return tasks.Task{}, err
			}
			if run, err = e.load(ctx, e.Control, run.ID); err != nil {
				return tasks.Task{}, err
			}
		case errors.Is(err, errNoChange):
			return run.Task, nil
		case err != nil:
			return tasks.Task{}, err
		case answer.Refusal != nil:
			return saved.Task, answer.Refusal
		default:
			e.watchNow.Raise()
			return saved.Task, nil
		}
	}
}

// apply leaves the outcome in answer.
func (ed *edit) apply(ctx context.Context, answer *wire.Answer, refusal *tasks.Refusal) error {
	if ed.Request != nil && ed.Request.CommandID == answer.CommandID {
		return errNoChange
	}
	// Read after the run, so a save in between makes this edit stale.
	earlier, err := store.FindAnswer(ctx, ed.engine.Control, ed.ID, answer.CommandID)
	if err != nil {
		return err
	}
	if earlier != nil {
		refusal = earlier.Refusal
	} else if text := objection(ed.Run, answer.Command); refusal == nil && text != nil {
		refusal = conflict("wrong_state", text.With(statusNames[ed.Status]))
	}
	answer.Refusal = refusal
	if earlier != nil || refusal != nil {
		ed.event.Answers = append(ed.event.Answers, *answer)
		return nil
	}

	if ed.Request != nil {
		ed.answerRequest(conflict("superseded", superseded))
	}
	request := *answer
	ed.Request = &request
	switch answer.Command {
	case tasks.CommandResume:
		ed.resume()
	case tasks.CommandRetry:
		ed.retry()
	default:
		if !ed.Held {
			ed.obeyRequest()
		}
	}
	return nil
}

func (ed *edit) resume() {
	by := ed.answerRequest(nil)
	// A resume that overtakes its pause finds the task still running.
	if ed.Status == tasks.StatusPaused {
		ed.become(tasks.StatusRunning, slog.LevelInfo, resumedBy.With(by))
		ed.requeue(0)
	}
}

func (ed *edit) retry() {
	ed.become(tasks.StatusPending, slog.LevelInfo, retriedBy.With(ed.answerRequest(nil)))
	if ed.Error.Code == codeTooManyErrors {
		ed.Forgiven = ed.Progress.Rejected
		if !ed.Pausable {
			// It starts over and saves nothing if a row is rejected, so it may as well list them all.
			ed.Forgiven = ed.Progress.Total
		}
	}
	ed.Error, ed.ResultFile, ed.FinishedAt = nil, nil, time.Time{}
	ed.Failures, ed.Crashes, ed.Outages, ed.TimeHeld = 0, 0, 0, 0
	ed.requeue(0)
}

// obeyRequest pauses or cancels a task that no worker holds any more.
func (ed *edit) obeyRequest() {
	command := ed.Request.Command
	by := ed.answerRequest(nil)
	if command == tasks.CommandPause {
		ed.become(tasks.StatusPaused, slog.LevelInfo, pausedBy.With(by))
		ed.Place = store.Park
		return
	}
	ed.end(tasks.StatusCancelled, slog.LevelInfo, ed.cancellation(by))
}

// cancellation says what stays. Rows before final steps may be only staged.
func (ed *edit) cancellation(by string) tasks.Text {
	def := ed.engine.definitions[ed.Definition]
	switch {
	case ed.Kind != tasks.KindImport || ed.Options.DryRun:
		return cancelledBy.With(by)
	case def != nil && def.entry.FinalSteps && ed.Progress.Succeeded > 0:
		return cancelledUnfinishedBy.With(by, ed.Progress.Succeeded)
	}
	return cancelledImportBy.With(by, ed.Progress.Succeeded)
}

// answerRequest returns the name of who asked.
func (ed *edit) answerRequest(refusal *tasks.Refusal) string {
	answer := *ed.Request
	answer.Refusal, ed.Request = refusal, nil
	ed.event.Answers = append(ed.event.Answers, answer)
	return cmp.Or(answer.ByName, answer.ByID)
}

func newAnswer(command wire.Command) wire.Answer {
	return wire.Answer{
		CommandID: command.ID, Command: command.Command, ByID: command.By.ID, ByName: command.By.Name, RequestedAt: command.RequestedAt,
	}
}

// authorize asks the owner's hook.
func (e *Engine) authorize(ctx context.Context, request tasks.AuthorizeRequest) (*tasks.Refusal, error) {
	if e.Service.Authorize == nil {
		return nil, nil //nolint:nilnil // No refusal and no error is a yes.
	}
	_, err := supervised(ctx, time.Second, e.newHost(request.Task).Logger, func() (tasks.None, error) {
		return tasks.None{}, e.Service.Authorize(ctx, request)
	})
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		reason := refusal.Reason
		if !slices.Contains([]tasks.Reason{tasks.ErrConflict, tasks.ErrInvalid, tasks.ErrNotFound}, reason) {
			reason = tasks.ErrForbidden
		}
		return &tasks.Refusal{Reason: reason, Code: cmp.Or(refusal.Code, string(reason)), Message: bounded(refusal.Message)}, nil
	}
	return nil, err
}

// keyTaken words the refusal for a run whose unique key another task holds. It
// returns nil where that task has ended since.
func (e *Engine) keyTaken(ctx context.Context, db store.RowQuerier, run *store.Run, by tasks.Actor) (*tasks.Refusal, error) {
	holderID, err := store.KeyHolder(ctx, db, run)
	if err != nil || holderID == "" {
		return nil, err
	}
	holder, err := e.load(ctx, db, holderID)
	if err != nil {
		return nil, err
	}
	return blockedBy(holder, by, conflict("unique_key_taken", keyIsTaken)), nil
}

func conflict(code string, message tasks.Text) *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrConflict, Code: code, Message: message}
}

func invalid(code string, message tasks.Text) *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrInvalid, Code: code, Message: message}
}

func notFound() *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrNotFound, Code: "not_found", Message: noSuchTask}
}
