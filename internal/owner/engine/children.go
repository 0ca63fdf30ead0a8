package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// childLauncher returns nil where the task may have no children. Waiting runs a
// process again from the top, which one that is AtMostOnce must never do.
func (a *attempt) childLauncher(tx *txn.Tx, step string) func(context.Context, tasks.Launch) (tasks.Task, error) {
	if a.def.Process == nil || a.def.AtMostOnce() {
		return nil
	}
	return func(ctx context.Context, launch tasks.Launch) (tasks.Task, error) {
		parent := a.Run()
		if failure := lifecycle.TooManyChildren(parent, tx.Children); failure != nil {
			return tasks.Task{}, failure
		}
		child, err := a.engine.Launcher.LaunchChild(ctx, tx.Conn(), parent, step, launch)
		if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
			// Unless the handler deals with it, the user should read why.
			return child, &tasks.Failure{Code: refusal.Code, Message: refusal.Message, Cause: refusal}
		}
		return child, err
	}
}

func (a *attempt) WaitForChildren(ctx context.Context, step string) (any, error) {
	if !a.steps.busy.TryLock() {
		return nil, errs.Misuse("misplaced_call", errors.New("WaitForChildren was called inside a step; call it after the step has returned"))
	}
	defer a.steps.busy.Unlock()
	switch {
	case a.steps.interrupted != nil:
		return nil, a.steps.interrupted
	case !a.steps.seen[step]:
		return nil, errs.Misuse("misplaced_call", fmt.Errorf("WaitForChildren names step %q, which has not run", step))
	}
	if err := a.awaitChildren(ctx, store.Digest(step)); err != nil {
		// A handler that ignores this would go on without its children's work.
		a.steps.interrupted = err
		return nil, err
	}
	children, err := store.Children(ctx, a.engine.Control, a.task.ID, store.Digest(step))
	if err == nil && slices.ContainsFunc(children, func(child tasks.Task) bool { return !child.Status.Ended() }) {
		// A user has just retried one.
		err = errs.AwaitingChildren{Step: store.Digest(step)}
	}
	a.steps.interrupted = errs.MarkOutage(err)
	return children, a.steps.interrupted
}

// awaitChildren returns nil once the children of a step have ended.
func (a *attempt) awaitChildren(ctx context.Context, stepDigest string) error {
	switch wait, stored, err := store.MustWait(ctx, a.engine.Control, a.task.ID, stepDigest); {
	case err != nil:
		return errs.MarkOutage(err)
	case stored < a.Run().Children:
		// A worker of an earlier version does not know that it must keep them.
		return &tasks.Failure{Code: "child_expired", Message: childExpired}
	case wait:
		return errs.AwaitingChildren{Step: stepDigest}
	}
	return nil
}

func (a *attempt) OpenChildResult(ctx context.Context, childID string) (io.ReadCloser, error) {
	child, err := a.engine.Get(ctx, childID, a.task.Actor)
	switch {
	case err != nil && !errs.IsRefusal(err):
		return nil, errs.MarkOutage(err)
	case child.ParentID != a.task.ID || child.ResultFile == nil:
		return nil, errs.Misuse("no_result_file", fmt.Errorf("task %s is not a child with a result file", childID))
	}
	return a.engine.files.Get(ctx, child.ResultFile.Key, 0, -1)
}
