package store

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// SchedulesToVisit returns the ids of up to limit schedules that are due, and of as
// many that have a task whose end is not yet counted. A declared schedule is due
// only if its service is among declaring.
func (s *Store) SchedulesToVisit(ctx context.Context, now time.Time, declaring []string, limit int) ([]string, error) {
	return collect(ctx, s.pool, pgx.RowTo[string], `
		(SELECT id::text FROM center.schedules WHERE next_at <= $1 AND removed_at IS NULL AND (name = '' OR service = ANY($2::text[]))
			ORDER BY next_at LIMIT $3)
		UNION
		(SELECT s.id::text FROM center.schedules s, LATERAL (
				SELECT FROM center.tasks WHERE id = ANY(s.watched) AND finished_at IS NOT NULL LIMIT 1) ended
			WHERE watched <> '{}' AND removed_at IS NULL LIMIT $3)`, now, declaring, limit)
}

// ScheduleEdit is a locked schedule. Its changes and its launches commit together.
type ScheduleEdit struct {
	*Schedule
	// Statuses are those of its Watched tasks. A withdrawn or deleted task has none.
	Statuses map[string]tasks.Status
	// Busy is set if any of its tasks is unfinished.
	Busy bool

	store *Store
	tx    pgx.Tx
}

// EditSchedule saves what edit makes of a schedule. Unless told to wait, it takes one
// that is being edited for ErrNotFound.
func (s *Store) EditSchedule(ctx context.Context, id string, wait bool, edit func(*ScheduleEdit) error) error {
	lock := `SELECT FROM center.schedules WHERE id = $1 AND removed_at IS NULL FOR UPDATE`
	if !wait {
		lock += ` SKIP LOCKED`
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) (err error) {
		if err := tx.QueryRow(ctx, lock, id).Scan(); err != nil {
			return orNotFound(err)
		}
		// These come after the lock, so that they see all that the last edit stored.
		ed := &ScheduleEdit{store: s, tx: tx}
		if ed.Schedule, err = one(ctx, tx, rowToSchedule, selectSchedules+`id = $1`, id); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `SELECT (`+selectStatuses+`),
			EXISTS (SELECT FROM center.tasks WHERE schedule_id = $2 AND status IN ('PENDING', 'RUNNING', 'PAUSED'))`,
			ed.Watched, id).Scan(&ed.Statuses, &ed.Busy); err != nil {
			return err
		}
		if err := edit(ed); err != nil {
			return err
		}
		batch := &pgx.Batch{}
		if err := queueSchedule(batch, ed.Schedule); err != nil {
			return err
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

// Launch is [Store.Launch] within the edit. It returns ErrKeyTaken if the task exists.
func (ed *ScheduleEdit) Launch(ctx context.Context, launch Launch) error {
	var exists bool
	if err := ed.tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM center.tasks WHERE id = $1)`, launch.Task.ID).Scan(&exists); err != nil {
		return err
	}
	if exists {
		return ErrKeyTaken
	}
	return ed.store.launchIn(ctx, ed.tx, launch)
}

const selectStatuses = `SELECT json_object_agg(id, status) FROM center.tasks WHERE id = ANY($1::uuid[]) AND listing <> 'withdrawn'`

// TaskStatuses has no entry for a task that is withdrawn or deleted.
func (s *Store) TaskStatuses(ctx context.Context, ids []string) (statuses map[string]tasks.Status, err error) {
	err = s.pool.QueryRow(ctx, selectStatuses, ids).Scan(&statuses)
	return statuses, err
}

// queueScheduled ties tasks to their schedules, also those that the center first learns
// of from a resync.
func queueScheduled(batch *pgx.Batch, events []*wire.Event) {
	var ids, schedules []string
	var times []time.Time
	for _, event := range events {
		if task := event.Task; IsID(task.ScheduleID) {
			ids, schedules, times = append(ids, task.ID), append(schedules, task.ScheduleID), append(times, task.ScheduledFor)
		}
	}
	if len(ids) > 0 {
		batch.Queue(`UPDATE center.tasks t SET schedule_id = e.schedule_id, scheduled_for = e.due
			FROM unnest($1::uuid[], $2::uuid[], $3::timestamptz[]) AS e (id, schedule_id, due)
			WHERE t.id = ANY($1::uuid[]) AND t.id = e.id AND t.schedule_id IS NULL`, ids, schedules, times)
	}
}

// ReplaceDeclaredSchedules gives plan the schedules that a service has declared, by id,
// even removed ones. From then on the service has those that plan returns.
func (s *Store) ReplaceDeclaredSchedules(ctx context.Context, service string, plan func(stored map[string]Schedule) []Schedule) error {
	service = storable(service)
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, "center.schedules:"+service); err != nil {
			return err
		}
		all, err := collect(ctx, tx, rowToSchedule, selectSchedules+`service = $1 AND name <> '' FOR UPDATE OF s`, service)
		if err != nil {
			return err
		}
		stored := make(map[string]Schedule, len(all))
		for _, schedule := range all {
			stored[schedule.ID] = *schedule
		}
		batch := &pgx.Batch{}
		for _, schedule := range plan(stored) {
			if !reflect.DeepEqual(schedule, stored[schedule.ID]) {
				if err := queueSchedule(batch, &schedule); err != nil {
					return err
				}
			}
			delete(stored, schedule.ID)
		}
		maps.DeleteFunc(stored, func(_ string, schedule Schedule) bool { return schedule.Removed })
		batch.Queue(`UPDATE center.schedules SET removed_at = now() WHERE id = ANY($1::uuid[])`, slices.Collect(maps.Keys(stored)))
		return tx.SendBatch(ctx, batch).Close()
	})
}
