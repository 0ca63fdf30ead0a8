package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Authorize asks the owner's hook, and returns its refusal or nil.
func (r *Runs) Authorize(ctx context.Context, request tasks.AuthorizeRequest) (*tasks.Refusal, error) {
	if r.Service.Authorize == nil {
		return nil, nil //nolint:nilnil // No refusal and no error is a yes.
	}
	_, err := supervise.Call(ctx, time.Second, telemetry.TaskLogger(r.Logger, request.Task), func() (tasks.None, error) {
		return tasks.None{}, r.Service.Authorize(ctx, request)
	})
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		reason := refusal.Reason
		if !slices.Contains([]tasks.Reason{tasks.ErrConflict, tasks.ErrInvalid, tasks.ErrNotFound}, reason) {
			reason = tasks.ErrForbidden
		}
		return &tasks.Refusal{Reason: reason, Code: cmp.Or(refusal.Code, string(reason)), Message: lifecycle.Truncate(refusal.Message)}, nil
	}
	return nil, err
}

// KeyTaken returns the refusal for a run whose unique key another task holds. It
// returns nil where that task has ended since.
func (r *Runs) KeyTaken(ctx context.Context, db postgres.RowQuerier, run *store.Run, by tasks.Actor) (*tasks.Refusal, error) {
	holderID, err := store.KeyHolder(ctx, db, run)
	if err != nil || holderID == "" {
		return nil, err
	}
	holder, err := r.Load(ctx, db, holderID)
	if err != nil {
		return nil, err
	}
	refusal := errs.Conflict("unique_key_taken", keyIsTaken)
	if by.CanSee(holder.Actor) {
		refusal.OtherTaskID = holder.ID
	}
	return refusal, nil
}

// RefuseUnstored answers a command whose task is not stored here. For a launch,
// task is what would have been stored, and the center shows it as FAILED.
func (r *Runs) RefuseUnstored(ctx context.Context, command wire.Command, task *tasks.Task, refusal *tasks.Refusal) error {
	answer := lifecycle.NewAnswer(command)
	answer.Refusal = refusal
	event := &wire.Event{TaskID: command.TaskID, At: time.Now().UTC(), Answers: []wire.Answer{answer}}
	if task != nil {
		failed := *task
		failed.Status, failed.FinishedAt, failed.Expired = tasks.StatusFailed, event.At, true
		failed.Error = &tasks.Failure{Code: refusal.Code, Message: refusal.Message}
		// With the lowest number, it ends the task only if the center has heard nothing else.
		event.Task, event.Seq = &failed, 1
	}
	defer r.EventAdded.Raise()
	return store.AddEvent(ctx, r.Control, r.Service.Name, event)
}
