package tasks

import (
	"context"
	"log/slog"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

type requestIDKey struct{}

// WithRequestID marks ctx with the id of the request being served. A task
// launched under it keeps the id, and gives it to its handlers' contexts.
func WithRequestID(ctx context.Context, id string) context.Context {
	return context.WithValue(ctx, requestIDKey{}, id)
}

// RequestID returns what [WithRequestID] set, or "".
func RequestID(ctx context.Context) string {
	id, _ := ctx.Value(requestIDKey{}).(string)
	return id
}

// LogHandler wraps a slog handler, so that each line logged with a handler's
// context has the ids that [Run.Logger] gives.
func LogHandler(next slog.Handler) slog.Handler { return logHandler{next} }

type logHandler struct{ slog.Handler }

func (h logHandler) Handle(ctx context.Context, record slog.Record) error {
	if attrs := seam.LogAttrs(ctx); attrs != nil {
		record = record.Clone()
		record.AddAttrs(attrs...)
	}
	return h.Handler.Handle(ctx, record)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	for _, attr := range attrs {
		// Run.Logger has the ids already.
		if attr.Key == seam.TaskIDKey {
			return h.Handler.WithAttrs(attrs)
		}
	}
	return logHandler{h.Handler.WithAttrs(attrs)}
}

func (h logHandler) WithGroup(name string) slog.Handler { return logHandler{h.Handler.WithGroup(name)} }
