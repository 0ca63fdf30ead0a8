// Package ingest reads the owners' events from Redis and stores (projects) them in
// the center's tables.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	entriesPerPass = 128
	// Events pile up for this long, so that a busy stream costs few transactions.
	batchDelay = 10 * time.Millisecond
	// A pass that has begun gets this long, also during a shutdown, so that its
	// entries need not wait to be reclaimed.
	passTimeout = 30 * time.Second
	stopGrace   = 2 * time.Second
)

// Config is what a Projector needs.
type Config struct {
	Store *store.Store
	Bus   *bus.Bus
	// Announce tells watchers of stored changes.
	Announce func(context.Context, ...store.Change)
	// Retries is how many more times a bad event is tried, after a delay that
	// starts at RetryDelay and doubles.
	Retries    int
	RetryDelay time.Duration
	Logger     *slog.Logger
	Metrics    prometheus.Registerer
}

// Projector is one replica's consumer of the event stream.
type Projector struct {
	Config

	events *prometheus.CounterVec
	delay  prometheus.Histogram
}

// New returns a Projector that is not yet running.
func New(config Config) *Projector {
	metrics := promauto.With(config.Metrics)
	return &Projector{
		Config: config,
		events: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "taskcenter_events_total", Help: "Events by what became of them: projected, failed or dead.",
		}, []string{"outcome"}),
		delay: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "taskcenter_projection_delay_seconds", Help: "Time from an owner's change to its projection.",
			Buckets: prometheus.ExponentialBuckets(0.01, 3, 10),
		}),
	}
}

// Run projects the stream until ctx ends.
func (p *Projector) Run(ctx context.Context) {
	reader := p.Bus.Events().Reader()
	// During an outage the same entries are retried, and no more are read.
	var held []bus.EventEntry
	loop.Loop{Name: "the projector", Logger: p.Logger, MinDelay: batchDelay}.Run(ctx, func(ctx context.Context) (err error) {
		if len(held) == 0 {
			if held, err = reader.Read(ctx, entriesPerPass); err != nil || len(held) == 0 {
				return err
			}
		}
		pass, cancel := context.WithTimeout(context.WithoutCancel(ctx), passTimeout)
		defer cancel()
		defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
		if err = p.consume(pass, held); err == nil {
			held = nil
		}
		return err
	})
}

// consume stores the events, announces them, acknowledges them and removes their
// entries, in that order. After a crash at any step, the entries are delivered
// again and every step is repeated.
func (p *Projector) consume(ctx context.Context, entries []bus.EventEntry) error {
	var events []*incoming
	acks := map[string][]string{}
	entryIDs := make([]string, len(entries))
	for i, entry := range entries {
		entryIDs[i] = entry.ID
		for _, event := range entry.Events {
			events = append(events, decode(entry.Service, event))
			acks[entry.Service] = append(acks[entry.Service], event.Key)
		}
	}
	if err := p.project(ctx, events); err != nil {
		return err
	}
	for _, event := range events {
		if event.fault == nil {
			continue
		}
		if err := p.Store.SaveFailed(ctx, event.service, event.raw.Key, event.raw.Payload, event.fault, p.RetryDelay); err != nil {
			return err
		}
		p.Logger.WarnContext(ctx, "an event could not be projected, and will be tried again",
			"service", event.service, "key", event.raw.Key, "error", event.fault)
	}
	delete(acks, "")
	for service, keys := range acks {
		if err := p.Bus.Control(service).Acknowledge(ctx, keys); err != nil {
			return err
		}
	}
	return p.Bus.Events().Done(ctx, entryIDs...)
}

// project stores the events that it can, and sets the fault of the others. It
// returns an error only for an outage.
func (p *Projector) project(ctx context.Context, events []*incoming) error {
	began := time.Now()
	changes, err := p.store(ctx, events)
	if err != nil {
		return err
	}
	p.Announce(ctx, changes...)
	projected, failed := p.events.WithLabelValues("projected"), p.events.WithLabelValues("failed")
	for _, event := range events {
		if event.fault != nil {
			failed.Inc()
			continue
		}
		projected.Inc()
		p.delay.Observe(max(time.Since(event.At).Seconds(), 0))
		event.trace(ctx, began)
	}
	return nil
}

// store bisects a batch that Postgres refuses, to find the bad events.
func (p *Projector) store(ctx context.Context, events []*incoming) ([]store.Change, error) {
	valid := make([]*wire.Event, 0, len(events))
	for _, event := range events {
		if event.fault == nil {
			valid = append(valid, &event.Event)
		}
	}
	changes, err := p.Store.Project(ctx, valid)
	switch {
	case !store.IsBadData(err):
		return changes, err
	case len(events) == 1:
		events[0].fault = err
		return nil, nil
	}
	half := len(events) / 2
	first, firstErr := p.store(ctx, events[:half])
	second, secondErr := p.store(ctx, events[half:])
	return append(first, second...), errors.Join(firstErr, secondErr)
}
