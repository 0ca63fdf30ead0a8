package main

import (
	"context"
	"fmt"

	"github.com/taskcenter-go/taskcenter/internal/restclient"
)

// follow waits until the task is at rest, saves its file if asked to, prints
// it, and turns its state into the exit code.
func (s *session) follow(ctx context.Context, task *restclient.Task, result destination) error {
	if id := task.ID; !task.AtRest() {
		s.note("Waiting for task %s. Ctrl-C stops the waiting, not the task.", id)
		var err error
		if task, err = s.wait(ctx, task); ctx.Err() != nil {
			return withCode(exitInterrupted, fmt.Errorf("the task goes on; see 'taskcenter show %[1]s --wait' or 'taskcenter cancel %[1]s'", id))
		} else if err != nil {
			return fmt.Errorf("wait for task %s: %w", id, err)
		}
	}
	out := stdout
	if result.isStdout() {
		out = stderr
	}
	if err := s.printTask(ctx, out, task); err != nil {
		return err
	}
	if task.ResultFile != nil && result.wanted() {
		file, err := s.Result(ctx, task.ID)
		if err == nil {
			_, err = s.save(file, result)
		}
		if err != nil {
			// Under --json the task has been printed, and a problem must not follow it.
			return fmt.Errorf("%s; try again with 'taskcenter download %s'", err.Error(), task.ID)
		}
		task.ResultFile = nil
	}
	s.suggest(task)
	if code := statusCodes[task.Status]; code != 0 {
		return withCode(code, nil)
	}
	return nil
}

func (s *session) wait(ctx context.Context, task *restclient.Task) (*restclient.Task, error) {
	if !s.showsProgress() {
		return s.Wait(ctx, task.ID, nil)
	}
	progress := s.newTaskBar(task.Progress.Total)
	defer func() { progress.bar.close() }()
	progress.show(task)
	return s.Wait(ctx, task.ID, progress.show)
}
