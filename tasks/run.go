package tasks

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Run is a task as its handlers see it. Its methods are safe for concurrent
// use, and none of their effects is undone by a rollback.
type Run[P any] struct {
	// ID is the task's id. With a row number or a step name, it makes a stable
	// key for an effect outside the transaction.
	ID      string
	Actor   Actor
	Params  P
	Subject string
	// DryRun is true where the import will be rolled back.
	DryRun bool
	// Link is the way in which this import follows an earlier one, or "". A
	// repair, and most corrections, have only some of the original file's rows.
	Link LinkKind
	// ScheduleID is set if a schedule launched the task. ScheduledFor is then the due
	// time, with the offset of the schedule's time zone.
	ScheduleID   string
	ScheduledFor time.Time

	host seam.Run
}

// Rejected counts the rows that the import has rejected, up to its last
// checkpoint. That includes the rows that could not be parsed, which no handler
// sees. In After, it covers the whole file.
func (r *Run[P]) Rejected() int64 { return r.host.Rejected() }

// Columns names the columns that the import's file has. The field of any other
// column is zero in every row, as if its cells were empty.
func (r *Run[P]) Columns() []string { return r.host.Columns() }

// HasColumn reports whether the import's file has a column. An update should
// leave alone what the file lacks.
func (r *Run[P]) HasColumn(name string) bool { return slices.Contains(r.host.Columns(), name) }

// Log adds a line to the task's log, which its user reads.
func (r *Run[P]) Log(level slog.Level, message Text) { r.host.Log(level, message) }

// Logf is the short way to [Run.Log] at level info, in one language.
func (r *Run[P]) Logf(format string, args ...any) {
	r.host.Log(slog.LevelInfo, Text{"en": fmt.Sprintf(format, args...)})
}

// Logger is the service's log, with the task's, trace's and request's ids.
func (r *Run[P]) Logger() *slog.Logger { return r.host.Logger() }

// SetStage names what the task is doing now. Each stage also shows once in the
// task's timeline.
func (r *Run[P]) SetStage(stage Text) { r.host.SetStage(stage) }

// SetProgress reports a process's progress, in units of its choice; a total of
// zero is unknown. Imports and exports count their own rows, and ignore it.
func (r *Run[P]) SetProgress(done, total int64) { r.host.SetProgress(done, total) }

// Token returns a credential that names the actor and the task, for calling the
// service that audience names. It renews itself, so ask before each call.
func (r *Run[P]) Token(ctx context.Context, audience string) (string, error) {
	return r.host.Token(ctx, audience)
}

// ForbidCancel passes the point of no return: once it has returned nil, cancel
// is refused. It returns an error where a cancel came first.
func (r *Run[P]) ForbidCancel(ctx context.Context) error { return r.host.ForbidCancel(ctx) }

// WriteResultFile stores what write produces as a process's result file, in
// place of any earlier one. It becomes visible when the process completes.
func (r *Run[P]) WriteResultFile(ctx context.Context, name string, write func(io.Writer) error) error {
	return r.host.WriteResultFile(ctx, name, write)
}
