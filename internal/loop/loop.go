// Package loop runs background passes on a timer.
package loop

import (
	"context"
	"log/slog"
	"time"
)

// After an error a loop rests at least this long, whatever wakes it.
const restAfterError = 500 * time.Millisecond

// Signal wakes a loop early. Wakes that come during a pass merge into one.
type Signal chan struct{}

// NewSignal returns a Signal that is not yet raised.
func NewSignal() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Loop describes a repeated pass.
type Loop struct {
	Name   string
	Logger *slog.Logger
	// Every is the rest between passes. Zero suits a pass that blocks by itself.
	Every time.Duration
	// Wake optionally cuts the rest short.
	Wake Signal
	// Gather is the least rest, which lets small work pile up into one pass.
	Gather time.Duration
}

// Run calls pass now and again until ctx ends. It logs the first error of a
// streak, and the recovery.
func (l Loop) Run(ctx context.Context, pass func(context.Context) error) {
	failing := false
	for {
		err := pass(ctx)
		if ctx.Err() != nil {
			return
		}
		switch {
		case err != nil && !failing:
			l.Logger.ErrorContext(ctx, l.Name+" is failing", "error", err)
		case err == nil && failing:
			l.Logger.InfoContext(ctx, l.Name+" has recovered")
		}
		failing = err != nil
		least := l.Gather
		if failing {
			least = max(least, restAfterError)
		}
		if !Rest(ctx, least, nil) || !Rest(ctx, l.Every-least, l.Wake) {
			return
		}
	}
}

// Rest waits for the delay or for wake, and reports whether ctx is still live.
func Rest(ctx context.Context, delay time.Duration, wake Signal) bool {
	if delay > 0 {
		timer := time.NewTimer(delay)
		defer timer.Stop()
		select {
		case <-ctx.Done():
		case <-timer.C:
		case <-wake:
		}
	}
	return ctx.Err() == nil
}
