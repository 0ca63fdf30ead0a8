package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Place is where a save puts a task.
type Place int

// The places.
const (
	// Stay leaves its lease and its place in the backlog as they are.
	Stay Place = iota
	// Hold takes or renews a lease that lasts for Change.Delay.
	Hold
	// Queue makes it ready for a worker after Change.Delay.
	Queue
	// Park leaves it neither held nor queued.
	Park
)

// Change is what a save does besides storing the run.
type Change struct {
	Place Place
	Delay time.Duration
	// Event goes to the outbox, unless Quiet is set. Only a change of nothing but
	// progress may be quiet.
	Event wire.Event
	Quiet bool
	// Checkpointed stores Run.Checkpoint.
	Checkpointed bool
	// Steps are added to the stored checkpoint without rewriting it.
	Steps map[string]Step
	// Interruptible marks the start of an attempt that can give up its slot.
	Interruptible bool
	// WorkerLock is the advisory lock that shows the claiming worker to be alive, or 0.
	WorkerLock int64
	// AwaitedStep is the digest of the step whose children a parked parent waits for.
	AwaitedStep string
	// Progressed restarts the clock that finds stalled tasks.
	Progressed bool
	// IfLapsed applies the save only while the lease is lapsed.
	IfLapsed bool
	// Cleanup adds a cleanup job.
	Cleanup bool
	// Restated says that the event's batches and answers are stored already.
	Restated bool
}

// Insert stores a new run with its first event, in one statement. It reports
// false where the id, the unique key or a repair's rows are taken, and leaves a surrounding
// transaction usable.
func Insert(ctx context.Context, db postgres.RowQuerier, run *Run, change Change) (bool, error) {
	state, extra, err := run.encodeState()
	if err != nil {
		return false, err
	}
	var sourceKey string
	if run.Source != nil {
		sourceKey = run.Source.Key
	}
	args := arguments{
		run.ID, run.Service, run.Definition, run.Actor.Tenant, string(run.Status), run.UniqueKey, sourceKey, state,
		change.Place == Queue, change.Delay.Seconds(), run.expiresAt(), run.rowsTaken(), run.follows(), extra, run.ParentID, run.ParentStep,
	}
	inserted, err := write(ctx, db, run, change, args, `
		INSERT INTO tasks.runs (id, service, definition, tenant, status, version, unique_key, source_key, state, ready_at, expires_at, repair_of, follows, state_extra, parent_id, parent_step)
		SELECT $1::uuid, $2::text, $3::text, $4::text, $5::text, 1, nullif($6, ''), nullif($7, ''), $8::text::json,
			CASE WHEN $9 THEN clock_timestamp() + make_interval(secs => $10) END, $11::timestamptz, nullif($12, '')::uuid, nullif($13, '')::uuid, $14::text::json,
			nullif($15, '')::uuid, nullif($16, '') `+fromArguments+`
		ON CONFLICT DO NOTHING`)
	run.Version = 1
	return inserted, err
}

// Save stores a run and its event in one statement, provided that nobody has
// saved it since it was read. It is the only way in which a task's state changes.
func Save(ctx context.Context, db postgres.RowQuerier, run *Run, change Change) error {
	state, extra, err := run.encodeState()
	if err != nil {
		return err
	}
	args := arguments{run.ID, run.Version, string(run.Status), run.Epoch, state, run.expiresAt(), string(run.PendingCommand), extra}
	var query strings.Builder
	query.WriteString(`UPDATE tasks.runs SET version = version + 1, status = $3, epoch = $4, state = $5::text::json, expires_at = $6, pending_command = $7, state_extra = $8::text::json`)
	after := func() string {
		return "clock_timestamp() + make_interval(secs => " + args.add(change.Delay.Seconds()) + ")"
	}
	switch change.Place {
	case Hold:
		query.WriteString(", dispatched_at = NULL, ready_at = NULL, lease_until = " + after())
	case Queue:
		query.WriteString(", dispatched_at = NULL, lease_until = NULL, interruptible_since = NULL, ready_at = " + after())
	case Park:
		query.WriteString(", dispatched_at = NULL, lease_until = NULL, interruptible_since = NULL, ready_at = NULL")
	case Stay:
	}
	if change.Checkpointed {
		extra, err := extraOf(run.Checkpoint, version1Checkpoint)
		if err != nil {
			return err
		}
		query.WriteString(", checkpoint = " + args.add(string(run.Checkpoint)) + "::text::json, checkpoint_extra = " + args.add(extra) + "::text::json")
	}
	if run.Children > 0 {
		query.WriteString(", has_children = true")
	}
	if run.Children > 0 && change.Place == Park {
		query.WriteString(", awaited_step = nullif(" + args.add(change.AwaitedStep) + ", '')")
	}
	if change.Steps != nil {
		query.WriteString(", has_steps = true")
	}
	if change.WorkerLock != 0 {
		query.WriteString(", worker_lock_epoch = $4, worker_lock = " + args.add(change.WorkerLock))
	}
	if change.Interruptible {
		query.WriteString(", interruptible_since = clock_timestamp()")
	}
	if run.RepairOf != "" && run.rowsTaken() == "" {
		query.WriteString(", repair_of = NULL")
	}
	if change.Progressed {
		query.WriteString(", progress_at = clock_timestamp()")
	}
	query.WriteString(" " + fromArguments + " WHERE id = $1::uuid AND version = $2")
	if change.IfLapsed {
		query.WriteString(" AND lease_until < clock_timestamp()")
	}

	saved, err := write(ctx, db, run, change, args, query.String())
	if violation, ok := errors.AsType[*pgconn.PgError](err); ok && violation.ConstraintName == "runs_unique_key" {
		return ErrKeyTaken
	}
	if err != nil {
		return err
	}
	if !saved {
		return ErrStale
	}
	run.Version++
	return nil
}

// rowsTaken is RepairOf, unless the run leaves those rows to another repair.
func (r *Run) rowsTaken() string {
	if r.Options.DryRun || r.Refused != nil || (r.Status == tasks.StatusCancelled && r.Progress.Processed() == 0) {
		return ""
	}
	return r.RepairOf
}

// follows is the linked task. A launch that was refused may name anything.
func (r *Run) follows() string {
	if r.Link == nil || r.Refused != nil || uuid.Validate(r.Link.TaskID) != nil {
		return ""
	}
	return r.Link.TaskID
}

// expiresAt stays set on an expired run, until it is deleted.
func (r *Run) expiresAt() *time.Time {
	if !r.Status.Ended() {
		return nil
	}
	return new(r.FinishedAt.Add(r.Retention))
}

// write runs a statement on tasks.runs and, if that takes a row, the inserts
// that go with the change.
func write(ctx context.Context, db postgres.RowQuerier, run *Run, change Change, args arguments, statement string) (bool, error) {
	var failed error
	document := func(value any) string {
		encoded, err := json.Marshal(value)
		failed = errors.Join(failed, err)
		return args.add(string(encoded)) + "::text::json"
	}
	var inserts []string
	insert := func(into, values, onConflict string) {
		inserts = append(inserts, fmt.Sprintf(", insert%d AS (INSERT INTO tasks.%s SELECT %s FROM run %s%s)", len(inserts), into, values, joinArguments, onConflict))
	}
	for name, step := range change.Steps {
		insert("steps", "id, "+args.add(Digest(name))+", "+document(name)+", "+document(step),
			" ON CONFLICT (task_id, name_digest) DO UPDATE SET step = excluded.step")
	}
	event := &change.Event
	if !change.Quiet {
		payload, err := wire.Encode(event)
		failed = errors.Join(failed, err)
		insert("outbox (service, payload)", "service, "+args.add(payload), "")
	}
	if !change.Quiet && !change.Restated {
		for _, batch := range event.Batches {
			insert("batches", "id, "+args.add(event.Seq)+", "+document(batch), "")
		}
		for _, answer := range event.Answers {
			if answer.Command != tasks.CommandLaunch {
				// A doubled command is answered again.
				insert("commands", "id, "+args.add(answer.CommandID)+"::uuid, "+document(answer), " ON CONFLICT DO NOTHING")
			}
		}
	}
	if change.Cleanup {
		insert("endings (service, task, trace)", "service, "+document(run.Task)+", "+args.add(run.TraceParent), "")
	}
	var written bool
	w := writing{statement: statement, inserts: strings.Join(inserts, "")}
	if group, grouped := db.(*Group); failed == nil && grouped {
		written, failed = group.write(ctx, w, args)
	} else if failed == nil {
		failed = db.QueryRow(ctx, w.single(), args...).Scan(&written)
	}
	if failed != nil {
		return false, fmt.Errorf("save task %s: %w", run.ID, failed)
	}
	return written, nil
}
