package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Accept applies the center's unanswered commands for one task, in order. Small
// work is started, and goes on after Accept returns.
func (e *Engine) Accept(ctx context.Context, commands []wire.Command) error {
	for _, command := range commands {
		if uuid.Validate(command.ID) != nil || uuid.Validate(command.TaskID) != nil {
			return errors.New("a command has a malformed id")
		}
	}
	for len(commands) > 0 {
		command, rest := commands[0], commands[1:]
		var err error
		if command.Command == tasks.CommandLaunch && command.Launch != nil {
			rest, err = e.acceptLaunch(ctx, command, rest)
		} else {
			err = e.acceptCommand(ctx, command)
		}
		if errors.Is(err, launch.ErrUnknownDefinition) {
			return nil
		}
		if err != nil && !errs.IsRefusal(err) {
			return err
		}
		commands = rest
	}
	return nil
}

// acceptLaunch returns those of the later commands that still need an answer.
func (e *Engine) acceptLaunch(ctx context.Context, command wire.Command, later []wire.Command) ([]wire.Command, error) {
	var cancel *wire.Command
	at := slices.IndexFunc(later, func(c wire.Command) bool { return c.Command == tasks.CommandCancel })
	if at >= 0 {
		cancel = &later[at]
	}
	launched, cancelAnswered, err := e.Launcher.FromCenter(ctx, command, cancel)
	if launched.Inline {
		go e.runInline(context.WithoutCancel(ctx), launched)
	}
	if cancelAnswered {
		later = slices.Concat(later[:at], later[at+1:])
	}
	return later, err
}

func (e *Engine) acceptCommand(ctx context.Context, command wire.Command) error {
	run, err := e.Find(ctx, e.Control, command.TaskID, command.By)
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		return e.RefuseUnstored(ctx, command, nil, refusal)
	}
	if err == nil {
		_, err = e.command(ctx, run, command)
	}
	return err
}

// Command applies a pause, resume, cancel or retry once, and answers it with an
// event. Where a worker holds the task, a pause or cancel is left for it to obey
// and to answer. The error is a *tasks.Refusal if the command is turned down.
func (e *Engine) Command(ctx context.Context, command wire.Command) (tasks.Task, error) {
	run, err := e.Find(ctx, e.Control, command.TaskID, command.By)
	if err != nil {
		return tasks.Task{}, err
	}
	return e.command(ctx, run, command)
}

func (e *Engine) command(ctx context.Context, run *store.Run, command wire.Command) (tasks.Task, error) {
	refusal, err := e.Authorize(ctx, tasks.AuthorizeRequest{Command: command.Command, By: command.By, Task: run.Task})
	if err != nil {
		return tasks.Task{}, err
	}
	return e.applyCommand(ctx, run, command, refusal)
}

// applyCommand applies a command, or answers it with the given refusal.
func (e *Engine) applyCommand(ctx context.Context, run *store.Run, command wire.Command, refusal *tasks.Refusal) (_ tasks.Task, err error) {
	for err == nil {
		var ed *lifecycle.Edit
		if command.Command == tasks.CommandRetry && run.Kind == tasks.KindImport {
			ed, err = e.saveImportRetry(ctx, run, command, refusal)
		} else {
			ed, err = e.saveCommand(ctx, e.Control, run, command, refusal)
		}
		switch {
		case err == nil:
			e.Announce(ed)
			e.watchNow.Raise()
			if refusal := ed.RefusalOf(command.ID); refusal != nil {
				return ed.Task, refusal
			}
			return ed.Task, nil
		case errors.Is(err, lifecycle.ErrNoChange):
			return e.Get(ctx, run.ID, run.Actor)
		case errors.Is(err, store.ErrKeyTaken):
			// Another task has taken the unique key since this one failed.
			refusal, err = e.KeyTaken(ctx, e.Control, run, command.By)
		}
	}
	return tasks.Task{}, err
}

// saveCommand applies a command. One that has an answer already gets that again.
func (e *Engine) saveCommand(ctx context.Context, db postgres.RowQuerier, run *store.Run, command wire.Command, refusal *tasks.Refusal) (*lifecycle.Edit, error) {
	return e.Save(ctx, db, run, func(ed *lifecycle.Edit) error {
		if ed.Request != nil && ed.Request.CommandID == command.ID {
			return lifecycle.ErrNoChange
		}
		// This is read after the run, so a save in between makes the edit stale.
		earlier, err := store.FindAnswer(ctx, db, ed.ID, command.ID)
		if earlier != nil {
			ed.Event.Answers = append(ed.Event.Answers, *earlier)
		} else {
			ed.Apply(command, refusal)
		}
		return err
	})
}

// saveImportRetry refuses the retry of an import whose rows a follow-up has taken over.
func (e *Engine) saveImportRetry(ctx context.Context, run *store.Run, command wire.Command, refusal *tasks.Refusal) (ed *lifecycle.Edit, err error) {
	err = e.InTx(ctx, func(tx pgx.Tx) error {
		if err := store.LockFamilies(ctx, tx, &run.Task); err != nil {
			return err
		}
		family, err := store.Family(ctx, tx, run.ID)
		if err != nil {
			return err
		}
		if successor := family.Successor(&run.Task); refusal == nil && successor != nil && !run.Options.DryRun {
			refusal = followup.Superseded(successor, command.By)
		}
		ed, err = e.saveCommand(ctx, tx, run, command, refusal)
		return err
	})
	return ed, err
}
