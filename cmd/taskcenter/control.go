package main

import (
	"context"

	"github.com/alecthomas/kong"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// controlCommand is pause, resume, cancel or retry, by the name that it is called.
type controlCommand struct {
	taskFlags `embed:""`
}

func (c *controlCommand) Run(ctx context.Context, parsed *kong.Context) error {
	return c.with(func(s *session) error {
		task, err := s.Command(ctx, c.Task, tasks.Command(parsed.Selected().Name))
		if err != nil {
			return err
		}
		return c.finish(ctx, s, task)
	})
}
