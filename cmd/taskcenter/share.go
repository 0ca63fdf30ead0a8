package main

import (
	"context"
	"errors"
)

type shareCommand struct {
	Task        string   `arg:"" help:"The task's id."`
	Roles       []string `arg:"" optional:"" help:"The roles to share it with, in place of any earlier ones."`
	Nobody      bool     `help:"Stop sharing it."`
	clientFlags `embed:""`
}

// Validate is called by kong.
func (c *shareCommand) Validate() error {
	if c.Nobody == (len(c.Roles) > 0) {
		return errors.New("give either some roles or --nobody")
	}
	return nil
}

func (c *shareCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		task, err := s.Share(ctx, c.Task, c.Roles)
		if err != nil {
			return err
		}
		return s.printTask(ctx, stdout, task)
	})
}
