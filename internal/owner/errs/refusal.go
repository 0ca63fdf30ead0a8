package errs

import (
	"errors"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Conflict refuses a request because of the state of a task.
func Conflict(code string, message tasks.Text) *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrConflict, Code: code, Message: message}
}

// Invalid refuses a request that is wrong in itself.
func Invalid(code string, message tasks.Text) *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrInvalid, Code: code, Message: message}
}

// NoSuchTask refuses a request for a task that is missing or not visible.
func NoSuchTask() *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrNotFound, Code: "not_found", Message: noSuchTask}
}

// IsRefusal reports whether err is a *tasks.Refusal.
func IsRefusal(err error) bool {
	_, ok := errors.AsType[*tasks.Refusal](err)
	return ok
}
