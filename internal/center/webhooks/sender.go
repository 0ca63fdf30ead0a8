// Package webhooks calls the operators' URLs when tasks end. The projection records
// each delivery in Postgres, and any replica sends it.
package webhooks

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const (
	// Each webhook has slots of its own, so a slow receiver delays no other.
	slotsPerWebhook = 16
	// A failed call keeps its slot this long, so that a receiver that refuses at once
	// does not keep the database busy.
	restAfterFailure = time.Second
	pollEvery        = 500 * time.Millisecond
	minDelay         = 10 * time.Millisecond
	// A claim outlasts its call and the recording of it.
	recordTimeout = 5 * time.Second
	claimFor      = callTimeout + recordTimeout

	firstPause   = 2 * time.Second
	longestPause = time.Hour
	giveUpAfter  = 3 * 24 * time.Hour
)

// Retention is how long a delivery can be listed and retried.
const Retention = 14 * 24 * time.Hour

// Config is what a Sender needs.
type Config struct {
	Store *store.Store
	// View shows a task as the API does.
	View    func(*store.Task) rest.Task
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

// Sender is safe to run on every replica at once.
type Sender struct {
	Config

	client   *http.Client
	wake     loop.Signal
	attempts *prometheus.CounterVec

	mutex sync.Mutex
	// busy counts the slots in use, by webhook.
	busy map[string]int
}

// New returns a Sender that is not yet running.
func New(config Config) *Sender {
	s := &Sender{
		Config: config, client: newClient(), wake: loop.NewSignal(), busy: map[string]int{},
		attempts: promauto.With(config.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "taskcenter_webhook_attempts_total", Help: "Calls of webhooks, by the status that they left their delivery in: delivered, pending or failed.",
		}, []string{"outcome"}),
	}
	config.Metrics.MustRegister(collector{s})
	return s
}

// Wake sends what has just become due, without waiting for the timer.
func (s *Sender) Wake() { s.wake.Raise() }

// Run sends until ctx ends.
func (s *Sender) Run(ctx context.Context) {
	var calling sync.WaitGroup
	defer s.client.CloseIdleConnections()
	defer calling.Wait()
	loop.Loop{Name: "sending webhooks", Logger: s.Logger, Every: pollEvery, Wake: s.wake, MinDelay: minDelay}.Run(ctx, func(ctx context.Context) error {
		s.mutex.Lock()
		busy := maps.Clone(s.busy)
		s.mutex.Unlock()
		calls, err := s.Store.ClaimWebhookCalls(ctx, slotsPerWebhook, busy, claimFor)
		for _, call := range calls {
			s.countSlots(call.WebhookID, 1)
			calling.Go(func() {
				s.deliver(ctx, call)
				s.countSlots(call.WebhookID, -1)
				s.Wake()
			})
		}
		return err
	})
}

func (s *Sender) countSlots(webhookID string, change int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.busy[webhookID] += change; s.busy[webhookID] == 0 {
		delete(s.busy, webhookID)
	}
}

// deliver makes one attempt, and records it.
func (s *Sender) deliver(ctx context.Context, call store.WebhookCall) {
	attempt := s.attempt(ctx, call)
	status, pause := store.DeliveryPending, min(firstPause<<min(call.Attempts, 16), longestPause)
	switch {
	case attempt.Status >= http.StatusOK && attempt.Status < http.StatusMultipleChoices:
		status = store.DeliveryDelivered
	case ctx.Err() != nil:
		attempt.Error, pause = "the center was stopping", 0
	case call.Age >= giveUpAfter:
		status = store.DeliveryFailed
		s.Logger.ErrorContext(ctx, "a webhook's delivery has failed for three days, and is given up",
			"webhook_id", call.WebhookID, "delivery_id", call.DeliveryID, "task_id", call.Task.ID)
	}
	s.attempts.WithLabelValues(status).Inc()
	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if err := s.Store.RecordWebhookAttempt(recording, call.DeliveryID, attempt, status, pause); err != nil {
		s.Logger.WarnContext(ctx, "a webhook's call could not be recorded, and will be repeated", "delivery_id", call.DeliveryID, "error", err)
	}
	if status != store.DeliveryDelivered {
		loop.Sleep(ctx, restAfterFailure, nil)
	}
}
