package tasks

import (
	"encoding/json"
	"time"
)

// Task is the visible state of one launch of a definition.
type Task struct {
	// ID is a UUIDv7.
	ID         string          `json:"id"`
	Service    string          `json:"service"`
	Definition string          `json:"definition"`
	Kind       Kind            `json:"kind"`
	Title      Text            `json:"title,omitempty"`
	Subject    string          `json:"subject,omitempty"`
	Actor      Actor           `json:"actor"`
	Params     json.RawMessage `json:"params,omitempty"`
	Options    FileOptions     `json:"options,omitzero"`
	Source     *FileInfo       `json:"source,omitempty"`
	Link       *Link           `json:"link,omitempty"`
	TraceID    string          `json:"trace_id,omitempty"`
	RequestID  string          `json:"request_id,omitempty"`
	// ScheduleID is set if a schedule launched the task, and ScheduledFor is the due time.
	ScheduleID   string    `json:"schedule_id,omitempty"`
	ScheduledFor time.Time `json:"scheduled_for,omitzero"`
	// ParentID is the process that launched the task with [Tx.LaunchChild], and RootID
	// the top of that tree.
	ParentID string `json:"parent_id,omitempty"`
	RootID   string `json:"root_id,omitempty"`
	// SharedWith is [Launch.SharedWith]. Later changes are known only to the center.
	SharedWith []string `json:"shared_with,omitempty"`

	Status Status `json:"status"`
	// Waiting is true for a RUNNING task that no worker holds.
	Waiting bool `json:"waiting,omitempty"`
	// SnoozedUntil is set while it waits because of a [Snooze], and SnoozeReason
	// where that came from [SnoozeBecause].
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	SnoozeReason Text      `json:"snooze_reason,omitempty"`
	// PendingCommand is a pause or cancel that the worker has yet to obey.
	PendingCommand  Command   `json:"pending_command,omitempty"`
	AllowedCommands []Command `json:"allowed_commands,omitempty"`
	Progress        Progress  `json:"progress,omitzero"`
	// Counts holds the totals of [Tx.Count].
	Counts map[string]int64 `json:"counts,omitempty"`
	Error  *Failure         `json:"error,omitempty"`
	// Warnings say what an import assumed about its file, and what a sync left undone.
	Warnings []Warning `json:"warnings,omitempty"`
	// Result is the JSON of what a process returned.
	Result json.RawMessage `json:"result,omitempty"`
	// ResultFile is an export's file, an import's rejected rows, or the file
	// that a process wrote.
	ResultFile *FileInfo `json:"result_file,omitempty"`
	// Changes counts what [Tx.RecordChange] has recorded, if anything.
	Changes *ChangeSummary `json:"changes,omitempty"`
	// Expired is true once retention has removed the run state and the files.
	Expired bool `json:"expired,omitempty"`

	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"started_at,omitzero"`
	FinishedAt time.Time `json:"finished_at,omitzero"`
}

// Progress says how far a task has come, in rows or in a process's own units.
type Progress struct {
	// Total is zero while it is unknown.
	Total     int64 `json:"total,omitempty"`
	Succeeded int64 `json:"succeeded,omitempty"`
	Rejected  int64 `json:"rejected,omitempty"`
	// RolledBack counts the good rows of an atomic import that stopped.
	RolledBack int64 `json:"rolled_back,omitempty"`
	Stage      Text  `json:"stage,omitempty"`
	// PerSecond is the recent speed, and zero while no worker holds the task.
	PerSecond float64 `json:"per_second,omitempty"`
}

// Processed is Succeeded plus Rejected.
func (p Progress) Processed() int64 { return p.Succeeded + p.Rejected }

// FileInfo describes a file in the object store.
type FileInfo struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	Size int64  `json:"size"`
	// SHA256 is in hex. Only sources have one.
	SHA256 string `json:"sha256,omitempty"`
}

// Link ties an import to the earlier one that it follows.
type Link struct {
	TaskID string   `json:"task_id"`
	Kind   LinkKind `json:"kind"`
}

// LinkKind says how an import follows another.
type LinkKind string

// The kinds of link.
const (
	// LinkForReal imports the file of a dry run, with its options.
	LinkForReal LinkKind = "for_real"
	// LinkRepair takes the rows of the same file that were rejected or never read.
	LinkRepair LinkKind = "repair"
	// LinkCorrection imports a corrected file.
	LinkCorrection LinkKind = "correction"
	// LinkUndo reverses the changes that the import recorded. It has no file.
	LinkUndo LinkKind = "undo"
)

// RowError says why one row of an import was rejected.
type RowError struct {
	// Row is the number that a spreadsheet shows.
	Row int64 `json:"row"`
	// Column and Value are empty where the whole row is at fault. Value is
	// also empty for a sensitive column.
	Column  string `json:"column,omitempty"`
	Value   string `json:"value,omitempty"`
	Code    string `json:"code"`
	Message Text   `json:"message"`
	// Suggestions are those of the [Rejection]. A sensitive column has none.
	Suggestions []string `json:"suggestions,omitempty"`
	// Also lists the row's other bad cells. They share its Row, and have no Also.
	Also []RowError `json:"also,omitempty"`
}
