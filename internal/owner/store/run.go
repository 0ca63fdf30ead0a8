package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Run is a task as its owner stores it. The fields with a JSON name are the
// document in column state, and the others have columns of their own.
type Run struct {
	wire.Versioned
	tasks.Task `json:"task"`

	// Fixed at launch.
	TraceParent string        `json:"trace_parent,omitempty"`
	UniqueKey   string        `json:"unique_key,omitempty"`
	Pausable    bool          `json:"pausable,omitempty"`
	AtMostOnce  bool          `json:"at_most_once,omitempty"`
	Retention   time.Duration `json:"retention_ns"`
	// RepairOf is the import whose rejected rows a repair takes: the linked one,
	// or the last of its earlier repairs.
	RepairOf string `json:"repair_of,omitempty"`
	// Corrects is what the file of a correction is checked against.
	Corrects *sheet.Correction `json:"corrects,omitempty"`
	// AfterPartial says that the dry run which this import makes real was a repair or a correction.
	AfterPartial bool `json:"after_partial,omitempty"`
	// Refused is why the launch was turned down.
	Refused *tasks.Refusal `json:"refused,omitempty"`
	// Depth is the number of the task's ancestors, and ParentStep a digest of the name
	// of the step that launched it.
	Depth      int    `json:"depth,omitempty"`
	ParentStep string `json:"parent_step,omitempty"`

	// Seq is the number of the last event, and RowsSince as in wire.Event.
	Seq       int64 `json:"seq"`
	RowsSince int64 `json:"rows_since,omitempty"`
	// LogLines and ListedErrors count what events have carried, for their caps.
	LogLines     int `json:"log_lines,omitempty"`
	ListedErrors int `json:"listed_errors,omitempty"`

	// Stages has a digest of each stage that the log names.
	Stages []string `json:"stages,omitempty"`

	// CheckpointNo counts checkpoints. With Epoch it is the fence.
	CheckpointNo int64 `json:"checkpoint_no,omitempty"`
	// Provisional says that the counters belong to a transaction that is still open.
	Provisional bool `json:"provisional,omitempty"`
	// Failures, Crashes and Outages count since the last checkpoint.
	Outages  int `json:"outages,omitempty"`
	Failures int `json:"failures,omitempty"`
	Crashes  int `json:"crashes,omitempty"`
	// TimeHeld counts against the timeout.
	TimeHeld time.Duration `json:"time_held_ns,omitempty"`
	// ErrorsBeforeRetry is the number of rejected rows that no longer count
	// against max_errors.
	ErrorsBeforeRetry int64 `json:"forgiven,omitempty"`
	// Snoozed is set once a handler has snoozed.
	Snoozed bool `json:"snoozed,omitempty"`
	// NoCancel is set past the point of no return.
	NoCancel bool `json:"no_cancel,omitempty"`
	// Request is the pause or cancel that the worker has yet to obey.
	Request *wire.Answer `json:"request,omitempty"`
	// Draft is the file that a process wrote, until it completes.
	Draft *tasks.FileInfo `json:"draft,omitempty"`
	// Children counts the children that the task has launched.
	Children int `json:"children,omitempty"`
	// ParentPaused keeps a PENDING task out of the backlog, since it cannot be PAUSED.
	ParentPaused bool `json:"parent_paused,omitempty"`

	Version    int64           `json:"-"`
	Epoch      int64           `json:"-"`
	Checkpoint json.RawMessage `json:"-"`
	Held       bool            `json:"-"`
	Lapsed     bool            `json:"-"`
	// Dispatch is the number of its queue message, or 0 where it has none.
	Dispatch int64 `json:"-"`

	// unknown holds the fields of state that a newer version wrote.
	unknown fields
}

// Clone returns a copy that can be edited without touching r.
func (r *Run) Clone() *Run {
	clone := *r
	clone.Counts = maps.Clone(r.Counts)
	return &clone
}

// Load reads a run of the service.
func Load(ctx context.Context, db postgres.RowQuerier, service, id string) (*Run, error) {
	var run Run
	var state, stateExtra, checkpoint, checkpointExtra []byte
	err := db.QueryRow(ctx, `
		SELECT state::text, state_extra::text, checkpoint::text, checkpoint_extra::text, version, epoch,
			lease_until IS NOT NULL, coalesce(lease_until < clock_timestamp(), false),
			CASE WHEN dispatched_at IS NULL THEN 0 ELSE dispatch_no END
		FROM tasks.runs WHERE id = $1 AND service = $2`, id, service,
	).Scan(&state, &stateExtra, &checkpoint, &checkpointExtra, &run.Version, &run.Epoch, &run.Held, &run.Lapsed, &run.Dispatch)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, ErrNotFound
	}
	for column, document := range map[string]*[]byte{"state": &state, "checkpoint": &checkpoint} {
		// Version 1 with client_encoding=UTF8 stored them in a single-byte database's own encoding.
		if err == nil && !utf8.Valid(*document) {
			err = db.QueryRow(ctx, `SELECT convert_to(`+column+`::text, 'UTF8') FROM tasks.runs WHERE id = $1`, id).Scan(document)
		}
	}
	if err == nil {
		err = run.decodeState(state, stateExtra)
	}
	if err == nil {
		run.Checkpoint, err = withExtra(checkpoint, checkpointExtra)
	}
	if err != nil {
		return nil, fmt.Errorf("read task %s: %w", id, err)
	}
	return &run, nil
}

// KeyHolder returns the id of the unfinished task that holds run's unique key,
// or "" where it has ended since.
func KeyHolder(ctx context.Context, db postgres.RowQuerier, run *Run) (id string, err error) {
	err = db.QueryRow(ctx, `
		SELECT coalesce((SELECT id::text FROM tasks.runs
			WHERE service = $1 AND tenant = $2 AND unique_key = $3 AND status IN ('PENDING', 'RUNNING', 'PAUSED')), '')`,
		run.Service, run.Actor.Tenant, run.UniqueKey).Scan(&id)
	return id, err
}

// Known reports whether the id is or ever was a task's.
func Known(ctx context.Context, db postgres.RowQuerier, id string) (known bool, err error) {
	err = db.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM tasks.runs WHERE id = $1) OR EXISTS (SELECT FROM tasks.tombstones WHERE id = $1)`,
		id).Scan(&known)
	return known, err
}

// FindAnswer returns the stored answer to a command, or nil.
func FindAnswer(ctx context.Context, db postgres.RowQuerier, taskID, commandID string) (answer *wire.Answer, err error) {
	err = db.QueryRow(ctx, `SELECT (SELECT answer FROM tasks.commands WHERE task_id = $1 AND id = $2)`,
		taskID, commandID).Scan(&answer)
	return answer, err
}

// IsPartial reports whether an import follows another in a way that may bring only some of its rows.
func (r *Run) IsPartial() bool {
	return r.AfterPartial || r.Link != nil && (r.Link.Kind == tasks.LinkRepair || r.Link.Kind == tasks.LinkCorrection)
}
