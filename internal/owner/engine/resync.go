package engine

import (
	"context"
	"errors"
	"log/slog"

	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const maxRestatedBatches = 5000

// Resync takes one step of a resync.
func (e *Engine) Resync(ctx context.Context, step wire.Resync) (reply wire.ResyncReply, err error) {
	for id, seq := range step.Known {
		_, err := e.UpdateByID(ctx, id, func(ed *lifecycle.Edit) error {
			ed.Seq, ed.Quiet = max(ed.Seq, seq+wire.ResyncGap), true
			return nil
		})
		if errors.Is(err, store.ErrNotFound) {
			reply.Unknown = append(reply.Unknown, id)
		} else if err != nil {
			return reply, err
		}
	}
	if len(step.Known) > 0 {
		return reply, nil
	}
	if reply.Restated = step.Restate; len(step.Restate) == 0 {
		if reply.Restated, err = store.IDsAfter(ctx, e.Control, e.Service.Name, step.RestateAfter, store.PageSize); err != nil {
			return reply, err
		}
	}
	for _, id := range reply.Restated {
		if _, err := e.UpdateByID(ctx, id, func(ed *lifecycle.Edit) error { return e.restate(ctx, ed) }); err != nil && !errors.Is(err, store.ErrNotFound) {
			return reply, err
		}
	}
	return reply, nil
}

// restate makes an event that replaces all that the center has of the task, but
// for its log, which the owner does not keep.
func (e *Engine) restate(ctx context.Context, ed *lifecycle.Edit) (err error) {
	db, event := e.Control, &ed.Event
	if event.Errors, err = store.Rejected(ctx, db, ed.ID, 0, wire.MaxListedErrors); err != nil {
		return err
	}
	if event.Batches, err = store.LastBatches(ctx, db, ed.ID, maxRestatedBatches); err != nil {
		return err
	}
	if event.Answers, err = store.Answers(ctx, db, ed.ID); err != nil {
		return err
	}
	event.Answers = append(event.Answers, lifecycle.LaunchAnswer(ed.Run, false))
	ed.RowsSince, ed.ListedErrors, ed.Restated = ed.Seq+1, len(event.Errors), true
	ed.LogState(slog.LevelInfo, restated)
	return nil
}
