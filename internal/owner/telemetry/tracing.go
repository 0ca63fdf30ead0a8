// Package telemetry holds a worker's traces, log attributes and metrics.
package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const traceParentHeader = "traceparent"

// TraceParent is the W3C form of ctx's span, or else fallback.
func TraceParent(ctx context.Context, fallback string) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return cmp.Or(carrier[traceParentHeader], fallback)
}

func withTraceParent(ctx context.Context, parent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceParentHeader: parent})
}

// EnsureTrace starts a trace for a launch that came with none, so that every
// task has an id to find its log lines by.
func EnsureTrace(parent string) (ensured, traceID string) {
	ctx := withTraceParent(context.Background(), parent)
	if !trace.SpanContextFromContext(ctx).IsValid() {
		config := trace.SpanContextConfig{TraceFlags: trace.FlagsSampled}
		_, _ = rand.Read(config.TraceID[:])
		_, _ = rand.Read(config.SpanID[:])
		ctx = trace.ContextWithSpanContext(ctx, trace.NewSpanContext(config))
	}
	return TraceParent(ctx, ""), trace.SpanContextFromContext(ctx).TraceID().String()
}

func logAttrs(task tasks.Task) []slog.Attr {
	attrs := []slog.Attr{
		slog.String(seam.TaskIDKey, task.ID), slog.String("definition", task.Definition),
		slog.String("tenant", task.Actor.Tenant), slog.String("trace_id", task.TraceID),
	}
	if task.RequestID != "" {
		attrs = append(attrs, slog.String("request_id", task.RequestID))
	}
	return attrs
}

// TaskContext carries what the launch knew to the task's handlers and hooks.
func TaskContext(ctx context.Context, task tasks.Task, parent string) context.Context {
	return seam.WithLogAttrs(tasks.WithRequestID(withTraceParent(ctx, parent), task.RequestID), logAttrs(task))
}

// Traced runs work in a span.
func Traced(ctx context.Context, name string, task tasks.Task, work func(context.Context) error) error {
	ctx, span := otel.Tracer("github.com/taskcenter-go/taskcenter").Start(ctx, name, trace.WithAttributes(
		attribute.String("task.id", task.ID), attribute.String("task.definition", task.Definition)))
	defer span.End()
	err := work(ctx)
	if err != nil && !errs.IsInterruption(err) {
		// The error's text may quote a sensitive cell.
		span.SetStatus(codes.Error, "")
	}
	return err
}

// TaskLogger returns a function that makes, on first use, a logger with the task's ids.
func TaskLogger(base *slog.Logger, task tasks.Task) func() *slog.Logger {
	return sync.OnceValue(func() *slog.Logger { return slog.New(base.Handler().WithAttrs(logAttrs(task))) })
}
