package rest

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// NewSchedule is a request to make one.
type NewSchedule struct {
	Service    string `json:"service"`
	Definition string `json:"definition"`
	ScheduleChange
}

// ScheduleChange leaves alone what is nil.
type ScheduleChange struct {
	Cron       *string            `json:"cron,omitempty"`
	TimeZone   *string            `json:"time_zone,omitempty"`
	Params     json.RawMessage    `json:"params,omitempty"`
	Options    *tasks.FileOptions `json:"options,omitempty"`
	Subject    *string            `json:"subject,omitempty"`
	SharedWith *[]string          `json:"shared_with,omitempty"`
	Paused     *bool              `json:"paused,omitempty"`
}

type Schedule struct {
	received

	ID            string            `json:"id"`
	Name          string            `json:"name"`
	Declared      bool              `json:"declared"`
	Service       string            `json:"service"`
	Definition    string            `json:"definition"`
	Kind          tasks.Kind        `json:"kind"`
	Title         string            `json:"title"`
	MainParameter string            `json:"main_parameter"`
	Params        json.RawMessage   `json:"params"`
	Options       tasks.FileOptions `json:"options"`
	Subject       string            `json:"subject"`
	SharedWith    []string          `json:"shared_with"`
	ReadOnly      bool              `json:"read_only"`
	Cron          string            `json:"cron"`
	TimeZone      string            `json:"time_zone"`
	NextAt        *time.Time        `json:"next_at"`
	Paused        bool              `json:"paused"`
	PausedReason  *Failure          `json:"paused_reason"`
	Recent        []DueTime         `json:"recent"`
	CreatedBy     User              `json:"created_by"`
	CreatedAt     time.Time         `json:"created_at"`
}

// DueTime has a task, or else the reason why it was skipped.
type DueTime struct {
	ScheduledFor time.Time     `json:"scheduled_for"`
	Manual       bool          `json:"manual"`
	TaskID       *string       `json:"task_id"`
	Status       *tasks.Status `json:"status"`
	Skipped      *Failure      `json:"skipped"`
}

type SchedulesHealth struct {
	Active           int64   `json:"active"`
	Paused           int64   `json:"paused"`
	Overdue          int64   `json:"overdue"`
	OldestDueSeconds float64 `json:"oldest_due_seconds"`
}

// AddSchedule makes a schedule that runs as the caller.
func (c *Client) AddSchedule(ctx context.Context, schedule NewSchedule) (*Schedule, error) {
	return call[Schedule](ctx, c, request{method: http.MethodPost, path: "/schedules", json: schedule})
}

// Schedules lists those of a scope, newest first.
func (c *Client) Schedules(ctx context.Context, scope string) iter.Seq2[Schedule, error] {
	return pages[Schedule](ctx, c, "/schedules", url.Values{"scope": {scope}})
}

// Schedule reads one schedule.
func (c *Client) Schedule(ctx context.Context, id string) (*Schedule, error) {
	return call[Schedule](ctx, c, request{method: http.MethodGet, path: route("schedules", id)})
}

// ChangeSchedule changes, pauses or resumes a schedule.
func (c *Client) ChangeSchedule(ctx context.Context, id string, change ScheduleChange) (*Schedule, error) {
	return call[Schedule](ctx, c, request{method: http.MethodPatch, path: route("schedules", id), json: change})
}

// DeleteSchedule leaves the schedule's tasks.
func (c *Client) DeleteSchedule(ctx context.Context, id string) error {
	_, err := call[struct{}](ctx, c, request{method: http.MethodDelete, path: route("schedules", id)})
	return err
}

// RunSchedule launches a schedule's task now. The idempotency key may be empty.
func (c *Client) RunSchedule(ctx context.Context, id, idempotencyKey string) (*Task, error) {
	header := http.Header{}
	if idempotencyKey != "" {
		header.Set("Idempotency-Key", idempotencyKey)
	}
	return call[Task](ctx, c, request{method: http.MethodPost, path: route("schedules", id, "run"), header: header})
}
