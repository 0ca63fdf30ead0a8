package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// stepState is what an attempt knows of the handler that calls Step.
type stepState struct {
	// busy is held for the length of a step.
	busy    sync.Mutex
	allowed bool
	// checkRejected is set while steps may reject rows. It fails past max_errors.
	checkRejected func() error
	seen          map[string]bool
	committed     bool
	// interrupted is the interruption that a step returned to the handler.
	interrupted error
}

// WithSteps does not let a handler succeed if it swallows an interruption, since
// it has then skipped a step.
func (a *attempt) WithSteps(handler, checkRejected func() error) error {
	a.steps.allowed, a.steps.checkRejected = true, checkRejected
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
		return nil, errs.Misuse("misplaced_call", fmt.Errorf("step %q began inside or beside another; steps run one after the other", name))
	}
	defer steps.busy.Unlock()
	switch {
	case !steps.allowed:
		return a.host.Step(ctx, name, do)
	case steps.interrupted != nil:
		return nil, steps.interrupted
	case steps.seen[name]:
		return nil, errs.Misuse("step_repeated", fmt.Errorf("step %q ran twice; give each step a name of its own", name))
	}
	stored := a.Checkpoint().Steps[name]
	for !stored.Done {
		if err := a.stepOnce(ctx, name, stored.Value, do); err != nil {
			if _, interrupted := errors.AsType[errs.Interruption](err); interrupted || a.stopping.Err() != nil && errs.IsContext(err) {
				steps.interrupted = err
			}
			return nil, err
		}
		stored = a.Checkpoint().Steps[name]
	}
	if steps.seen == nil {
		steps.seen = map[string]bool{}
	}
	steps.seen[name] = true
	return stored.Value, nil
}

func (a *attempt) stepOnce(ctx context.Context, name string, stored json.RawMessage, do seam.StepFunc) error {
	if check := a.steps.checkRejected; check != nil {
		if err := check(); err != nil {
			return err
		}
	}
	// An attempt does some work before it yields, or tasks could pass a slot around for ever.
	if err := a.Yield(); err != nil && a.steps.committed {
		return err
	}
	err := a.Transact(ctx, func(ctx context.Context, tx *txn.Tx) (txn.Advance, error) {
		tx.ChildLauncher = a.childLauncher(tx, name)
		var next store.Step
		err := tx.Call(func() (err error) {
			next.Value, next.Done, err = do(ctx, tx.Public, stored)
			return err
		})
		if err == nil {
			err = txn.CheckValueSize("the value of step "+name, next.Value)
		}
		return txn.Advance{Steps: map[string]store.Step{name: next}}, err
	})
	a.steps.committed = a.steps.committed || err == nil
	return err
}
