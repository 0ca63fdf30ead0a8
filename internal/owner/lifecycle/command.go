package lifecycle

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// CodeTooManyErrors is the failure code of an import that passed max_errors.
const CodeTooManyErrors = "too_many_errors"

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

// Apply carries out a pause, resume, cancel or retry, or answers it with the given
// refusal. While a worker holds the task, a pause or a cancel is stored for that worker to obey and answer.
func (ed *Edit) Apply(command wire.Command, refusal *tasks.Refusal) {
	answer := NewAnswer(command)
	if text := objection(ed.Run, command.Command); refusal == nil && text != nil {
		refusal = errs.Conflict("wrong_state", text.With(statusNames[ed.Status]))
	}
	if refusal != nil {
		answer.Refusal = refusal
		ed.Event.Answers = append(ed.Event.Answers, answer)
		return
	}
	if ed.Request != nil {
		ed.answerRequest(errs.Conflict("superseded", superseded))
	}
	ed.Request = &answer
	switch {
	case command.Command == tasks.CommandResume:
		ed.resume()
	case command.Command == tasks.CommandRetry:
		ed.retry()
	case !ed.Held:
		ed.obeyRequest()
	}
}

// RefusalOf returns the refusal with which this edit answers a command, or nil.
func (ed *Edit) RefusalOf(commandID string) *tasks.Refusal {
	for _, answer := range ed.Event.Answers {
		if answer.CommandID == commandID {
			return answer.Refusal
		}
	}
	return nil
}

func (ed *Edit) resume() {
	by := ed.answerRequest(nil)
	// A resume that overtakes its pause finds the task still running.
	if ed.Status == tasks.StatusPaused {
		ed.Become(tasks.StatusRunning, slog.LevelInfo, resumedBy.With(by))
		ed.Requeue(0)
	}
}

func (ed *Edit) retry() {
	ed.Become(tasks.StatusPending, slog.LevelInfo, retriedBy.With(ed.answerRequest(nil)))
	if ed.Error.Code == CodeTooManyErrors {
		ed.ErrorsBeforeRetry = ed.Progress.Rejected
		if !ed.Pausable {
			// It starts over and saves nothing if a row is rejected, so it may as well list them all.
			ed.ErrorsBeforeRetry = ed.Progress.Total
		}
	}
	ed.Error, ed.ResultFile, ed.FinishedAt = nil, nil, time.Time{}
	ed.SetChangesFile(nil)
	ed.Failures, ed.Crashes, ed.Outages, ed.TimeHeld = 0, 0, 0, 0
	ed.Requeue(0)
}

// obeyRequest pauses or cancels a task that no worker holds any more.
func (ed *Edit) obeyRequest() {
	command := ed.Request.Command
	by := ed.answerRequest(nil)
	if command == tasks.CommandPause {
		ed.Become(tasks.StatusPaused, slog.LevelInfo, pausedBy.With(by))
		ed.Place = store.Park
		return
	}
	ed.end(tasks.StatusCancelled, slog.LevelInfo, ed.cancellation(by))
}

// cancellation is the log line that says which rows stay. An import with final
// steps may only have staged its rows.
func (ed *Edit) cancellation(by string) tasks.Text {
	switch {
	case ed.Kind != tasks.KindImport || ed.Options.DryRun:
		return cancelledBy.With(by)
	case ed.settings.HasFinalSteps && ed.Progress.Succeeded > 0:
		return cancelledUnfinishedBy.With(by, ed.Progress.Succeeded)
	}
	return cancelledImportBy.With(by, ed.Progress.Succeeded)
}

// answerRequest answers the pending request, and returns the name of its sender.
func (ed *Edit) answerRequest(refusal *tasks.Refusal) string {
	answer := *ed.Request
	answer.Refusal, ed.Request = refusal, nil
	ed.Event.Answers = append(ed.Event.Answers, answer)
	return cmp.Or(answer.ByName, answer.ByID)
}

// NewAnswer is an answer that accepts the command.
func NewAnswer(command wire.Command) wire.Answer {
	return wire.Answer{
		CommandID: command.ID, Command: command.Command, ByID: command.By.ID, ByName: command.By.Name, RequestedAt: command.RequestedAt,
	}
}

// LaunchAnswer is the answer to the run's launch.
func LaunchAnswer(run *store.Run, inline bool) wire.Answer {
	answer := NewAnswer(wire.Command{ID: run.ID, Command: tasks.CommandLaunch, By: run.Actor, RequestedAt: run.CreatedAt})
	answer.Refusal, answer.Inline = run.Refused, inline
	return answer
}

// Expired refuses a request about a task that has expired.
func Expired(status tasks.Status) *tasks.Refusal {
	return errs.Conflict("expired", expiredTask.With(statusNames[status]))
}
