package store

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/unicode/norm"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Statuses are all the states of a task.
var Statuses = []tasks.Status{
	tasks.StatusPending, tasks.StatusRunning, tasks.StatusPaused,
	tasks.StatusCompleted, tasks.StatusCompletedWithErrors, tasks.StatusFailed, tasks.StatusCancelled,
}

// Listing says on whose lists a task is.
type Listing string

// The listings.
const (
	Listed Listing = "listed"
	// Dismissed is off its user's list, and still on the admins'.
	Dismissed Listing = "dismissed"
	// Child is the listing of every task that has a parent.
	Child Listing = "child"
	// Withdrawn is a launch whose refusal went to the requester. No one sees it.
	Withdrawn Listing = "withdrawn"
)

// Task is the state that the owner last reported, and the center's own fields.
type Task struct {
	tasks.Task

	// Version grows with each change, the center's own too.
	Version int64
	Listing Listing
	// Asked is the newest unanswered command, other than the launch.
	Asked tasks.Command
	// Family is set for an ended import that has a link or a follower.
	Family followup.Family
	// Children counts the children of a parent by status, and is nil for any other task.
	Children map[tasks.Status]int64
}

// Pending is the command that was requested and is not yet applied.
func (t *Task) Pending() tasks.Command {
	if t.Asked != "" && !t.Final() {
		return t.Asked
	}
	return t.PendingCommand
}

// Final reports whether no command can ever change the task again.
func (t *Task) Final() bool {
	return t.Expired || (t.Status.Ended() && !slices.Contains(t.AllowedCommands, tasks.CommandRetry))
}

// Allowed lists the commands that make sense now. Only a cancel can overtake a
// command that is on its way.
func (t *Task) Allowed() []tasks.Command {
	switch {
	case t.Final() || t.Asked == tasks.CommandCancel:
		return nil
	case t.Status == tasks.StatusFailed && !t.Options.DryRun && t.Family.Successor(&t.Task) != nil:
		return nil
	case t.Asked == "":
		return t.AllowedCommands
	case t.Asked == tasks.CommandRetry || slices.Contains(t.AllowedCommands, tasks.CommandCancel):
		return []tasks.Command{tasks.CommandCancel}
	}
	return nil
}

const taskColumns = `t.state, t.created_at, t.version, t.listing, coalesce(t.asked, ''), coalesce(t.schedule_id::text, ''), t.scheduled_for,
	coalesce(t.parent_id::text, ''), ` + sharedWithColumn + `, ` + childCountsColumn

// scanTask reads taskColumns, and then any further columns into more.
func scanTask(row pgx.Row, more ...any) (*Task, error) {
	var task Task
	var createdAt time.Time
	var parentID string
	var sharedWith []string
	var scheduleID string
	var scheduledFor *time.Time
	err := row.Scan(append([]any{&task.Task, &createdAt, &task.Version, &task.Listing, &task.Asked, &scheduleID, &scheduledFor,
		&parentID, &sharedWith, &task.Children}, more...)...)
	// The column never changes, so lists and their cursors agree with the task.
	task.CreatedAt = createdAt
	task.ParentID, task.SharedWith = parentID, sharedWith
	if scheduledFor != nil {
		task.ScheduleID, task.ScheduledFor = scheduleID, *scheduledFor
	}
	return &task, orNotFound(err)
}

func rowToTask(row pgx.CollectableRow) (*Task, error) { return scanTask(row) }

// Task returns a task, whatever its listing.
func (s *Store) Task(ctx context.Context, id string) (*Task, error) {
	task, err := one(ctx, s.pool, rowToTask, `SELECT `+taskColumns+` FROM center.tasks t WHERE id = $1`, id)
	if err != nil {
		return nil, err
	}
	return task, s.addFamilies(ctx, task)
}

// Tasks returns those of the tasks that exist, in the order of their ids.
func (s *Store) Tasks(ctx context.Context, ids []string) ([]*Task, error) {
	return s.queryTasks(ctx, `SELECT `+taskColumns+` FROM center.tasks t WHERE id = ANY($1::uuid[]) ORDER BY id`, ids)
}

func (s *Store) queryTasks(ctx context.Context, sql string, args ...any) ([]*Task, error) {
	found, err := collect(ctx, s.pool, rowToTask, sql, args...)
	if err != nil {
		return nil, err
	}
	return found, s.addFamilies(ctx, found...)
}

// Dismiss takes a task off its user's list, and reports false where it has not
// ended or is about to be retried. A record, unless nil, is added to its log.
func (s *Store) Dismiss(ctx context.Context, id string, record *wire.LogLine) (dismissed bool, err error) {
	line, err := toJSON(record)
	if err != nil {
		return false, err
	}
	// The line takes a place after all those of the task's last event.
	err = s.pool.QueryRow(ctx, `
		WITH task AS (
			SELECT id, seq, listing FROM center.tasks
			WHERE id = $1 AND finished_at IS NOT NULL AND asked IS DISTINCT FROM 'retry' AND listing <> 'withdrawn' FOR UPDATE
		), dismissed AS (
			UPDATE center.tasks SET listing = 'dismissed', version = version + 1 WHERE id = (SELECT id FROM task)
		), logged AS (
			INSERT INTO center.details (task_id, kind, rank, seq, place, body)
			SELECT id, 'log', 0, seq, $3, $2::text::json FROM task WHERE $2 <> 'null' AND listing = 'listed' ON CONFLICT DO NOTHING)
		SELECT EXISTS (SELECT FROM task)`, id, line, math.MaxInt32).Scan(&dismissed)
	return dismissed, err
}

// dryRunWords are those with which a list marks a dry run.
var dryRunWords = []string{"dry run", "simulación", "проверка"}

// taskRow holds the columns that derive from a task's state. Empty text stands
// for NULL.
type taskRow struct {
	subjectKey, linkedTo, uploadID string
	finishedAt                     *time.Time
	search, state                  string
}

func (s *Store) rowOf(task *tasks.Task) (row taskRow, err error) {
	if task.Subject != "" {
		row.subjectKey = KeyOf(task.Actor.Tenant, task.Subject)
	}
	if task.Link != nil && IsID(task.Link.TaskID) {
		row.linkedTo = task.Link.TaskID
	}
	words := append(slices.Sorted(maps.Values(task.Title)), task.Definition, task.Subject, task.Actor.Name)
	if task.Source != nil {
		words = append(words, task.Source.Name)
		if !task.Expired {
			row.uploadID = uploadAt(task.Source.Key)
		}
	}
	if task.Options.DryRun {
		words = append(words, dryRunWords...)
	}
	if s.MainParameter != nil {
		words = append(words, slices.Compact(slices.Sorted(maps.Values(s.MainParameter(task))))...)
	}
	if task.ResultFile != nil {
		words = append(words, task.ResultFile.Name)
	}
	if task.Status.Ended() {
		row.finishedAt = new(endOf(task))
	}
	row.search = searchable(strings.Join(words, "\n"))
	row.state, err = toJSON(task)
	return row, err
}

// endOf is column finished_at of a task that has ended.
func endOf(task *tasks.Task) time.Time {
	if task.FinishedAt.IsZero() {
		return task.CreatedAt
	}
	return task.FinishedAt
}

// searchable drops case and accents. It is done here because what Postgres does
// with them depends on its locale and extensions.
func searchable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(storable(text)))
}
