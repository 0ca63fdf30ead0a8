package rest

import (
	"encoding/json"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type Task struct {
	received

	ID              string            `json:"id"`
	Version         int64             `json:"version"`
	Service         string            `json:"service"`
	Definition      string            `json:"definition"`
	Kind            tasks.Kind        `json:"kind"`
	Title           string            `json:"title"`
	Subject         string            `json:"subject"`
	Status          tasks.Status      `json:"status"`
	Waiting         bool              `json:"waiting"`
	PendingCommand  *tasks.Command    `json:"pending_command"`
	AllowedCommands []tasks.Command   `json:"allowed_commands"`
	AllowedLinks    []tasks.LinkKind  `json:"allowed_links"`
	UndoUntil       *time.Time        `json:"undo_until,omitempty"`
	CorrectionTakes *string           `json:"correction_takes"`
	Editable        bool              `json:"editable"`
	MainParameter   string            `json:"main_parameter"`
	Snoozed         *Snooze           `json:"snoozed"`
	Progress        Progress          `json:"progress"`
	Counts          map[string]int64  `json:"counts"`
	Labels          map[string]string `json:"labels"`
	Params          json.RawMessage   `json:"params"`
	Options         tasks.FileOptions `json:"options"`
	DryRun          bool              `json:"dry_run"`
	Atomic          bool              `json:"atomic"`
	FinalSteps      bool              `json:"final_steps"`
	WholeFile       bool              `json:"whole_file"`
	Source          *FileInfo         `json:"source"`
	Link            *tasks.Link       `json:"link"`
	Followers       []Follower        `json:"followers"`
	ScheduleID      *string           `json:"schedule_id"`
	ScheduledFor    *time.Time        `json:"scheduled_for"`
	Error           *Failure          `json:"error"`
	Warnings        []Warning         `json:"warnings"`
	Result          json.RawMessage   `json:"result"`
	ResultFile      *FileInfo         `json:"result_file"`
	Changes         *ChangeSummary    `json:"changes"`
	Expired         bool              `json:"expired"`
	Dismissed       bool              `json:"dismissed"`
	CreatedBy       User              `json:"created_by"`
	TraceID         string            `json:"trace_id"`
	RequestID       string            `json:"request_id"`
	CreatedAt       time.Time         `json:"created_at"`
	StartedAt       *time.Time        `json:"started_at"`
	FinishedAt      *time.Time        `json:"finished_at"`

	ParentID      *string                `json:"parent_id"`
	Children      map[tasks.Status]int64 `json:"children"`
	SharedWith    []string               `json:"shared_with"`
	ShareableWith []string               `json:"shareable_with"`
	ReadOnly      bool                   `json:"read_only"`
}

// AtRest reports whether the task has ended or is paused, and no command is
// about to change that.
func (t *Task) AtRest() bool {
	return t.PendingCommand == nil && (t.Status.Ended() || t.Status == tasks.StatusPaused)
}

// The values of Task.CorrectionTakes.
const (
	TakesRejectedRows = "rejected_rows"
	TakesWholeFile    = "whole_file"
)

type Progress struct {
	Total      int64   `json:"total"`
	Processed  int64   `json:"processed"`
	Succeeded  int64   `json:"succeeded"`
	Rejected   int64   `json:"rejected"`
	Unread     int64   `json:"unread"`
	Finishing  bool    `json:"finishing"`
	Stage      string  `json:"stage"`
	PerSecond  float64 `json:"per_second"`
	ETASeconds *int64  `json:"eta_seconds"`
}

// Follower is a task that follows another up.
type Follower struct {
	tasks.Link

	Status    tasks.Status `json:"status"`
	CreatedAt time.Time    `json:"created_at"`
	CreatedBy User         `json:"created_by"`
	Visible   bool         `json:"visible"`
	DryRun    bool         `json:"dry_run"`
	TookOver  bool         `json:"took_over"`
}

type Snooze struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

// FileInfo leaves out the key in the object store.
type FileInfo struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type User struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Summary counts the tasks on a list.
type Summary struct {
	Active    int64 `json:"active"`
	Completed int64 `json:"completed"`
	Failed    int64 `json:"failed"`
	Cancelled int64 `json:"cancelled"`
}

// Removed is the live event for a task that has left the list.
type Removed struct {
	ID string `json:"id"`
}

// TaskChange is the body of PATCH /tasks/{id}.
type TaskChange struct {
	SharedWith *[]string `json:"shared_with"`
}
