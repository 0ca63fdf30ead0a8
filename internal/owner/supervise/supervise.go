// Package supervise calls the owner's code, which may panic or never return.
package supervise

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"time"
)

// Grace is how long the owner's code gets to notice that its context ended.
const Grace = 5 * time.Second

// Call runs the owner's code, and stops waiting for it once ctx has been
// over for the grace period.
func Call[T any](ctx context.Context, grace time.Duration, logger func() *slog.Logger, work func() (T, error)) (T, error) {
	type returned struct {
		value T
		err   error
	}
	ended := make(chan returned, 1)
	go func() {
		end := returned{err: errors.New("a handler ended its goroutine")}
		defer func() { ended <- end }()
		end.err = Recover(func() (err error) {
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

// Recover turns a panic in the owner's code into an error.
func Recover(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return call()
}
