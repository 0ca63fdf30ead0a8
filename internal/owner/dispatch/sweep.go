package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// A message this young may still be on its way into the queue or to its claim.
const inTransit = 2 * time.Second

// Sweeper finds the work and the events that Redis or a dead process lost.
type Sweeper struct {
	Engine *engine.Engine
	Queue  *Queue
	Relay  Relay
}

// Routine is the sweep that each worker makes every few seconds.
func (s Sweeper) Routine(ctx context.Context) error {
	_, err := s.redispatch(ctx)
	err = errors.Join(err, s.Relay.Recall(ctx, s.Engine.Config.RepublishAfter))
	s.Engine.EventAdded.Raise()
	return err
}

// Now is the sweep that an operator asks for. It waits for nothing to be overdue.
func (s Sweeper) Now(ctx context.Context) (report wire.SweepReport, err error) {
	var errs [5]error
	report.LeasesRecovered, errs[0] = s.Engine.RecoverLeases(ctx)
	report.TasksRedispatched, errs[1] = s.redispatch(ctx)
	errs[2] = s.Relay.Recall(ctx, inTransit)
	report.EventsPublished, errs[3] = s.Relay.Publish(ctx)
	report.TasksExpired, errs[4] = s.Engine.Expire(ctx)
	return report, errors.Join(errs[:]...)
}

// redispatch returns to the backlog the tasks whose message is gone, or too old
// to be trusted.
func (s Sweeper) redispatch(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*engine.ControlTimeout)
	defer cancel()
	e := s.Engine
	if err := s.Queue.Register(ctx); err != nil {
		return 0, err
	}
	old, err := store.Queued(ctx, e.Control, e.Service.Name, "", e.Config.RedispatchAfter, engine.SweepBatch)
	if err != nil {
		return 0, err
	}
	for _, message := range old {
		s.Queue.drop(message)
	}
	withdrawn, err := store.Withdraw(ctx, e.Control, old, 0)
	defer e.BacklogChanged.Raise()
	for count := engine.SweepBatch; count == engine.SweepBatch && err == nil; withdrawn += count {
		count, err = s.withdrawLost(ctx)
	}
	return withdrawn, err
}

func (s Sweeper) withdrawLost(ctx context.Context) (int, error) {
	e := s.Engine
	queued, err := store.Queued(ctx, e.Control, e.Service.Name, "", inTransit, engine.SweepBatch)
	if err != nil {
		return 0, err
	}
	var lost []wire.Dispatch
	for _, message := range queued {
		pending, err := s.Queue.pending(message)
		if err != nil {
			return 0, err
		}
		if !pending {
			lost = append(lost, message)
		}
	}
	return store.Withdraw(ctx, e.Control, lost, 0)
}
