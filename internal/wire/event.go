// Package wire holds the messages that owners and the center exchange. Each
// carries a version; readers ignore the fields that they do not know.
package wire

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Version is the format that this build writes, and the newest that it reads.
// Adding a field does not change it.
const Version = 1

// MaxListedErrors is how many of a task's rejected rows reach the center.
const MaxListedErrors = 1000

// Versioned is embedded in every message.
type Versioned struct {
	V int `json:"v"`
}

func (v *Versioned) version() *int { return &v.V }

// Message is a pointer to a struct that embeds Versioned.
type Message interface{ version() *int }

// Encode stamps a message with its version and serialises it.
func Encode(message Message) ([]byte, error) {
	*message.version() = Version
	return json.Marshal(message)
}

// Decode reads a message, unless its version is unknown.
func Decode(data []byte, message Message) error {
	if err := json.Unmarshal(data, message); err != nil {
		return fmt.Errorf("decode message: %w", err)
	}
	if v := *message.version(); v < 1 || v > Version {
		return fmt.Errorf("message has version %d; this build reads 1 to %d", v, Version)
	}
	return nil
}

// Event reports one change of one task.
type Event struct {
	Versioned
	TaskID string `json:"task_id"`
	// Seq numbers a task's events from 1. The center keeps the state with the highest.
	Seq int64     `json:"seq"`
	At  time.Time `json:"at"`
	// Task is the whole visible state. It is nil, and Seq is 0, where the event
	// only answers a later command for a task that the owner does not have.
	Task *tasks.Task `json:"task,omitempty"`
	// RowsSince hides the batches and errors of events with a lower Seq. It is
	// set when an atomic import starts over, and repeated in every later event.
	RowsSince int64 `json:"rows_since,omitempty"`
	// TraceParent is the W3C context of the span that made the change.
	TraceParent string `json:"trace_parent,omitempty"`

	Logs    []LogLine        `json:"logs,omitempty"`
	Batches []Batch          `json:"batches,omitempty"`
	Errors  []tasks.RowError `json:"errors,omitempty"`
	Answers []Answer         `json:"answers,omitempty"`
}

// LogLine is a line of a task's log, keyed by its event and its place there.
type LogLine struct {
	At time.Time `json:"at"`
	// Level is "debug", "info", "warn" or "error".
	Level   string     `json:"level"`
	Message tasks.Text `json:"message"`
	// Status is set on the line that records a change of state.
	Status tasks.Status `json:"status,omitempty"`
	// Stage is set on the line that names a stage as it begins.
	Stage bool `json:"stage,omitempty"`
}

// Batch is one committed transaction of an import or an export.
type Batch struct {
	// Range counts from 0, and is 0 unless the import is parallel.
	Range     int       `json:"range,omitempty"`
	FirstRow  int64     `json:"first_row"`
	LastRow   int64     `json:"last_row"`
	Succeeded int64     `json:"succeeded"`
	Rejected  int64     `json:"rejected,omitempty"`
	Millis    int64     `json:"millis"`
	At        time.Time `json:"at"`
}

// Answer is the outcome of a command. It repeats the request, because the
// center first learns here of those that the owner's own client applied.
type Answer struct {
	// CommandID is the task's id for a launch.
	CommandID   string        `json:"command_id"`
	Command     tasks.Command `json:"command"`
	ByID        string        `json:"by_id"`
	ByName      string        `json:"by_name,omitempty"`
	RequestedAt time.Time     `json:"requested_at"`
	// Refusal is nil where the command was applied.
	Refusal *tasks.Refusal `json:"refusal,omitempty"`
	// Inline says that the task is small and skips the queue, so the request
	// that launched it can wait for its end.
	Inline bool `json:"inline,omitempty"`
}
