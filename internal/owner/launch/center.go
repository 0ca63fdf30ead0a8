package launch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Nobody waits for an older launch. It may also be back because counting its rows
// killed a worker, and only the queue limits how often that happens.
const inlineWithin = 8 * time.Second

// ErrUnknownDefinition says that a launch is left for a worker of a newer build.
// The center repeats it until one answers.
var ErrUnknownDefinition = errors.New("this worker does not have the definition")

// FromCenter stores and answers a launch that the center sent, even one that it
// refuses. Cancel is nil, or a cancel of that task which is waiting behind the
// launch; cancelAnswered reports whether the caller is rid of it.
func (l *Launcher) FromCenter(ctx context.Context, command wire.Command, cancel *wire.Command) (launched Launched, cancelAnswered bool, err error) {
	run := l.newRun(command)
	known, err := store.Known(ctx, l.Control, run.ID)
	if err != nil {
		return launched, false, err
	}
	if known || time.Since(command.RequestedAt) > store.TombstoneLifetime {
		return launched, false, l.answerAgain(ctx, command, run)
	}

	r := request{mayRunInline: cancel == nil && time.Since(command.RequestedAt) <= inlineWithin}
	var cancelErr error
	if cancel != nil {
		if cancelErr = l.authorizeCancel(ctx, *cancel, run); cancelErr == nil {
			r.cancel = cancel
		}
	}
	cancelRefusal, _ := errors.AsType[*tasks.Refusal](cancelErr)
	switch {
	case l.Definitions[run.Definition] != nil:
		launched, err = l.launch(ctx, r, run)
		if errors.Is(err, errHookFailed) && cancel != nil && cancelRefusal == nil {
			// The user must be able to get rid of a launch whose hook keeps failing.
			err = l.refuseForBug(ctx, run, err)
		}
	case r.cancel != nil:
		// It will never run, so it needs no validation.
		launched, err = l.insert(ctx, r, run, false)
	case cancelRefusal != nil:
		return launched, true, cmp.Or(l.RefuseUnstored(ctx, *cancel, nil, cancelRefusal), ErrUnknownDefinition)
	default:
		return launched, false, cmp.Or(cancelErr, ErrUnknownDefinition)
	}

	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		if !storable(run.Actor.Tenant) || len(run.Actor.Tenant) > maxTenantBytes {
			return launched, false, l.RefuseUnstored(ctx, command, &run.Task, refusal)
		}
		run.Refused = refusal
		launched, err = l.insert(ctx, r, run, false)
	}
	if errors.Is(err, lifecycle.ErrNoChange) {
		// Another worker took the same launch, and answers it.
		return launched, false, nil
	}
	return launched, r.cancel != nil, err
}

// Check returns the refusal that a launch would meet in validation, and stores nothing.
func (l *Launcher) Check(ctx context.Context, command wire.Command) (*tasks.Refusal, error) {
	// A worker of a newer build may have the definition.
	if command.Launch == nil || l.Definitions[command.Launch.Definition] == nil {
		return nil, nil
	}
	err := l.validate(ctx, l.Control, l.newRun(command))
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		return refusal, nil
	}
	return nil, err
}

// authorizeCancel returns nil if the cancel may be applied.
func (l *Launcher) authorizeCancel(ctx context.Context, cancel wire.Command, run *store.Run) error {
	if !cancel.By.CanSee(run.Actor) {
		return errs.NoSuchTask()
	}
	refusal, err := l.Authorize(ctx, tasks.AuthorizeRequest{Command: cancel.Command, By: cancel.By, Task: run.Task})
	if refusal != nil {
		return refusal
	}
	return err
}

// answerAgain answers a launch whose task exists, or may have existed.
func (l *Launcher) answerAgain(ctx context.Context, command wire.Command, run *store.Run) error {
	_, err := l.UpdateByID(ctx, run.ID, func(ed *lifecycle.Edit) error {
		ed.Event.Answers = []wire.Answer{lifecycle.LaunchAnswer(ed.Run, false)}
		return nil
	})
	if errors.Is(err, store.ErrNotFound) {
		return l.RefuseUnstored(ctx, command, &run.Task, errs.NoSuchTask())
	}
	return err
}
