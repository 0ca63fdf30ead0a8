package rest

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// Wait polls often if it has a callback to inform, and long-polls otherwise.
	watchedHold, unwatchedHold = 250 * time.Millisecond, 30 * time.Second
	// maxOutage lets a wait outlast a restart of the center.
	maxOutage = 2 * time.Minute
)

// Launch starts a task. Small work has already ended when it returns.
func (c *Client) Launch(ctx context.Context, launch Launch) (*Task, error) {
	header := http.Header{}
	if launch.IdempotencyKey != "" {
		header.Set("Idempotency-Key", launch.IdempotencyKey)
	}
	return call[Task](ctx, c, request{method: http.MethodPost, path: "/tasks", header: header, json: launch})
}

// Task reads one task.
func (c *Client) Task(ctx context.Context, id string) (*Task, error) {
	return call[Task](ctx, c, request{method: http.MethodGet, path: route("tasks", id)})
}

// Wait returns the task once it has ended or is paused. If watch is not nil, it gets the
// task a few times a second until then.
func (c *Client) Wait(ctx context.Context, id string, watch func(*Task)) (*Task, error) {
	hold := unwatchedHold
	if watch != nil {
		hold = watchedHold
	}
	for answered := time.Now(); ; {
		// The center answers at once while it is failing, or while a command is pending.
		next := time.After(watchedHold)
		task, err := call[Task](ctx, c, request{method: http.MethodGet, path: route("tasks", id), query: url.Values{"wait": {hold.String()}}})
		switch {
		case err != nil:
			if !isTemporary(err) || time.Since(answered) > maxOutage {
				return nil, err
			}
		case task.AtRest():
			return task, nil
		default:
			answered = time.Now()
			if watch != nil {
				watch(task)
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-next:
		}
	}
}

func isTemporary(err error) bool {
	return errors.Is(err, ErrUnreachable) || errors.As(err, new(*Problem)) && !Refused(err)
}

// Command asks for a pause, resume, cancel or retry. The task's PendingCommand
// shows one that its owner has yet to apply.
func (c *Client) Command(ctx context.Context, id string, command tasks.Command) (*Task, error) {
	return call[Task](ctx, c, request{method: http.MethodPost, path: route("tasks", id, string(command))})
}

// Share replaces the roles that a task is shared with.
func (c *Client) Share(ctx context.Context, id string, roles []string) (*Task, error) {
	change := TaskChange{SharedWith: new(append([]string{}, roles...))}
	return call[Task](ctx, c, request{method: http.MethodPatch, path: route("tasks", id), json: change})
}

// Tasks lists tasks, newest first. The filter holds the parameters of
// GET /tasks; empty ones are left out.
func (c *Client) Tasks(ctx context.Context, filter url.Values) iter.Seq2[Task, error] {
	return pages[Task](ctx, c, "/tasks", filter)
}

// Logs lists a task's log, oldest first.
func (c *Client) Logs(ctx context.Context, id string) iter.Seq2[LogLine, error] {
	return pages[LogLine](ctx, c, route("tasks", id, "logs"), nil)
}

// Errors lists the first 1,000 rejected rows.
func (c *Client) Errors(ctx context.Context, id string) iter.Seq2[RowError, error] {
	return pages[RowError](ctx, c, route("tasks", id, "errors"), nil)
}

// Definitions lists what the user may launch.
func (c *Client) Definitions(ctx context.Context) ([]Definition, error) {
	return Collect(pages[Definition](ctx, c, "/definitions", nil), 0)
}

// Info tells the center's version and limits.
func (c *Client) Info(ctx context.Context) (*Info, error) {
	return call[Info](ctx, c, request{method: http.MethodGet, path: "/"})
}
