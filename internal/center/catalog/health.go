package catalog

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// A service is degraded when an event or a command has waited this long.
const overdue = time.Minute

// The conditions of a service.
const (
	StatusOK       = "ok"
	StatusDegraded = "degraded"
	StatusDown     = "down"
)

// Health is the state of the whole installation.
type Health struct {
	// Redis is false where it does not answer; workers and lags are then unknown.
	Redis          bool
	EventStreamLag int64
	// Services are ordered by name.
	Services []ServiceHealth
}

// ServiceHealth joins what a service's workers report with what the center knows.
type ServiceHealth struct {
	store.Workload

	Name    string
	Workers []wire.Heartbeat
	// Owner is nil while no worker reaches the service's database.
	Owner     *wire.Health
	StreamLag int64
	// Outdated counts the tasks that lost an event and have yet to be sent again.
	Outdated int64
	// Shared counts the tasks that are shared with a role.
	Shared int64
}

// Status sums up the service's condition.
func (h ServiceHealth) Status() string {
	switch {
	case h.Owner == nil:
		return StatusDown
	case h.Owner.Stranded > 0 || h.Owner.Stalled > 0 || h.Owner.FailingCleanups > 0 || h.DeadLetters > 0 || h.Outdated > 0,
		slices.ContainsFunc(h.Workers, func(worker wire.Heartbeat) bool { return len(worker.Problems) > 0 }),
		max(h.Owner.OldestEventSeconds, h.OldestUnansweredSeconds) > overdue.Seconds():
		return StatusDegraded
	}
	return StatusOK
}

// Health reports on every service. It needs Postgres, and does without Redis.
func (c *Catalog) Health(ctx context.Context) (Health, error) {
	snapshot := c.Fresh(ctx)
	workloads, err := c.store.Workloads(ctx)
	if err != nil {
		return Health{}, err
	}
	outdated, err := c.store.CountOutdated(ctx)
	if err != nil {
		return Health{}, err
	}
	shared, err := c.store.CountShared(ctx)
	if err != nil {
		return Health{}, err
	}
	health := Health{Redis: snapshot.Redis}
	lag := func(count func(context.Context) (int64, error)) (entries int64) {
		if health.Redis {
			var err error
			entries, err = count(ctx)
			health.Redis = err == nil
		}
		return entries
	}
	health.EventStreamLag = lag(c.bus.Events().Lag)
	names := slices.AppendSeq(slices.Collect(maps.Keys(workloads)), maps.Keys(snapshot.Services))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		service := ServiceHealth{
			Name: name, Workload: workloads[name], Workers: snapshot.Services[name].Workers, StreamLag: lag(c.bus.Control(name).Lag),
			Outdated: outdated[name], Shared: shared[name],
		}
		// All of a service's workers read the same tables.
		for _, worker := range service.Workers {
			if worker.Health != nil {
				service.Owner = worker.Health
			}
		}
		health.Services = append(health.Services, service)
	}
	return health, nil
}
