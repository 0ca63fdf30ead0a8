package dispatch

import (
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// A message this young may still be on its way into the queue or to its claim.
const inTransit = 2 * time.Second

// Redispatch returns to the backlog the tasks whose message is gone, or too old
// to be trusted.
func (d *Dispatcher) Redispatch(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*postgres.QueryTimeout)
	defer cancel()
	r := d.runs
	if err := d.queue.Register(ctx); err != nil {
		return 0, err
	}
	old, err := store.Queued(ctx, r.Control, r.Service.Name, "", r.Config.RedispatchAfter, store.PageSize)
	if err != nil {
		return 0, err
	}
	for _, message := range old {
		d.queue.drop(message)
	}
	withdrawn, err := store.Withdraw(ctx, r.Control, old, 0)
	defer r.BacklogChanged.Raise()
	for count := store.PageSize; count == store.PageSize && err == nil; withdrawn += count {
		count, err = d.withdrawLost(ctx)
	}
	return withdrawn, err
}

func (d *Dispatcher) withdrawLost(ctx context.Context) (int, error) {
	r := d.runs
	queued, err := store.Queued(ctx, r.Control, r.Service.Name, "", inTransit, store.PageSize)
	if err != nil {
		return 0, err
	}
	var lost []wire.Dispatch
	for _, message := range queued {
		pending, err := d.queue.pending(message)
		if err != nil {
			return 0, err
		}
		if !pending {
			lost = append(lost, message)
		}
	}
	return store.Withdraw(ctx, r.Control, lost, 0)
}
