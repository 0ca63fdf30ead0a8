package ingest

import (
	"context"
	"encoding/json"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
)

const (
	retriesPerPass = 100
	longestDelay   = 30 * time.Second
)

// RunRetries tries failed events again until ctx ends. They wait in Postgres, so
// a bad event holds up no other, and its count of attempts survives a crash.
func (p *Projector) RunRetries(ctx context.Context) {
	loop.Loop{Name: "retrying failed events", Logger: p.Logger, Every: min(p.RetryDelay, time.Second)}.Run(ctx, p.retryDue)
}

func (p *Projector) retryDue(ctx context.Context) error {
	due, err := p.Store.ClaimFailed(ctx, retriesPerPass, longestDelay)
	if err != nil {
		return err
	}
	for _, failed := range due {
		var delay time.Duration
		if failed.Attempts < p.Retries {
			delay = min(p.RetryDelay<<min(failed.Attempts, 16), longestDelay)
		}
		fault, err := p.retry(ctx, failed, delay)
		if err != nil {
			return err
		}
		if fault != nil && delay == 0 {
			p.events.WithLabelValues("dead").Inc()
			p.Logger.ErrorContext(ctx, "an event is now a dead letter", "id", failed.ID, "service", failed.Service, "error", fault)
		}
	}
	return nil
}

// Replay projects a dead letter. Where it fails again, it stays, and fault says why.
func (p *Projector) Replay(ctx context.Context, letter store.FailedEvent) (fault, err error) {
	return p.retry(ctx, letter, 0)
}

// Discard deletes a dead letter and marks its task as outdated, so that its service
// is asked for it again. One that names no task may have been the last event of
// any of the service's unfinished tasks, so it marks them all.
func (p *Projector) Discard(ctx context.Context, letter store.FailedEvent) error {
	var event struct {
		TaskID string `json:"task_id"`
	}
	if json.Unmarshal(letter.Payload, &event) != nil || !store.IsID(event.TaskID) {
		event.TaskID = ""
	}
	return p.Store.DiscardFailed(ctx, letter.ID, event.TaskID)
}

func (p *Projector) retry(ctx context.Context, failed store.FailedEvent, nextDelay time.Duration) (fault, err error) {
	event := decode(failed.Service, bus.Event{Key: failed.Key, Payload: failed.Payload})
	if err := p.project(ctx, []*incoming{event}); err != nil {
		return nil, err
	}
	if event.fault != nil {
		return event.fault, p.Store.FailAgain(ctx, failed.ID, event.fault, nextDelay)
	}
	return nil, p.Store.DeleteFailed(ctx, failed.ID)
}
