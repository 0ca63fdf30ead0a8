package engine

import (
	"context"
	"io"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Get returns a task that the actor may see.
func (e *Engine) Get(ctx context.Context, id string, by tasks.Actor) (tasks.Task, error) {
	run, err := e.Find(ctx, e.Control, id, by)
	if err != nil {
		return tasks.Task{}, err
	}
	return run.Task, nil
}

// Answer returns the answer to a command, or nil while it has none.
func (e *Engine) Answer(ctx context.Context, command wire.Command) (*wire.Answer, error) {
	return store.FindAnswer(ctx, e.Control, command.TaskID, command.ID)
}

// RejectedRows pages through the rejected rows of a task that the actor may see.
func (e *Engine) RejectedRows(ctx context.Context, id string, by tasks.Actor, afterRow int64, limit int) ([]tasks.RowError, error) {
	task, err := e.Get(ctx, id, by)
	if err != nil {
		return nil, err
	}
	return store.Rejected(ctx, e.Control, task.ID, afterRow, limit)
}

// OpenResult opens the result file of a task that the actor may see.
func (e *Engine) OpenResult(ctx context.Context, id string, by tasks.Actor) (io.ReadCloser, error) {
	task, err := e.Get(ctx, id, by)
	if err != nil {
		return nil, err
	}
	if task.ResultFile == nil || task.Expired {
		return nil, &tasks.Refusal{Reason: tasks.ErrNotFound, Code: "no_result_file", Message: noResultFile}
	}
	return e.files.Get(ctx, task.ResultFile.Key, 0, -1)
}
