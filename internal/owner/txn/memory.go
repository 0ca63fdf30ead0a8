package txn

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// Memory is the budget that a process's imports and exports share for their rows.
// Each reserves it for one batch at a time, so all of them make progress.
type Memory struct {
	// Total is the size of the budget in bytes.
	Total int64
	free  *semaphore.Weighted
}

// NewMemory returns a budget that is all free.
func NewMemory(total int64) *Memory { return &Memory{Total: total, free: semaphore.NewWeighted(total)} }

// Reserve waits for some bytes, or for the whole budget if that is less. They are
// also released when ctx ends, so that an abandoned handler cannot keep them.
func (m *Memory) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	return m.reserve(ctx, ctx, bytes)
}

func (m *Memory) reserve(waiting, holding context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, m.Total)
	if m.free.Acquire(waiting, bytes) != nil {
		return nil, context.Cause(waiting)
	}
	free := sync.OnceFunc(func() { m.free.Release(bytes) })
	stop := context.AfterFunc(holding, free)
	return func() { stop(); free() }, nil
}

// Reserve is [Memory.Reserve], but a pause or a shutdown also ends the wait.
func (j Job) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	waiting, cancel := context.WithCancelCause(j.Stopping())
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })()
	return j.Memory.reserve(waiting, ctx, bytes)
}
