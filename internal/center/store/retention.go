package store

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/blob"
)

// Short transactions leave room for the projector.
const retentionBatch = 500

// Retention says how long things are kept.
type Retention struct {
	// History applies to ended tasks, and Uploads to uploads that no task uses.
	History, Uploads, IdempotencyKeys, WebhookDeliveries time.Duration
}

// DeleteExpired applies the retention periods, and is safe to run on every replica
// at once. Each step frees rows for the next, and runs even if an earlier one failed.
func (s *Store) DeleteExpired(ctx context.Context, keep Retention, files blob.Store) error {
	return errors.Join(
		s.freeIdempotencyKeys(ctx, keep.IdempotencyKeys),
		s.deleteHistory(ctx, keep.History),
		s.deleteStale(ctx, keep.History),
		s.deleteUnusedSchedules(ctx),
		s.deleteWebhookDeliveries(ctx, keep.WebhookDeliveries),
		s.deleteUnusedUploads(ctx, keep.Uploads, files),
	)
}

// freeIdempotencyKeys frees the keys that are past their lifetime.
func (s *Store) freeIdempotencyKeys(ctx context.Context, lifetime time.Duration) error {
	return s.inBatches(ctx, `UPDATE center.tasks SET idempotency_key = NULL WHERE id = ANY(ARRAY(
		SELECT id FROM center.tasks WHERE idempotency_key IS NOT NULL AND created_at < now() - $1::interval
		LIMIT $2 FOR UPDATE SKIP LOCKED))`, lifetime)
}

// deleteHistory deletes the tasks that ended longer ago than age, with their details
// and commands. It keeps a task that still holds an idempotency key, has a
// command on its way, or can be retried from an upload that would go with it.
func (s *Store) deleteHistory(ctx context.Context, age time.Duration) error {
	return s.inBatches(ctx, `WITH old AS (
			SELECT ARRAY(SELECT id FROM center.tasks
				WHERE finished_at < now() - $1::interval AND idempotency_key IS NULL AND asked IS DISTINCT FROM 'retry'
					AND (upload_id IS NULL OR status <> 'FAILED')
				LIMIT $2 FOR UPDATE SKIP LOCKED) AS ids
		), details AS (DELETE FROM center.details WHERE task_id = ANY((SELECT ids FROM old)::uuid[])
		), commands AS (DELETE FROM center.commands WHERE task_id = ANY((SELECT ids FROM old)::uuid[]))
		DELETE FROM center.tasks WHERE id = ANY((SELECT ids FROM old)::uuid[])`, age)
}

// deleteStale deletes expired credentials, and the dead letters, remembered options
// and catalogs that have been unused for longer than age.
func (s *Store) deleteStale(ctx context.Context, age time.Duration) error {
	for _, stale := range []struct {
		table, column string
		age           time.Duration
	}{{"passes", "expires_at", 0}, {"failed_events", "created_at", age}, {"mappings", "used_at", age}, {"services", "seen_at", age}} {
		if err := s.inBatches(ctx, `DELETE FROM center.`+stale.table+` WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM center.`+stale.table+` WHERE `+stale.column+` < now() - $1::interval LIMIT $2 FOR UPDATE SKIP LOCKED))`, stale.age); err != nil {
			return err
		}
	}
	return nil
}

// inBatches repeats a statement, given an age and a limit, until no rows are left.
func (s *Store) inBatches(ctx context.Context, sql string, age time.Duration) error {
	for {
		tag, err := s.pool.Exec(ctx, sql, age, retentionBatch)
		if err != nil || tag.RowsAffected() < retentionBatch {
			return err
		}
	}
}
