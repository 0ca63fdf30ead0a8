package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// follow waits until the task ends or pauses, saves its file if asked to, prints
// it, and turns its state into the exit code.
func (s *session) follow(ctx context.Context, task *rest.Task, result destination) error {
	id := task.ID
	task, err := s.wait(ctx, task)
	if ctx.Err() != nil {
		return withCode(exitInterrupted, fmt.Errorf("the task goes on; see 'taskcenter show %[1]s --wait' or 'taskcenter cancel %[1]s'", id))
	}
	if err != nil {
		return fmt.Errorf("wait for task %s: %w", id, err)
	}
	// The file comes first, since printing into a pipe such as `| head` may end us.
	saved, saveErr := s.saveResult(ctx, task, result)
	out := stdout
	if result.isStdout() {
		out = stderr
	}
	if err := s.printTask(ctx, out, task); err != nil {
		return err
	}
	if saveErr != nil {
		// Not wrapped: under --json the task has been printed, and no problem may follow it.
		return fmt.Errorf("%s; try again with 'taskcenter download %s'", saveErr.Error(), task.ID)
	}
	s.showNotes(ctx, task)
	s.suggest(task, saved)
	if code := exitCode(task); code != 0 {
		return withCode(code, nil)
	}
	return nil
}

// showNotes repeats the start of an import's log, which tells how the file was
// read and what was left out. Failing to get the log does not fail the command.
func (s *session) showNotes(ctx context.Context, task *rest.Task) {
	const most = 12
	if task.Kind != tasks.KindImport || s.quiet || s.json {
		return
	}
	shown := 0
	for line, err := range s.Logs(ctx, task.ID) {
		if err != nil || shown == most {
			s.note("See 'taskcenter logs %s' for the rest.", task.ID)
			return
		}
		printedWithTask := slices.ContainsFunc(task.Warnings, func(warning rest.Warning) bool { return warning.Message == line.Message })
		if line.Status == "" && !line.Stage && line.Level != "debug" && !printedWithTask {
			s.note("%s", namingFlags(line.Message))
			shown++
		}
	}
}

// saveResult returns the path that it saved to, if any.
func (s *session) saveResult(ctx context.Context, task *rest.Task, to destination) (string, error) {
	if task.ResultFile == nil || !to.wanted() {
		return "", nil
	}
	file, err := s.Result(ctx, task.ID)
	if err != nil {
		return "", err
	}
	return s.save(file, to)
}

func (s *session) wait(ctx context.Context, task *rest.Task) (*rest.Task, error) {
	if task.AtRest() {
		return task, nil
	}
	s.note("Waiting for task %s. Ctrl-C stops the waiting, not the task.", task.ID)
	if !s.showsProgress() {
		return s.Wait(ctx, task.ID, nil)
	}
	progress := s.newTaskBar(task.Progress.Total)
	defer func() { progress.bar.close() }()
	progress.show(task)
	return s.Wait(ctx, task.ID, progress.show)
}
