package wire

import (
	"encoding/json"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// ControlMessage is what the center sends to a service's workers. One of its
// fields is set.
type ControlMessage struct {
	Versioned
	// Commands are all the unanswered commands of one task, oldest first. The
	// owner applies them in that order, each once.
	Commands []Command `json:"commands,omitempty"`
	// Acks are the keys of the events that the center has stored.
	Acks []string `json:"acks,omitempty"`
	// Sweep asks for a sweep now, and a SweepReport under this reply id.
	Sweep string `json:"sweep,omitempty"`
	// Resync is one step of making the center agree with the owner after a restore.
	Resync  *Resync  `json:"resync,omitempty"`
	Suggest *Suggest `json:"suggest,omitempty"`
	// Check is sent only to a service whose heartbeats have Schedules.
	Check *Check `json:"check,omitempty"`
}

// Suggest asks for the [Suggestions] that an import has for a user.
type Suggest struct {
	ReplyID    string      `json:"reply_id"`
	Definition string      `json:"definition"`
	By         tasks.Actor `json:"by"`
}

// Suggestions are the values that a template offers in its columns.
type Suggestions struct {
	Versioned
	ByColumn map[string][]string `json:"by_column,omitempty"`
}

// Command is one request about a task.
type Command struct {
	// ID is a UUID; for a launch, the task's own.
	ID          string        `json:"id"`
	TaskID      string        `json:"task_id"`
	Command     tasks.Command `json:"command"`
	By          tasks.Actor   `json:"by"`
	RequestedAt time.Time     `json:"requested_at"`
	Launch      *Launch       `json:"launch,omitempty"`
}

// Launch says what to run. For a link to an earlier task, the sender has
// already filled in that task's source, parameters and options.
type Launch struct {
	Definition string `json:"definition"`
	// Kind lets a worker that lacks the definition record a cancelled launch.
	Kind        tasks.Kind        `json:"kind"`
	Params      json.RawMessage   `json:"params,omitempty"`
	Subject     string            `json:"subject,omitempty"`
	Source      *tasks.FileInfo   `json:"source,omitempty"`
	Options     tasks.FileOptions `json:"options,omitzero"`
	Link        *tasks.Link       `json:"link,omitempty"`
	TraceParent string            `json:"trace_parent,omitempty"`
	RequestID   string            `json:"request_id,omitempty"`
	SharedWith  []string          `json:"shared_with,omitempty"`
	// These two are as in tasks.Task.
	ScheduleID   string    `json:"schedule_id,omitempty"`
	ScheduledFor time.Time `json:"scheduled_for,omitzero"`
}

// SweepReport says what one sweep did.
type SweepReport struct {
	Versioned
	LeasesRecovered   int `json:"leases_recovered"`
	TasksRedispatched int `json:"tasks_redispatched"`
	EventsPublished   int `json:"events_published"`
	TasksExpired      int `json:"tasks_expired"`
}

// Dispatch is the payload of an asynq message. It carries ids only.
type Dispatch struct {
	Versioned
	TaskID string `json:"task_id"`
	// Number tells the current message of a task from stale ones.
	Number int64 `json:"number"`
}
