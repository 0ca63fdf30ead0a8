package engine

import (
	"context"
	"errors"
	"log/slog"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const maxRestatedBatches = 5000

// Resync takes one step of a resync.
func (e *Engine) Resync(ctx context.Context, step wire.Resync) (reply wire.ResyncReply, err error) {
	for id, seq := range step.Known {
		err := e.updateByID(ctx, id, func(ed *edit) error {
			ed.Seq, ed.quiet = max(ed.Seq, seq+wire.ResyncGap), true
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
	if reply.Restated, err = store.IDsAfter(ctx, e.Control, e.Service.Name, step.RestateAfter, SweepBatch); err != nil {
		return reply, err
	}
	for _, id := range reply.Restated {
		if err := e.updateByID(ctx, id, func(ed *edit) error { return ed.restate(ctx) }); err != nil && !errors.Is(err, store.ErrNotFound) {
			return reply, err
		}
	}
	return reply, nil
}

func (e *Engine) updateByID(ctx context.Context, id string, change func(*edit) error) error {
	run, err := e.load(ctx, e.Control, id)
	if err == nil {
		_, err = e.updateNow(ctx, run, change)
	}
	return err
}

// restate makes an event that replaces all that the center has of the task, but
// for its log, which the owner does not keep.
func (ed *edit) restate(ctx context.Context) (err error) {
	db, event := ed.engine.Control, &ed.event
	if event.Errors, err = store.Rejected(ctx, db, ed.ID, 0, wire.MaxListedErrors); err != nil {
		return err
	}
	if event.Batches, err = store.LastBatches(ctx, db, ed.ID, maxRestatedBatches); err != nil {
		return err
	}
	if event.Answers, err = store.Answers(ctx, db, ed.ID); err != nil {
		return err
	}
	event.Answers = append(event.Answers, launchAnswer(ed.Run, false))
	ed.RowsSince, ed.ListedErrors, ed.Restated = ed.Seq+1, len(event.Errors), true
	ed.logState(slog.LevelInfo, restated)
	return nil
}
