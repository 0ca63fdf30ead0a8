package worker

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// An event this young may still be on its way to the center.
const eventInTransit = 2 * time.Second

// sweep finds the queue messages and the events that Redis or a dead process lost.
func (w *Worker) sweep(ctx context.Context) error {
	_, err := w.dispatcher.Redispatch(ctx)
	err = errors.Join(err, w.relay.RequeueLost(ctx, w.engine.Config.RepublishAfter))
	w.engine.EventAdded.Raise()
	return err
}

// reconcile is the sweep that an operator asks for. It waits for nothing to be overdue.
func (w *Worker) reconcile(ctx context.Context) (report wire.SweepReport, err error) {
	var failures [5]error
	report.LeasesRecovered, failures[0] = w.engine.RecoverLeases(ctx)
	report.TasksRedispatched, failures[1] = w.dispatcher.Redispatch(ctx)
	failures[2] = w.relay.RequeueLost(ctx, eventInTransit)
	report.EventsPublished, failures[3] = w.relay.Publish(ctx)
	report.TasksExpired, failures[4] = w.engine.Expire(ctx)
	return report, errors.Join(failures[:]...)
}
