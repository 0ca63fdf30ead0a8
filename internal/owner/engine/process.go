package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"sync"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// maxValueBytes bounds a result, a step's value and a cursor.
const maxValueBytes = 64 << 10

// stepState is what an attempt knows of the handler that calls Step.
type stepState struct {
	// busy is held for the length of a step.
	busy          sync.Mutex
	allowed       bool
	mayRejectRows bool
	seen          map[string]bool
	committed     bool
	// interrupted is the interruption that a step returned to the handler.
	interrupted error
}

func (a *attempt) runProcess(ctx context.Context) (result outcome, err error) {
	var value any
	err = a.withSteps(func() (err error) {
		value, err = a.handlers.Run(ctx)
		return err
	})
	if err != nil {
		return result, err
	}
	if value != nil {
		if result.result, err = json.Marshal(value); err != nil {
			return result, fault("not_json", err)
		}
		if err := checkValueSize("the result", result.result); err != nil {
			return result, err
		}
	}
	if draft := a.lastRun().Draft; draft != nil {
		result.file, err = a.engine.putResult(ctx, a.task, draft.Name, func(w io.Writer) error { return a.engine.copyFile(ctx, w, draft.Key) })
	}
	return result, err
}

// withSteps calls a handler that may use Step. One that swallows an
// interruption has skipped a step, so it does not get to succeed.
func (a *attempt) withSteps(handler func() error) error {
	a.steps.allowed = true
	err := handler()
	a.steps.allowed = false
	if a.steps.interrupted != nil {
		return a.steps.interrupted
	}
	return err
}

func (a *attempt) Step(ctx context.Context, name string, do seam.StepFunc) (json.RawMessage, error) {
	steps := &a.steps
	if !steps.busy.TryLock() {
		return nil, fault("misplaced_call", fmt.Errorf("step %q began inside or beside another; steps run one after the other", name))
	}
	defer steps.busy.Unlock()
	switch {
	case !steps.allowed:
		return a.host.Step(ctx, name, do)
	case steps.interrupted != nil:
		return nil, steps.interrupted
	case steps.seen[name]:
		return nil, fault("step_repeated", fmt.Errorf("step %q ran twice; give each step a name of its own", name))
	}
	stored := a.lastCheckpoint().Steps[name]
	for !stored.Done {
		if err := a.stepOnce(ctx, name, stored.Value, do); err != nil {
			if _, interrupted := errors.AsType[interruption](err); interrupted || a.soon.Err() != nil && isContextError(err) {
				steps.interrupted = err
			}
			return nil, err
		}
		stored = a.lastCheckpoint().Steps[name]
	}
	if steps.seen == nil {
		steps.seen = map[string]bool{}
	}
	steps.seen[name] = true
	return stored.Value, nil
}

func (a *attempt) stepOnce(ctx context.Context, name string, stored json.RawMessage, do seam.StepFunc) error {
	if a.steps.mayRejectRows {
		// The step before may have passed max_errors.
		if _, err := a.errorAllowance(); err != nil {
			return err
		}
	}
	if a.steps.committed {
		if err := a.mayGoOn(); err != nil {
			return err
		}
	}
	err := a.transact(ctx, func(ctx context.Context, tx *transaction) (advance, error) {
		var next storedStep
		err := tx.call(func() (err error) {
			next.Value, next.Done, err = do(ctx, tx.public, stored)
			return err
		})
		if err == nil {
			err = checkValueSize("the value of step "+name, next.Value)
		}
		return advance{move: func(c *checkpoint, _ *edit) {
			if c.Steps == nil {
				c.Steps = map[string]storedStep{}
			}
			c.Steps[name] = next
		}}, err
	})
	a.steps.committed = a.steps.committed || err == nil
	return err
}

// mayGoOn is asked at a checkpoint, when this holding has moved the task on.
func (a *attempt) mayGoOn() error {
	if a.whole != nil || a.def.atMostOnce() {
		return nil
	}
	return a.giveWay()
}

func checkValueSize(what string, value json.RawMessage) error {
	if len(value) > maxValueBytes {
		return fault("value_too_large", fmt.Errorf("%s takes %d bytes of JSON, and the limit is %d", what, len(value), maxValueBytes))
	}
	return nil
}

func (a *attempt) ForbidCancel(ctx context.Context) error {
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.saveNow(ctx, func(ed *edit) error {
		if ed.PendingCommand == tasks.CommandCancel {
			return errCancelled
		}
		ed.NoCancel = true
		return nil
	})
}

func (a *attempt) WriteResultFile(ctx context.Context, name string, write func(io.Writer) error) error {
	if a.def.Process == nil {
		return a.host.WriteResultFile(ctx, name, write)
	}
	draft := &tasks.FileInfo{Key: workKey(a.task, a.claim.Epoch, uuid.NewString()), Name: path.Base(name)}
	if _, err := a.engine.put(ctx, draft.Key, write); err != nil {
		return err
	}
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.saveNow(ctx, func(ed *edit) error {
		ed.Draft = draft
		return nil
	})
}
