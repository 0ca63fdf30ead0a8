package engine

import (
	"context"
	"testing"
	"time"
	"unsafe"
)

// RenewLeasesAfter runs a pass of lease renewal as if some time had passed since each
// lease was renewed, during which the wall clock was also set forward by step.
func (e *Engine) RenewLeasesAfter(ctx context.Context, t *testing.T, passed, step time.Duration) error {
	for _, a := range e.held() {
		a.renewed.Store(new(moveWallReading(t, a.renewed.Load().Add(-passed), -step)))
	}
	return e.renewLeases(ctx)
}

// moveWallReading leaves the monotonic reading alone, which package time has no way to do.
func moveWallReading(t *testing.T, at time.Time, by time.Duration) time.Time {
	t.Helper()
	if at == at.Round(0) { //nolint:staticcheck // Only == tells that it has no monotonic reading.
		return at.Add(by)
	}
	// The first word has a flag, 33 bits of seconds and 30 bits of nanoseconds.
	moved := at
	*(*int64)(unsafe.Pointer(&moved)) += int64(by/time.Second) << 30
	if moved.Sub(at) != 0 || moved.Round(0).Sub(at) != by {
		t.Fatal("the layout of time.Time has changed")
	}
	return moved
}

// Stopped returns why a task that is held here has been told to stop, or nil.
func (e *Engine) Stopped() error {
	for _, a := range e.held() {
		if cause := context.Cause(a.stopping); cause != nil {
			return cause
		}
	}
	return nil
}
