package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// benchCommands pauses, resumes and cancels each of several imports. The file is
// not scaled, since it must outlast the commands; little of it is imported.
func benchCommands(ctx context.Context, s *site) ([]finding, error) {
	file, err := s.writeLines("lines", 2*million)
	if err != nil {
		return nil, err
	}
	pauses := make([]time.Duration, s.scaled(20, 2))
	cancels := make([]time.Duration, len(pauses))
	peak, err := s.withStack(ctx, budget, func(ctx context.Context, st *stack) error {
		c := st.as(clerk)
		upload, err := c.upload(ctx, file.path)
		if err != nil {
			return err
		}
		for i := range pauses {
			if err := s.reset(ctx); err != nil {
				return err
			}
			task, err := c.Launch(ctx, file.importing("").launch(upload))
			if err != nil {
				return err
			}
			if task, pauses[i], err = s.interrupt(ctx, c, task, tasks.CommandPause, tasks.StatusPaused); err != nil {
				return err
			}
			if _, err := c.Command(ctx, task.ID, tasks.CommandResume); err != nil {
				return err
			}
			if _, cancels[i], err = s.interrupt(ctx, c, task, tasks.CommandCancel, tasks.StatusCancelled); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return []finding{latency("pause of a running import", pauses, peak, time.Second), latency("cancel of a running import", cancels, peak, time.Second)}, nil
}

// interrupt waits until the task has gone further, and times a command that comes
// at a random point of a batch, until the API shows it obeyed.
func (s *site) interrupt(ctx context.Context, c *client, last *rest.Task, command tasks.Command, want tasks.Status) (*rest.Task, time.Duration, error) {
	if err := until(ctx, "the import to advance", func() (bool, error) {
		task, err := c.Task(ctx, last.ID)
		if err == nil && task.Status.Ended() {
			err = fmt.Errorf("it is %s: %+v", task.Status, task.Error)
		}
		return err == nil && task.Progress.Processed > last.Progress.Processed, err
	}); err != nil {
		return nil, 0, err
	}
	if err := sleep(ctx, rand.N(400*time.Millisecond)); err != nil {
		return nil, 0, err
	}
	began := time.Now()
	task, err := c.Command(ctx, last.ID, command)
	if err == nil && !task.AtRest() {
		task, err = c.Wait(ctx, last.ID, nil)
	}
	took := time.Since(began)
	if err != nil {
		return nil, 0, err
	}
	return task, took, errors.Join(same("status", task.Status, want), s.expect(ctx, task.Progress.Succeeded, `SELECT count(*) FROM budget.lines`))
}
