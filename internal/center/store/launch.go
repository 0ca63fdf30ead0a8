package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The reasons for which a launch is not stored.
var (
	ErrKeyTaken     = errors.New("the idempotency key belongs to another task")
	ErrTooManyTasks = errors.New("the user has too many unfinished tasks")
	ErrUploadGone   = errors.New("the upload has been discarded")
)

// A user's launches are serialized only when they are this close to the limit.
// It is more than can be in flight at once.
const nearCap = 500

// Launch is a new task, as it shows until its owner answers.
type Launch struct {
	Task    *tasks.Task
	Command wire.Command
	// IdempotencyKey and RequestKey are both set, or neither.
	IdempotencyKey, RequestKey Key
	// Awaited is how long a refusal withdraws the task instead of failing it.
	Awaited       time.Duration
	MaxUnfinished int64
}

// Launch stores a task and the command that launches it.
func (s *Store) Launch(ctx context.Context, launch Launch) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error { return s.launchIn(ctx, tx, launch) })
}

func (s *Store) launchIn(ctx context.Context, tx pgx.Tx, launch Launch) error {
	task := launch.Task
	row, err := s.rowOf(task)
	if err != nil {
		return err
	}
	if err := checkUnfinished(ctx, tx, task.Actor, launch.MaxUnfinished); err != nil {
		return err
	}
	if row.uploadID != "" {
		if err := holdUpload(ctx, tx, row.uploadID); err != nil {
			return err
		}
	}
	tag, err := tx.Exec(ctx, `INSERT INTO center.tasks (id, tenant_key, user_key, subject_key, linked_to, upload_id,
			idempotency_key, request_key, created_at, awaited_until, service, definition, kind, status, search, state, schedule_id, scheduled_for)
		VALUES ($1, $2, $3, nullif($4, '')::uuid, nullif($5, '')::uuid, nullif($6, '')::uuid,
			nullif($7, '')::uuid, nullif($8, '')::uuid, $9, clock_timestamp() + $10::interval, $11, $12, $13, $14, $15, $16::text::json,
			nullif($17, '')::uuid, CASE WHEN $17 <> '' THEN $18::timestamptz END)
		ON CONFLICT (idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING`,
		task.ID, TenantKey(task.Actor), UserKey(task.Actor), row.subjectKey, row.linkedTo, row.uploadID,
		launch.IdempotencyKey, launch.RequestKey, task.CreatedAt, launch.Awaited,
		storable(task.Service), storable(task.Definition), string(task.Kind), string(task.Status), row.search, row.state, task.ScheduleID, task.ScheduledFor)
	if err != nil {
		return err
	}
	if tag.RowsAffected() == 0 {
		return ErrKeyTaken
	}
	var sharing pgx.Batch
	if err := cmp.Or(queueSharing(&sharing, task), tx.SendBatch(ctx, &sharing).Close()); err != nil {
		return err
	}
	return insertCommand(ctx, tx, task.Service, launch.Command)
}

func checkUnfinished(ctx context.Context, tx pgx.Tx, actor tasks.Actor, most int64) error {
	summary, err := summarise(ctx, tx, Scope{Actor: actor, TopLevel: true})
	if err == nil && summary.Active < most && summary.Active+nearCap >= most {
		if err = lockUser(ctx, tx, UserKey(actor)); err == nil {
			summary, err = summarise(ctx, tx, Scope{Actor: actor, TopLevel: true})
		}
	}
	if err == nil && summary.Active >= most {
		return ErrTooManyTasks
	}
	return err
}

// ByIdempotencyKey returns the task that holds an idempotency key, and the key of the
// request that launched it. A key past its lifetime is freed instead.
func (s *Store) ByIdempotencyKey(ctx context.Context, key Key, lifetime time.Duration) (task *Task, request Key, err error) {
	task, err = scanTask(s.pool.QueryRow(ctx,
		`SELECT `+taskColumns+`, request_key::text FROM center.tasks t WHERE idempotency_key = $1`, key), &request)
	if err != nil {
		return nil, "", err
	}
	if time.Since(task.CreatedAt) < lifetime {
		return task, request, s.addFamilies(ctx, task)
	}
	if _, err := s.pool.Exec(ctx, `UPDATE center.tasks SET idempotency_key = NULL WHERE id = $1`, task.ID); err != nil {
		return nil, "", err
	}
	return nil, "", ErrNotFound
}

// StopAwaiting ends the time in which a refusal withdraws a task. Whoever reads
// the task afterwards knows for good whether it was withdrawn.
func (s *Store) StopAwaiting(ctx context.Context, id string) error {
	_, err := s.pool.Exec(ctx, `UPDATE center.tasks SET awaited_until = NULL WHERE id = $1 AND awaited_until IS NOT NULL`, id)
	return err
}
