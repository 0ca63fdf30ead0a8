package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// ErrTooManySchedules says that the user has reached the limit of schedules.
var ErrTooManySchedules = errors.New("the user has too many schedules")

// Schedule is a launch that is repeated.
type Schedule struct {
	ID, Service string
	// Name is empty unless the service declares the schedule.
	Name      string
	CreatedAt time.Time
	// NextAt is nil while it is paused.
	NextAt *time.Time
	// Removed is set once the service no longer declares it.
	Removed bool
	// Watched are its tasks whose end has yet to be counted.
	Watched []string
	ScheduleState
	// SeenAt is the time of its user's latest request. A declared schedule has none.
	SeenAt *time.Time
}

// ScheduleState is the part of a schedule that no query looks into.
type ScheduleState struct {
	// Actor, in a user's schedule, is read as of that user's latest request.
	Actor    tasks.Actor `json:"actor"`
	Cron     string      `json:"cron"`
	TimeZone string      `json:"time_zone"`
	Launch   wire.Launch `json:"launch"`
	// Paused says why it is, and is nil otherwise.
	Paused *tasks.Failure `json:"paused,omitempty"`
	// Failures counts those in a row.
	Failures int `json:"failures,omitempty"`
	// Recent has the last few due times, newest first.
	Recent []DueTime `json:"recent,omitempty"`
	// RequestKey is of the request that made it under an idempotency key.
	RequestKey Key `json:"request_key,omitempty"`
}

// DueTime has a task, or else the reason why it was skipped.
type DueTime struct {
	At      time.Time      `json:"at"`
	TaskID  string         `json:"task_id,omitempty"`
	Skipped *tasks.Failure `json:"skipped,omitempty"`
	// Manual is set if somebody asked for the launch.
	Manual bool `json:"manual,omitempty"`
}

// Declared reports whether the schedule comes from its service's code, and not from a user.
func (s *Schedule) Declared() bool { return s.Name != "" }

// IsSharedWith reports whether the actor may read the schedule, as they may its tasks.
func (s *Schedule) IsSharedWith(actor tasks.Actor) bool {
	return (&Task{Task: tasks.Task{Actor: s.Actor, SharedWith: s.Launch.SharedWith}}).IsSharedWith(actor)
}

const selectSchedules = `SELECT s.id::text, service, name, created_at, next_at, removed_at IS NOT NULL, watched::text[], state, u.seen_at, u.actor
	FROM center.schedules s LEFT JOIN center.schedule_users u ON u.user_key = s.user_key AND s.name = '' WHERE `

func rowToSchedule(row pgx.CollectableRow) (*Schedule, error) {
	var s Schedule
	var latest *tasks.Actor
	err := row.Scan(&s.ID, &s.Service, &s.Name, &s.CreatedAt, &s.NextAt, &s.Removed, &s.Watched, &s.ScheduleState, &s.SeenAt, &latest)
	if latest != nil {
		s.Actor = *latest
	}
	return &s, err
}

// queueSchedule inserts a schedule, or replaces one that the transaction has locked.
func queueSchedule(batch *pgx.Batch, s *Schedule) error {
	state, err := toJSON(s.ScheduleState)
	batch.Queue(`INSERT INTO center.schedules (id, tenant_key, user_key, created_at, next_at, service, name, watched, state, shared_keys)
		VALUES ($1, $2, $3, $4, $5, $6, $7, coalesce($8::uuid[], '{}'), $9::text::json, nullif($10::uuid[], '{}'))
		ON CONFLICT (id) DO UPDATE SET next_at = excluded.next_at, watched = excluded.watched, state = excluded.state,
			shared_keys = excluded.shared_keys, removed_at = NULL`,
		s.ID, TenantKey(s.Actor), UserKey(s.Actor), s.CreatedAt, s.NextAt, storable(s.Service), storable(s.Name), s.Watched, state,
		roleKeys(s.Actor, s.Launch.SharedWith))
	return err
}

// AddSchedule stores a user's schedule, unless they already have limit of them.
// It returns ErrKeyTaken if the id is in use.
func (s *Store) AddSchedule(ctx context.Context, schedule *Schedule, limit int) error {
	user := UserKey(schedule.Actor)
	actor, err := toJSON(schedule.Actor)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := lockUser(ctx, tx, user); err != nil {
			return err
		}
		var count, same int
		err := tx.QueryRow(ctx, `SELECT count(*), count(*) FILTER (WHERE id = $2) FROM center.schedules WHERE user_key = $1 AND name = ''`,
			user, schedule.ID).Scan(&count, &same)
		switch {
		case err != nil:
			return err
		case same > 0:
			return ErrKeyTaken
		case count >= limit:
			return ErrTooManySchedules
		}
		batch := &pgx.Batch{}
		batch.Queue(`INSERT INTO center.schedule_users (user_key, seen_at, actor) VALUES ($1, $2, $3::text::json)
			ON CONFLICT (user_key) DO UPDATE SET seen_at = excluded.seen_at, actor = excluded.actor`, user, schedule.CreatedAt, actor)
		if err := queueSchedule(batch, schedule); err != nil {
			return err
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

// Schedule returns any user's schedule.
func (s *Store) Schedule(ctx context.Context, id string) (*Schedule, error) {
	if !IsID(id) {
		return nil, ErrNotFound
	}
	return one(ctx, s.pool, rowToSchedule, selectSchedules+`id = $1 AND removed_at IS NULL`, id)
}

// Schedules returns up to limit of a scope's schedules, newest first.
func (s *Store) Schedules(ctx context.Context, scope Scope, before *Cursor, limit int) ([]*Schedule, error) {
	where := &conditions{}
	switch {
	case scope.Shared:
		where.add(`shared_keys && %s::uuid[] AND s.user_key <> %s`, roleKeys(scope.Actor, scope.Actor.Roles), UserKey(scope.Actor))
	case scope.Tenant:
		where.add(`tenant_key = %s`, TenantKey(scope.Actor))
	default:
		where.add(`s.user_key = %s`, UserKey(scope.Actor))
	}
	if before != nil {
		where.add(`(created_at, id) < (%s::timestamptz, %s::uuid)`, before.At, before.ID)
	}
	sql := selectSchedules + where.String() + ` AND removed_at IS NULL ORDER BY created_at DESC, s.id DESC LIMIT ` + where.param(limit)
	return collect(ctx, s.pool, rowToSchedule, sql, where.args...)
}

// DeleteSchedule leaves the schedule's tasks.
func (s *Store) DeleteSchedule(ctx context.Context, id string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM center.schedules WHERE id = $1`, id)
	return err
}

// Sighting is a user's request.
type Sighting struct {
	Actor tasks.Actor
	At    time.Time
}

// RecordSightings keeps the latest request of each user who has a schedule, and
// ignores the others.
func (s *Store) RecordSightings(ctx context.Context, sightings map[Key]Sighting) error {
	var users, actors []string
	var times []time.Time
	for user, sighting := range sightings {
		actor, err := toJSON(sighting.Actor)
		if err != nil {
			return err
		}
		users, actors, times = append(users, user), append(actors, actor), append(times, sighting.At)
	}
	_, err := s.pool.Exec(ctx, `UPDATE center.schedule_users u SET seen_at = r.at, actor = r.actor::json
		FROM unnest($1::uuid[], $2::timestamptz[], $3::text[]) AS r (user_key, at, actor)
		WHERE u.user_key = r.user_key AND u.seen_at <= r.at AND u.user_key = ANY(ARRAY(
			SELECT user_key FROM center.schedule_users WHERE user_key = ANY($1::uuid[]) ORDER BY user_key FOR UPDATE))`, users, times, actors)
	return err
}

// ScheduleCounts sums up all schedules.
type ScheduleCounts struct {
	Active, Paused, Overdue int64
	// OldestDue is nil if no schedule is active.
	OldestDue *time.Time
}

// CountSchedules counts as overdue those that were due before a time.
func (s *Store) CountSchedules(ctx context.Context, overdueBefore time.Time) (ScheduleCounts, error) {
	return one(ctx, s.pool, pgx.RowToStructByPos[ScheduleCounts], `
		SELECT count(next_at), count(*) - count(next_at), count(*) FILTER (WHERE next_at < $1), min(next_at)
		FROM center.schedules WHERE removed_at IS NULL`, overdueBefore)
}

// deleteUnusedSchedules deletes the declared schedules that have been removed for a
// day, and forgets the users who have had no schedule, and no request, for as long.
func (s *Store) deleteUnusedSchedules(ctx context.Context) error {
	const kept = 24 * time.Hour
	return errors.Join(
		s.inBatches(ctx, `DELETE FROM center.schedules WHERE id = ANY(ARRAY(
			SELECT id FROM center.schedules WHERE name <> '' AND removed_at < now() - $1::interval LIMIT $2 FOR UPDATE SKIP LOCKED))`, kept),
		s.inBatches(ctx, `DELETE FROM center.schedule_users WHERE user_key = ANY(ARRAY(
			SELECT user_key FROM center.schedule_users u WHERE seen_at < now() - $1::interval
				AND NOT EXISTS (SELECT FROM center.schedules WHERE user_key = u.user_key AND name = '') LIMIT $2 FOR UPDATE SKIP LOCKED))`, kept),
	)
}
