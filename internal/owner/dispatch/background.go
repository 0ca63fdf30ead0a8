package dispatch

import (
	"context"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
)

const (
	// Events of an owner's own transactions, and of dead processes, are polled for.
	relayEvery = 400 * time.Millisecond
	// Under load, events pile up this long to share a stream entry.
	relayGather = 25 * time.Millisecond
	lastRelay   = 2 * time.Second
)

// WakeTopic is where a service's workers hear that its backlog has grown.
func WakeTopic(service string) string { return "wake:" + service }

// Start publishes the engine's events as they are committed, whatever becomes of
// ctx. Its stop function makes a last pass; what that misses stays in the outbox.
func (r Relay) Start(ctx context.Context, e *engine.Engine) (stop func()) {
	base := context.WithoutCancel(ctx)
	running, cancel := context.WithCancel(base)
	var done sync.WaitGroup
	done.Go(func() {
		loop.Loop{Name: "the relay", Logger: e.Logger, Every: relayEvery, Wake: e.EventAdded, Gather: relayGather}.
			Run(running, func(context.Context) error {
				// A pass that is cut short would publish its events twice.
				_, err := r.Publish(base)
				return err
			})
	})
	return func() {
		cancel()
		done.Wait()
		last, cancel := context.WithTimeout(base, lastRelay)
		defer cancel()
		if _, err := r.Publish(last); err != nil {
			e.Logger.WarnContext(last, "some events are left for a worker to publish", "error", err)
		}
	}
}
