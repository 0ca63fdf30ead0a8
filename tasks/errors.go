package tasks

import (
	"fmt"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Rejection is the error that rejects one row, or one group, of an import. The
// row's writes are undone and the import goes on. Returned anywhere else, it
// fails the task like a [Failure].
type Rejection struct {
	// Code is stable, for programs. It defaults to "rejected".
	Code string
	// Column optionally names the column at fault.
	Column  string
	Message Text
	// Suggestions are values that the cell in Column may have been meant to hold.
	// The UI offers the first five.
	Suggestions []string
}

func (r *Rejection) Error() string { return r.Message.String() }

// Reject is the short way to make a [Rejection], in one language.
func Reject(format string, args ...any) error {
	return &Rejection{Message: Text{"en": fmt.Sprintf(format, args...)}}
}

// Failure is the error that fails a task at once, with no automatic retry. It
// is also how a FAILED task says what went wrong.
type Failure struct {
	// Code is stable, for programs. It defaults to "failed".
	Code string `json:"code"`
	// Message is shown to the end user.
	Message Text `json:"message"`
	// Cause goes only to the service's log.
	Cause error `json:"-"`
}

func (f *Failure) Error() string {
	if f.Cause != nil {
		return f.Message.String() + ": " + f.Cause.Error()
	}
	return f.Message.String()
}

func (f *Failure) Unwrap() error { return f.Cause }

// Fail is the short way to make a [Failure], in one language. Users read all of
// the text, so it wraps no error; for that, set [Failure.Cause].
func Fail(format string, args ...any) error {
	return &Failure{Message: Text{"en": fmt.Sprintf(format, args...)}}
}

// Snooze returns the error that frees the worker and runs the task again from
// its checkpoint after the delay. It costs no attempt.
func Snooze(delay time.Duration) error { return seam.SnoozeError{Delay: delay} }

// SnoozeBecause is [Snooze] with a reason, which the task's user sees meanwhile.
func SnoozeBecause(delay time.Duration, reason Text) error {
	return seam.SnoozeError{Delay: delay, Reason: (*seam.Text)(&reason)}
}

// Reason classifies a [Refusal]. It is an error, for use with errors.Is.
type Reason string

// The reasons to refuse a launch or a command.
const (
	ErrForbidden Reason = "forbidden"
	ErrNotFound  Reason = "not_found"
	ErrConflict  Reason = "conflict"
	ErrInvalid   Reason = "invalid"
)

func (r Reason) Error() string { return string(r) }

// Refusal is the error of a launch or a command that was turned down.
type Refusal struct {
	Reason Reason `json:"reason"`
	// Code is stable, and finer than Reason.
	Code    string `json:"code"`
	Message Text   `json:"message"`
	// OtherTaskID is the task that holds the unique key, where the requester
	// may see it.
	OtherTaskID string `json:"other_task_id,omitempty"`
}

func (r *Refusal) Error() string { return r.Message.String() }

func (r *Refusal) Unwrap() error { return r.Reason }

// Forbid makes the [Refusal] with which [Service.Authorize] says no.
func Forbid(format string, args ...any) error {
	return &Refusal{Reason: ErrForbidden, Code: "forbidden", Message: Text{"en": fmt.Sprintf(format, args...)}}
}
