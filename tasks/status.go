package tasks

import "slices"

// Kind tells the three sorts of definition apart.
type Kind string

// The kinds of task.
const (
	KindImport  Kind = "IMPORT"
	KindExport  Kind = "EXPORT"
	KindProcess Kind = "PROCESS"
)

// Status is the state of a task.
type Status string

// The states of a task.
const (
	StatusPending             Status = "PENDING"
	StatusRunning             Status = "RUNNING"
	StatusPaused              Status = "PAUSED"
	StatusCompleted           Status = "COMPLETED"
	StatusCompletedWithErrors Status = "COMPLETED_WITH_ERRORS"
	StatusFailed              Status = "FAILED"
	StatusCancelled           Status = "CANCELLED"
)

var transitions = map[Status][]Status{
	StatusPending: {
		StatusRunning,   // a worker claimed it
		StatusCancelled, // cancelled in the queue
		StatusFailed,    // the owner refused the launch
	},
	StatusRunning: {StatusCompleted, StatusCompletedWithErrors, StatusFailed, StatusPaused, StatusCancelled},
	StatusPaused: {
		StatusRunning, // resumed, and waiting for a worker
		StatusCancelled,
	},
	StatusFailed: {
		StatusPending, // retried from the checkpoint
	},
}

// CanBecome reports whether a task may go from s straight to next.
func (s Status) CanBecome(next Status) bool { return slices.Contains(transitions[s], next) }

// Ended reports whether the task has stopped for good, short of a retry.
func (s Status) Ended() bool {
	return s == StatusCompleted || s == StatusCompletedWithErrors || s == StatusFailed || s == StatusCancelled
}

// Command is something asked of a task.
type Command string

// The commands.
const (
	CommandLaunch Command = "launch"
	CommandPause  Command = "pause"
	CommandResume Command = "resume"
	CommandCancel Command = "cancel"
	CommandRetry  Command = "retry"
)
