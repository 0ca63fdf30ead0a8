package outbox

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
)

const (
	// Events of an owner's own transactions, and of dead processes, are polled for.
	relayEvery = 400 * time.Millisecond
	// Under load, events pile up this long to share a stream entry.
	relayGather = 25 * time.Millisecond
	// In a flood they pile up longer, by this much for each event of the last pass. The
	// center then stores more in one transaction, and often only a task's last state.
	gatherPerEvent = 3 * time.Millisecond
	longestGather  = 150 * time.Millisecond
	lastRelay      = 2 * time.Second
)

// Start publishes events as they are committed, and goes on after ctx ends.
// Its stop function makes a last pass; what that misses stays in the outbox.
func (r Relay) Start(ctx context.Context, logger *slog.Logger, eventAdded loop.Signal) (stop func()) {
	base := context.WithoutCancel(ctx)
	running, cancel := context.WithCancel(base)
	var done sync.WaitGroup
	done.Go(func() {
		loop.Loop{Name: "the relay", Logger: logger, Every: relayEvery, Wake: eventAdded, MinDelay: relayGather}.
			Run(running, func(context.Context) error {
				// A pass that is cut short would publish its events twice.
				published, err := r.Publish(base)
				loop.Sleep(running, min(time.Duration(published)*gatherPerEvent, longestGather)-relayGather, nil)
				return err
			})
	})
	return func() {
		cancel()
		done.Wait()
		last, cancel := context.WithTimeout(base, lastRelay)
		defer cancel()
		if _, err := r.Publish(last); err != nil {
			logger.WarnContext(last, "some events are left for a worker to publish", "error", err)
		}
	}
}
