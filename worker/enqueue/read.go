package enqueue

import (
	"context"
	"io"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	firstPoll   = 10 * time.Millisecond
	slowestPoll = 250 * time.Millisecond
)

// Get returns a task as it stands.
func (c *Client) Get(ctx context.Context, actor tasks.Actor, id string) (tasks.Task, error) {
	return c.engine.Get(ctx, id, actor)
}

// Wait returns the task once it has ended or is paused. If ctx ends first, it
// returns the task as last seen, and ctx's error.
func (c *Client) Wait(ctx context.Context, actor tasks.Actor, id string) (task tasks.Task, err error) {
	err = poll(ctx, func() (bool, error) {
		seen, err := c.Get(ctx, actor, id)
		if err != nil {
			return false, err
		}
		task = seen
		return task.Status.Ended() || task.Status == tasks.StatusPaused, nil
	})
	return task, err
}

// RejectedRows returns up to limit of an import's rejected rows, in order, after
// the given row number.
func (c *Client) RejectedRows(ctx context.Context, actor tasks.Actor, id string, afterRow int64, limit int) ([]tasks.RowError, error) {
	return c.engine.RejectedRows(ctx, id, actor, afterRow, limit)
}

// OpenResult opens the file that [tasks.Task.ResultFile] describes.
func (c *Client) OpenResult(ctx context.Context, actor tasks.Actor, id string) (io.ReadCloser, error) {
	return c.engine.OpenResult(ctx, id, actor)
}

func poll(ctx context.Context, done func() (bool, error)) error {
	for delay := firstPoll; ; delay = min(delay*3/2, slowestPoll) {
		if finished, err := done(); finished || err != nil {
			return err
		}
		if !loop.Sleep(ctx, delay, nil) {
			return ctx.Err()
		}
	}
}
