package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// abandonAfter is how long the owner's code gets to notice that its context ended.
const abandonAfter = 5 * time.Second

// supervised runs the owner's code, and stops waiting for it once ctx has been
// over for the grace period.
func supervised[T any](ctx context.Context, grace time.Duration, logger func() *slog.Logger, work func() (T, error)) (T, error) {
	type ending struct {
		value T
		err   error
	}
	ended := make(chan ending, 1)
	go func() {
		end := ending{err: errors.New("a handler ended its goroutine")}
		defer func() { ended <- end }()
		end.err = recovering(func() (err error) {
			end.value, err = work()
			return err
		})
	}()
	select {
	case end := <-ended:
		return end.value, end.err
	case <-ctx.Done():
	}
	select {
	case end := <-ended:
		return end.value, end.err
	case <-time.After(grace):
		logger().WarnContext(ctx, "a handler or hook ignores its cancelled context; it is abandoned, and can commit nothing")
		var nothing T
		return nothing, context.Cause(ctx)
	}
}

// recovering turns a panic in the owner's code into an error.
func recovering(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return call()
}
