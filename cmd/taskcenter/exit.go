package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The exit codes, which docs/cli.md promises.
const (
	exitError        = 1
	exitUsage        = 2
	exitRefused      = 3
	exitRowsRejected = 4
	exitFailed       = 5
	exitCancelled    = 6
	exitPaused       = 7
	exitInterrupted  = 130
)

var statusCodes = map[tasks.Status]int{
	tasks.StatusCompletedWithErrors: exitRowsRejected,
	tasks.StatusFailed:              exitFailed,
	tasks.StatusCancelled:           exitCancelled,
	tasks.StatusPaused:              exitPaused,
}

// exitCode is for a task that has ended or is paused. It is 0 only if no row was left out.
func exitCode(task *rest.Task) int {
	if task.Status == tasks.StatusCompleted && task.Progress.Unread > 0 {
		return exitRowsRejected
	}
	return statusCodes[task.Status]
}

// codedError picks the exit code. Its cause is nil if there is nothing more to print.
type codedError struct {
	code  int
	cause error
}

func (e codedError) Error() string { return fmt.Sprint(e.cause) }
func (e codedError) Unwrap() error { return e.cause }

func withCode(code int, cause error) error { return codedError{code: code, cause: cause} }

// report prints a command's error, and returns its exit code.
func report(err error) int {
	if err == nil {
		return 0
	}
	coded, isCoded := errors.AsType[codedError](err)
	if !isCoded && errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	if problem, ok := errors.AsType[*rest.Problem](err); ok {
		stderr.line("taskcenter: %s", namingFlags(err.Error()))
		if problem.OtherTaskID != "" {
			stderr.line("The other task is %s.", problem.OtherTaskID)
		}
	} else if !isCoded || coded.cause != nil {
		for line := range strings.SplitSeq("taskcenter: "+strings.TrimSpace(err.Error()), "\n") {
			stderr.line("%s", line)
		}
	}
	switch {
	case isCoded:
		return coded.code
	case rest.Refused(err):
		return exitRefused
	}
	return exitError
}
