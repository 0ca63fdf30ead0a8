package wire

import (
	"encoding/json"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Heartbeat is a worker's report, repeated every few seconds.
type Heartbeat struct {
	Versioned
	Service     string       `json:"service"`
	WorkerID    string       `json:"worker_id"`
	StartedAt   time.Time    `json:"started_at"`
	Concurrency int          `json:"concurrency"`
	Running     int          `json:"running"`
	Definitions []Definition `json:"definitions"`
	// Health is nil while the worker cannot reach its database.
	Health *Health `json:"health,omitempty"`
	// Problems has the codes of what has lately stopped this worker's tasks.
	Problems []string `json:"problems,omitempty"`
	// Schedules is the digest of those that the worker declares, or NoSchedules. It
	// is empty from a worker that knows nothing of schedules.
	Schedules string `json:"schedules,omitempty"`
}

// The problems that a worker reports.
const (
	ProblemLockWait    = "lock_wait"
	ProblemNoSpace     = "no_space"
	ProblemStoreDenied = "store_denied"
)

// Definition is a catalog entry.
type Definition struct {
	Name  string     `json:"name"`
	Kind  tasks.Kind `json:"kind"`
	Title tasks.Text `json:"title"`
	// Labels translates parameters ("mode"), their values ("mode.upsert"),
	// columns and named counts.
	Labels       map[string]tasks.Text `json:"labels,omitempty"`
	Roles        []string              `json:"roles,omitempty"`
	ParamsSchema json.RawMessage       `json:"params_schema"`
	Columns      []sheet.Column        `json:"columns,omitempty"`
	GroupBy      []string              `json:"group_by,omitempty"`
	Pausable     bool                  `json:"pausable,omitempty"`
	Atomic       bool                  `json:"atomic,omitempty"`
	AllowsDryRun bool                  `json:"allows_dry_run,omitempty"`
	// FinalSteps says that an import has steps after its rows.
	FinalSteps bool `json:"final_steps,omitempty"`
	// WholeFile and MaxErrors are as in tasks.Import.
	WholeFile bool   `json:"whole_file,omitempty"`
	MaxErrors *int64 `json:"max_errors,omitempty"`
	// Suggests says that a worker answers a [Suggest] about it.
	Suggests bool `json:"suggests,omitempty"`
	// Undoable says that an import can reverse the changes that it records.
	Undoable bool `json:"undoable,omitempty"`
	// RepairsUnread says that a repair also takes the rows that an import never
	// read. Older workers take only the rejected ones.
	RepairsUnread bool `json:"repairs_unread,omitempty"`
	// TenantReadsResult is as in tasks.Process.
	TenantReadsResult bool `json:"tenant_reads_result,omitempty"`
}

// Health is a service's state as its own database has it.
type Health struct {
	// Stranded counts the tasks whose lease has lapsed.
	Stranded int `json:"stranded"`
	// Stalled counts the held tasks that have long made no progress.
	Stalled int `json:"stalled"`
	// Backlog counts the tasks that wait for a worker.
	Backlog int `json:"backlog"`
	// OutboxEvents counts the events that the center has not acknowledged.
	OutboxEvents int `json:"outbox_events"`
	// OldestEventSeconds is the age of the oldest of them.
	OldestEventSeconds float64 `json:"oldest_event_seconds"`
	// FailingCleanups counts the ended tasks whose OnEnd hook, or the tidying of
	// whose files, has failed and is being tried again.
	FailingCleanups int `json:"failing_cleanups"`
	// WaitingParents counts the processes that wait for their children.
	WaitingParents int `json:"waiting_parents"`
}
