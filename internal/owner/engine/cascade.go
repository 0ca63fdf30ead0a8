package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// cascadePage is how many children a command reaches before its progress is stored.
const cascadePage = 50

// AdvanceParents passes the commands that parents have obeyed on to their children,
// and queues the parents whose children have ended.
func (e *Engine) AdvanceParents(ctx context.Context) error {
	err := e.runCascades(ctx)
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	woken, wakeErr := store.WakeParents(ctx, e.Control, e.Service.Name)
	if woken > 0 {
		e.BacklogChanged.Raise()
	}
	return errors.Join(err, wakeErr)
}

func (e *Engine) runCascades(ctx context.Context) error {
	looking, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	more, err := store.HasCascades(looking, e.Control, e.Service.Name)
	for more && err == nil {
		more, err = e.runCascadePage(ctx)
	}
	return err
}

// runCascadePage reports whether it found work. Its transaction only keeps other
// workers off the cascade: each child is saved by itself, and may be reached twice.
func (e *Engine) runCascadePage(ctx context.Context) (found bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*postgres.QueryTimeout)
	defer cancel()
	err = postgres.InShortTx(ctx, e.Control, func(tx pgx.Tx) error {
		cascade, err := store.LockCascade(ctx, tx, e.Service.Name)
		if found = cascade != nil; !found {
			return err
		}
		children, err := cascade.NextChildren(ctx, tx, cascadePage)
		if err != nil {
			return err
		}
		command, err := e.parentsCommand(ctx, cascade)
		if err != nil {
			return err
		}
		for i, id := range children {
			// On a slow database a page is cut short, so that its progress is still stored.
			if deadline, _ := ctx.Deadline(); i > 0 && time.Until(deadline) < postgres.QueryTimeout {
				children = children[:i]
				break
			}
			command.TaskID = id
			if err := e.followParent(ctx, tx, command); err != nil {
				return err
			}
		}
		return cascade.Reached(ctx, tx, children)
	})
	return found, err
}

// parentsCommand returns the command that a cascade carries, in the name of whoever
// sent it to the parent or, where that could not obey it, to an ancestor.
func (e *Engine) parentsCommand(ctx context.Context, cascade *store.Cascade) (wire.Command, error) {
	command := launch.NewCommand(cascade.Command, "", tasks.Actor{})
	for id := cascade.ParentID; id != ""; {
		parent, err := e.Load(ctx, e.Control, id)
		if errors.Is(err, store.ErrNotFound) {
			break
		}
		if err != nil {
			return command, err
		}
		answers, err := store.Answers(ctx, e.Control, id)
		if err != nil {
			return command, err
		}
		for _, answer := range slices.Backward(answers) {
			if answer.Command == cascade.Command && answer.Refusal == nil {
				command.By = tasks.Actor{ID: answer.ByID, Name: answer.ByName}
				return command, nil
			}
		}
		id, command.By = parent.ParentID, parent.Actor
	}
	return command, nil
}

// followParent applies a command to one child. Authorize has allowed it for the parent.
func (e *Engine) followParent(ctx context.Context, tx pgx.Tx, command wire.Command) error {
	child, err := e.Load(ctx, e.Control, command.TaskID)
	if err != nil {
		return err
	}
	if command.Command == tasks.CommandRetry && child.Kind == tasks.KindImport {
		_, err = e.applyCommand(ctx, child, command, nil)
	} else {
		_, err = e.Update(ctx, e.Control, child, func(ed *lifecycle.Edit) error { return ed.FollowParent(command) })
		e.watchNow.Raise()
	}
	// A child that cannot obey stays as it is, and its parent will see that.
	if err != nil && !errors.Is(err, lifecycle.ErrNoChange) && !errors.Is(err, store.ErrKeyTaken) && !errs.IsRefusal(err) {
		return err
	}
	// The children of a child that cannot be PAUSED have to stop all the same.
	if child.Children > 0 && (command.Command == tasks.CommandPause || command.Command == tasks.CommandResume) {
		return store.AddCascade(ctx, tx, child, command.Command)
	}
	return nil
}
