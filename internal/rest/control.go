package rest

import (
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type Readiness struct {
	Ready  bool            `json:"ready"`
	Checks map[string]bool `json:"checks"`
	// Problems has the code of each failed check.
	Problems map[string]string `json:"problems"`
}

// ServerProblem says what is wrong with a server, and how to fix it.
type ServerProblem struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

type Health struct {
	Redis          bool            `json:"redis"`
	EventStreamLag int64           `json:"event_stream_lag"`
	Services       []ServiceHealth `json:"services"`
	Problems       []ServerProblem `json:"problems"`
	Webhooks       WebhooksHealth  `json:"webhooks"`
	Schedules      SchedulesHealth `json:"schedules"`
}

type ServiceHealth struct {
	Service                        string                 `json:"service"`
	Status                         string                 `json:"status"`
	Workers                        []Worker               `json:"workers"`
	Tasks                          map[tasks.Status]int64 `json:"tasks"`
	Stranded                       *int                   `json:"stranded"`
	Stalled                        *int                   `json:"stalled"`
	FailingCleanups                *int                   `json:"failing_cleanups"`
	WaitingParents                 *int                   `json:"waiting_parents"`
	SharedTasks                    int64                  `json:"shared_tasks"`
	Backlog                        *int                   `json:"backlog"`
	OutboxEvents                   *int                   `json:"outbox_events"`
	OldestUnsentEventSeconds       *float64               `json:"oldest_unsent_event_seconds"`
	StreamLag                      int64                  `json:"stream_lag"`
	UnansweredCommands             int64                  `json:"unanswered_commands"`
	OldestUnansweredCommandSeconds float64                `json:"oldest_unanswered_command_seconds"`
	DeadLetters                    int64                  `json:"dead_letters"`
	Outdated                       int64                  `json:"outdated"`
	Problems                       []ServerProblem        `json:"problems"`
}

type Worker struct {
	ID          string    `json:"id"`
	StartedAt   time.Time `json:"started_at"`
	Concurrency int       `json:"concurrency"`
	Running     int       `json:"running"`
	Database    bool      `json:"database"`
}

// Reconciliation says what a reconcile did.
type Reconciliation struct {
	EventsRelayed     int      `json:"events_relayed"`
	CommandsPublished int      `json:"commands_published"`
	Services          []*Sweep `json:"services"`
}

type Sweep struct {
	Service           string `json:"service"`
	Answered          bool   `json:"answered"`
	LeasesRecovered   int    `json:"leases_recovered"`
	TasksRedispatched int    `json:"tasks_redispatched"`
	EventsPublished   int    `json:"events_published"`
	TasksExpired      int    `json:"tasks_expired"`
	TasksCorrected    int    `json:"tasks_corrected"`
}

type DeadLetter struct {
	ID        string    `json:"id"`
	Service   string    `json:"service"`
	Key       string    `json:"key"`
	Error     string    `json:"error"`
	Attempts  int       `json:"attempts"`
	Payload   string    `json:"payload"`
	Size      int       `json:"size"`
	CreatedAt time.Time `json:"created_at"`
}
