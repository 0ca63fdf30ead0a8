// Package outbox relays events from table tasks.outbox to the Redis stream that
// the center reads. Workers run the relay, and so does the center where it shares
// their database. Any number of relays may run at once.
package outbox

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// One stream entry carries several events, up to these limits.
const (
	maxEntryEvents = 250
	maxEntryBytes  = 1 << 20
)

// entriesPerLookup is how many stream entries one call to Redis asks about.
const entriesPerLookup = 200

// Relay publishes one service's events.
type Relay struct {
	Pool    *pgxpool.Pool
	Bus     *bus.Bus
	Service string
}

// RelayFor publishes the unsent events of every service whose schema tasks is in
// the center's database, so that they get out while their owner is down.
func RelayFor(ctx context.Context, pool *pgxpool.Pool, b *bus.Bus) (published int, err error) {
	if exists, err := Exists(ctx, pool); err != nil || !exists {
		return 0, err
	}
	services, err := servicesWithUnsent(ctx, pool)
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
		count, full, err := r.publishEntry(ctx)
		if published += count; err != nil || !full {
			return published, err
		}
	}
}

// publishEntry sends one stream entry. Each has its own transaction and deadline,
// so that a failure keeps what was sent before it.
func (r Relay) publishEntry(ctx context.Context) (count int, full bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	var ids []int64
	var size int
	err = postgres.InShortTx(ctx, r.Pool, func(tx pgx.Tx) error {
		unsent, err := lockUnsent(ctx, tx, r.Service)
		if err != nil || len(unsent) == 0 {
			return err
		}
		events := make([]bus.Event, len(unsent))
		for i, event := range unsent {
			events[i] = bus.Event{Key: strconv.FormatInt(event.ID, 10), Payload: event.Payload}
			ids, size = append(ids, event.ID), size+len(event.Payload)
		}
		entryID, err := r.Bus.Events().Publish(ctx, r.Service, events)
		if err != nil {
			return err
		}
		return markPublished(ctx, tx, ids, entryID)
	})
	if err != nil {
		return 0, false, err
	}
	return len(ids), len(ids) == maxEntryEvents || size >= maxEntryBytes, nil
}

// RequeueLost marks as unsent the events that have gone unacknowledged for too long,
// unless their entry still waits in the stream: a center that is down gets each
// event once, however long it stays down.
func (r Relay) RequeueLost(ctx context.Context, age time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, 6*postgres.QueryTimeout)
	defer cancel()
	overdue, err := overdueEntries(ctx, r.Pool, r.Service, age)
	if err != nil {
		return err
	}
	var lost []string
	for entries := range slices.Chunk(overdue, entriesPerLookup) {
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
	return markUnsent(ctx, r.Pool, r.Service, lost)
}

// Acknowledge deletes the events with the given keys.
func (r Relay) Acknowledge(ctx context.Context, keys []string) error {
	ids := make([]int64, 0, len(keys))
	for _, key := range keys {
		if id, err := strconv.ParseInt(key, 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	return deleteEvents(ctx, r.Pool, r.Service, ids)
}
