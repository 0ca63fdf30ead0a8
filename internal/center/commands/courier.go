// Package commands publishes the center's stored commands until their owners
// answer them.
package commands

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	commandsPerClaim = 200
	firstDelay       = 2 * time.Second
	longestDelay     = 10 * time.Second
	lookEvery        = 500 * time.Millisecond
)

// Courier is safe to run on every replica at once.
type Courier struct {
	store *store.Store
	bus   *bus.Bus
	wake  loop.Signal
}

// New returns a Courier that is not yet running.
func New(store *store.Store, b *bus.Bus) *Courier {
	return &Courier{store: store, bus: b, wake: loop.NewSignal()}
}

// Wake has a command that was just stored published at once.
func (c *Courier) Wake() { c.wake.Raise() }

// Run publishes until ctx ends.
func (c *Courier) Run(ctx context.Context, logger *slog.Logger) {
	loop.Loop{Name: "publishing commands", Logger: logger, Every: lookEvery, Wake: c.wake}.Run(ctx, func(ctx context.Context) error {
		_, err := c.deliverDue(ctx)
		return err
	})
}

// Flush publishes those of a service's unanswered commands that are not in its
// stream, and counts them. No service means all.
func (c *Courier) Flush(ctx context.Context, service string) (int, error) {
	if err := c.store.MakeDue(ctx, service); err != nil {
		return 0, err
	}
	return c.deliverDue(ctx)
}

func (c *Courier) deliverDue(ctx context.Context) (published int, err error) {
	for {
		due, err := c.store.ClaimDue(ctx, commandsPerClaim, firstDelay, longestDelay)
		if err != nil || len(due) == 0 {
			return published, err
		}
		services, err := c.notInStream(ctx, due)
		if err != nil {
			return published, err
		}
		count, err := c.publish(ctx, services)
		published += count
		if err != nil || len(due) < commandsPerClaim {
			return published, err
		}
	}
}

// notInStream gives the service of each task that has a command to publish. One
// whose entry still waits is left out, so an owner that is down meets no flood.
func (c *Courier) notInStream(ctx context.Context, due []store.Due) (map[string]string, error) {
	entries := map[string][]string{}
	for _, command := range due {
		if command.EntryID != "" {
			entries[command.Service] = append(entries[command.Service], command.EntryID)
		}
	}
	waiting := map[string]map[string]bool{}
	for service, entryIDs := range entries {
		var err error
		if waiting[service], err = c.bus.Orders(service).Waiting(ctx, entryIDs); err != nil {
			return nil, err
		}
	}
	services := map[string]string{}
	for _, command := range due {
		if !waiting[command.Service][command.EntryID] {
			services[command.TaskID] = command.Service
		}
	}
	return services, nil
}

// publish sends one order for each task, in the order in which they were asked.
func (c *Courier) publish(ctx context.Context, services map[string]string) (int, error) {
	if len(services) == 0 {
		return 0, nil
	}
	commands, err := c.store.Unanswered(ctx, slices.Collect(maps.Keys(services)))
	if err != nil {
		return 0, err
	}
	var taskIDs []string
	byTask := map[string][]wire.Command{}
	for _, command := range commands {
		if byTask[command.TaskID] == nil {
			taskIDs = append(taskIDs, command.TaskID)
		}
		byTask[command.TaskID] = append(byTask[command.TaskID], command)
	}
	deliveries := make([]store.Delivery, 0, len(commands))
	for _, taskID := range taskIDs {
		entryID, err := c.bus.Orders(services[taskID]).Publish(ctx, wire.Order{Commands: byTask[taskID]})
		if err != nil {
			return len(deliveries), err
		}
		for _, command := range byTask[taskID] {
			deliveries = append(deliveries, store.Delivery{TaskID: taskID, CommandID: command.ID, EntryID: entryID})
		}
	}
	return len(deliveries), c.store.Delivered(ctx, deliveries)
}
