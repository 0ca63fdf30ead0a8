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

// Publisher is safe to run on every replica at once.
type Publisher struct {
	store *store.Store
	bus   *bus.Bus
	wake  loop.Signal
}

// NewPublisher returns a Publisher that is not yet running.
func NewPublisher(store *store.Store, b *bus.Bus) *Publisher {
	return &Publisher{store: store, bus: b, wake: loop.NewSignal()}
}

// Wake publishes a command that was just stored, without waiting for the timer.
func (p *Publisher) Wake() { p.wake.Raise() }

// Run publishes until ctx ends.
func (p *Publisher) Run(ctx context.Context, logger *slog.Logger) {
	loop.Loop{Name: "publishing commands", Logger: logger, Every: lookEvery, Wake: p.wake}.Run(ctx, func(ctx context.Context) error {
		_, err := p.deliverDue(ctx)
		return err
	})
}

// Flush publishes those of a service's unanswered commands that are not in its
// stream, and counts them. No service means all.
func (p *Publisher) Flush(ctx context.Context, service string) (int, error) {
	if err := p.store.MakeDue(ctx, service); err != nil {
		return 0, err
	}
	return p.deliverDue(ctx)
}

func (p *Publisher) deliverDue(ctx context.Context) (published int, err error) {
	for {
		due, err := p.store.ClaimDue(ctx, commandsPerClaim, firstDelay, longestDelay)
		if err != nil || len(due) == 0 {
			return published, err
		}
		services, err := p.notInStream(ctx, due)
		if err != nil {
			return published, err
		}
		count, err := p.publish(ctx, services)
		published += count
		if err != nil || len(due) < commandsPerClaim {
			return published, err
		}
	}
}

// notInStream maps each task that has a command to publish to its service. It skips
// commands that are still in the stream, so duplicates do not pile up while an
// owner is down.
func (p *Publisher) notInStream(ctx context.Context, due []store.Due) (map[string]string, error) {
	entries := map[string][]string{}
	for _, command := range due {
		if command.EntryID != "" {
			entries[command.Service] = append(entries[command.Service], command.EntryID)
		}
	}
	waiting := map[string]map[string]bool{}
	for service, entryIDs := range entries {
		var err error
		if waiting[service], err = p.bus.Control(service).Waiting(ctx, entryIDs); err != nil {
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

// publish sends one message for each task, with its unanswered commands in order.
func (p *Publisher) publish(ctx context.Context, services map[string]string) (int, error) {
	if len(services) == 0 {
		return 0, nil
	}
	commands, err := p.store.Unanswered(ctx, slices.Collect(maps.Keys(services)))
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
		entryID, err := p.bus.Control(services[taskID]).Publish(ctx, wire.ControlMessage{Commands: byTask[taskID]})
		if err != nil {
			return len(deliveries), err
		}
		for _, command := range byTask[taskID] {
			deliveries = append(deliveries, store.Delivery{TaskID: taskID, CommandID: command.ID, EntryID: entryID})
		}
	}
	return len(deliveries), p.store.RecordDeliveries(ctx, deliveries)
}
