// Package loop runs a function repeatedly in the background.
package loop

import (
	"context"
	"log/slog"
	"time"
)

// After an error a loop sleeps at least this long, even if it is woken.
const delayAfterError = 500 * time.Millisecond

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
	// Every is the delay between passes. Zero suits a pass that blocks by itself.
	Every time.Duration
	// Wake optionally cuts the delay short.
	Wake Signal
	// MinDelay applies even when the loop is woken, so that work is batched.
	MinDelay time.Duration
}

// Run calls pass immediately and then repeatedly, until ctx ends. It logs only
// the first of consecutive errors, and the recovery.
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
		least := l.MinDelay
		if failing {
			least = max(least, delayAfterError)
		}
		if !Sleep(ctx, least, nil) || !Sleep(ctx, l.Every-least, l.Wake) {
			return
		}
	}
}

// Sleep waits for the delay or for wake, and reports whether ctx is still live.
func Sleep(ctx context.Context, delay time.Duration, wake Signal) bool {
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
