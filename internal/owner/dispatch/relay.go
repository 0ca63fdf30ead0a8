// Package dispatch connects an owner's tables to Redis: it relays the outbox,
// dispatches the backlog, takes the center's orders and sweeps up what was lost.
// Each of its passes is safe to run twice at once.
package dispatch

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
)

const (
	relayBatch = 250
	// Large events are spread over several stream entries.
	maxEntryBytes = 1 << 20
)

// Relay publishes one service's events.
type Relay struct {
	Pool    *pgxpool.Pool
	Bus     *bus.Bus
	Service string
}

// RelayFor publishes the unsent events of every service whose schema tasks is in
// the center's database, so that they get out while their owner is down.
func RelayFor(ctx context.Context, pool *pgxpool.Pool, b *bus.Bus) (published int, err error) {
	if exists, err := store.Exists(ctx, pool); err != nil || !exists {
		return 0, err
	}
	services, err := store.ServicesWithUnsent(ctx, pool)
	for _, service := range services {
		count, err := Relay{pool, b, service}.Publish(ctx)
		if published += count; err != nil {
			return published, err
		}
	}
	return published, err
}

// Publish sends all unsent events, oldest first, and returns how many.
func (r Relay) Publish(ctx context.Context) (published int, err error) {
	for {
		count, err := r.publishBatch(ctx)
		if published += count; err != nil || count < relayBatch {
			return published, err
		}
	}
}

func (r Relay) publishBatch(ctx context.Context) (count int, err error) {
	ctx, cancel := context.WithTimeout(ctx, engine.ControlTimeout)
	defer cancel()
	err = store.InShortTx(ctx, r.Pool, func(tx pgx.Tx) error {
		unsent, err := store.LockUnsent(ctx, tx, r.Service, relayBatch)
		count = len(unsent)
		for len(unsent) > 0 && err == nil {
			unsent, err = r.publishEntry(ctx, tx, unsent)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return count, nil
}

// publishEntry returns the events that did not fit.
func (r Relay) publishEntry(ctx context.Context, tx pgx.Tx, unsent []store.OutboxEvent) ([]store.OutboxEvent, error) {
	var events []bus.Event
	var ids []int64
	for size := 0; len(unsent) > 0 && size < maxEntryBytes; unsent = unsent[1:] {
		event := unsent[0]
		events, ids = append(events, bus.Event{Key: strconv.FormatInt(event.ID, 10), Payload: event.Payload}), append(ids, event.ID)
		size += len(event.Payload)
	}
	entryID, err := r.Bus.Events().Publish(ctx, r.Service, events)
	if err != nil {
		return nil, err
	}
	return unsent, store.MarkPublished(ctx, tx, ids, entryID)
}

// Recall marks as unsent the events that have gone unacknowledged for too long,
// unless their entry still waits in the stream: a center that is down gets each
// event once, however long it stays down.
func (r Relay) Recall(ctx context.Context, age time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, 6*engine.ControlTimeout)
	defer cancel()
	overdue, err := store.OverdueEntries(ctx, r.Pool, r.Service, age)
	if err != nil {
		return err
	}
	var lost []string
	for entries := range slices.Chunk(overdue, engine.SweepBatch) {
		waiting, err := r.Bus.Events().Waiting(ctx, entries)
		if err != nil {
			return err
		}
		for _, id := range entries {
			if !waiting[id] {
				lost = append(lost, id)
			}
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return store.MarkUnsent(ctx, r.Pool, r.Service, lost)
}

// Acknowledge deletes the events with the given keys.
func (r Relay) Acknowledge(ctx context.Context, keys []string) error {
	ids := make([]int64, 0, len(keys))
	for _, key := range keys {
		if id, err := strconv.ParseInt(key, 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	return store.Acknowledge(ctx, r.Pool, r.Service, ids)
}
