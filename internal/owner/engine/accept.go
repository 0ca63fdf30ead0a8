package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Nobody waits for an older launch. It may also be back because counting its rows
// killed a worker, and only in the queue is that bounded.
const inlineWithin = 8 * time.Second

// Accept applies the center's unanswered commands for one task, in order. Small
// work is started, and goes on after Accept returns.
func (e *Engine) Accept(ctx context.Context, commands []wire.Command) error {
	for i, command := range commands {
		if uuid.Validate(command.ID) != nil || uuid.Validate(command.TaskID) != nil {
			return errors.New("a command has a malformed id")
		}
		var err error
		if command.Command == tasks.CommandLaunch && command.Launch != nil {
			cancelled := slices.ContainsFunc(commands[i:], func(c wire.Command) bool { return c.Command == tasks.CommandCancel })
			if e.definitions[command.Launch.Definition] == nil && !cancelled {
				// The center repeats it, and a worker of a newer build takes it.
				return nil
			}
			err = e.acceptLaunch(ctx, command, cancelled)
		} else {
			err = e.acceptCommand(ctx, command)
		}
		if err != nil && !isRefusal(err) {
			return err
		}
	}
	return nil
}

func (e *Engine) acceptCommand(ctx context.Context, command wire.Command) error {
	run, err := e.find(ctx, e.Control, command.TaskID, command.By)
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		return e.answerAlone(ctx, command, refusal)
	}
	if err == nil {
		_, err = e.command(ctx, run, command)
	}
	return err
}

// answerAlone refuses a command that has no task to be recorded with.
func (e *Engine) answerAlone(ctx context.Context, command wire.Command, refusal *tasks.Refusal) error {
	answer := newAnswer(command)
	answer.Refusal = refusal
	event := &wire.Event{TaskID: command.TaskID, At: time.Now().UTC(), Answers: []wire.Answer{answer}}
	if command.Launch != nil {
		// The lowest number: it ends the task only where the center has heard nothing else.
		task := e.newRun(command).Task
		task.Status, task.FinishedAt, task.Expired = tasks.StatusFailed, event.At, true
		task.Error = &tasks.Failure{Code: refusal.Code, Message: refusal.Message}
		event.Task, event.Seq = &task, 1
	}
	defer e.EventAdded.Raise()
	return store.AddEvent(ctx, e.Control, e.Service.Name, event)
}

func (e *Engine) acceptLaunch(ctx context.Context, command wire.Command, cancelled bool) error {
	if known, err := store.Known(ctx, e.Control, command.TaskID); err != nil || known {
		if err != nil {
			return err
		}
		return e.answerLaunchAgain(ctx, command)
	}

	run, start, release := e.newRun(command), startHeld, func() {}
	defer func() { release() }()
	var err error
	if e.definitions[run.Definition] == nil {
		start = startNever
	} else if err = e.admit(ctx, e.Control, run); err != nil && cancelled && !isRefusal(err) {
		// Its cancel must not wait behind a hook that keeps failing.
		err = e.refuseForFault(ctx, run, err)
	}
	switch {
	case err != nil || cancelled:
	case time.Since(command.RequestedAt) > inlineWithin:
		start = startQueued
	default:
		start, release, err = e.chooseStart(ctx, run)
	}
	var ed *edit
	if err == nil {
		ed, err = e.insert(ctx, e.Control, run, start)
	}
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		if !storable(run.Actor.Tenant) || len(run.Actor.Tenant) > maxTenantBytes {
			return e.answerAlone(ctx, command, refusal)
		}
		run.Refused, start = refusal, startHeld
		ed, err = e.insert(ctx, e.Control, run, start)
	}
	if errors.Is(err, errNoChange) {
		// Another worker took the same launch, and answers it.
		return nil
	}
	if err != nil {
		return err
	}
	ed.announce()
	if start == startInline {
		done := release
		release = func() {}
		go func() {
			defer done()
			e.runInline(context.WithoutCancel(ctx), ed.Run)
		}()
	}
	return nil
}

func (e *Engine) answerLaunchAgain(ctx context.Context, command wire.Command) error {
	run, err := e.load(ctx, e.Control, command.TaskID)
	if errors.Is(err, store.ErrNotFound) {
		return e.answerAlone(ctx, command, notFound())
	}
	if err != nil {
		return err
	}
	_, err = e.updateNow(ctx, run, func(ed *edit) error {
		ed.event.Answers = []wire.Answer{launchAnswer(ed.Run, false)}
		return nil
	})
	return err
}
