package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// incoming is an event on its way to the tables.
type incoming struct {
	wire.Event

	service string
	raw     bus.Event
	// fault says why it cannot be projected.
	fault error
}

func decode(service string, raw bus.Event) *incoming {
	event := &incoming{service: service, raw: raw}
	if event.fault = wire.Decode(raw.Payload, &event.Event); event.fault == nil {
		event.fault = event.check()
	}
	return event
}

func (e *incoming) check() error {
	if !store.IsID(e.TaskID) {
		return fmt.Errorf("the task id %.64q is not a UUID", e.TaskID)
	}
	for _, answer := range e.Answers {
		if !store.IsID(answer.CommandID) {
			return fmt.Errorf("the command id %.64q is not a UUID", answer.CommandID)
		}
	}
	switch {
	case e.Task == nil:
		return nil
	case e.Task.ID != e.TaskID:
		return errors.New("the event and its task have different ids")
	case e.Task.Service != e.service:
		return fmt.Errorf("the task belongs to service %.64q, not to the sender", e.Task.Service)
	case e.Seq < 1:
		return fmt.Errorf("the event's number is %d; they start at 1", e.Seq)
	case !slices.Contains(store.Statuses, e.Task.Status):
		return fmt.Errorf("the status %.64q is unknown", e.Task.Status)
	}
	return nil
}

// trace adds the projection to the trace of the change. Events are stored
// together, so the span is made afterwards.
func (e *incoming) trace(ctx context.Context, began time.Time) {
	parent := propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": e.TraceParent})
	if !trace.SpanContextFromContext(parent).IsSampled() {
		return
	}
	_, span := otel.Tracer("taskcenter/projector").Start(parent, "project event",
		trace.WithTimestamp(began), trace.WithSpanKind(trace.SpanKindConsumer),
		trace.WithAttributes(attribute.String("task.id", e.TaskID), attribute.Int64("event.seq", e.Seq)))
	span.End()
}
