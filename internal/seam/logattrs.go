package seam

import (
	"context"
	"log/slog"
)

// TaskIDKey is the log attribute that holds a task's id.
const TaskIDKey = "task_id"

type logAttrsKey struct{}

// WithLogAttrs marks a handler's context with the ids for its log lines.
func WithLogAttrs(ctx context.Context, attrs []slog.Attr) context.Context {
	return context.WithValue(ctx, logAttrsKey{}, attrs)
}

// LogAttrs returns what WithLogAttrs set.
func LogAttrs(ctx context.Context) []slog.Attr {
	attrs, _ := ctx.Value(logAttrsKey{}).([]slog.Attr)
	return attrs
}
