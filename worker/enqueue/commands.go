package enqueue

import (
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// answerWait is how long a command waits for the worker that holds its task.
const answerWait = 5 * time.Second

// Pause stops a running task at its next checkpoint. It waits up to five seconds
// for that; if the task it returns still has a PendingCommand, the pause follows.
func (c *Client) Pause(ctx context.Context, actor tasks.Actor, id string) (tasks.Task, error) {
	return c.command(ctx, tasks.CommandPause, actor, id)
}

// Resume queues a paused task, to go on from its checkpoint.
func (c *Client) Resume(ctx context.Context, actor tasks.Actor, id string) (tasks.Task, error) {
	return c.command(ctx, tasks.CommandResume, actor, id)
}

// Cancel ends a task, and keeps what it has committed. It waits as
// [Client.Pause] does.
func (c *Client) Cancel(ctx context.Context, actor tasks.Actor, id string) (tasks.Task, error) {
	return c.command(ctx, tasks.CommandCancel, actor, id)
}

// Retry queues a failed task, to go on from its checkpoint.
func (c *Client) Retry(ctx context.Context, actor tasks.Actor, id string) (tasks.Task, error) {
	return c.command(ctx, tasks.CommandRetry, actor, id)
}

func (c *Client) command(ctx context.Context, name tasks.Command, actor tasks.Actor, id string) (tasks.Task, error) {
	command := launch.NewCommand(name, id, actor)
	task, err := c.engine.Command(ctx, command)
	if err != nil || task.PendingCommand == "" {
		return task, err
	}
	var refusal *tasks.Refusal
	deadline := time.Now().Add(answerWait)
	err = poll(ctx, func() (bool, error) {
		answer, err := c.engine.Answer(ctx, command)
		if answer != nil {
			refusal = answer.Refusal
		}
		return answer != nil || time.Now().After(deadline), err
	})
	if err == nil {
		task, err = c.Get(ctx, actor, id)
	}
	if err == nil && refusal != nil {
		return task, refusal
	}
	return task, err
}
