package store

import (
	"context"
	"time"
)

// Short transactions leave room for the projector.
const retentionBatch = 500

// FreeIdempotencyKeys frees the keys that are past their lifetime.
func (s *Store) FreeIdempotencyKeys(ctx context.Context, lifetime time.Duration) error {
	return s.inBatches(ctx, `UPDATE center.tasks SET idempotency_key = NULL WHERE id = ANY(ARRAY(
		SELECT id FROM center.tasks WHERE idempotency_key IS NOT NULL AND created_at < now() - $1::interval
		LIMIT $2 FOR UPDATE SKIP LOCKED))`, lifetime)
}

// DeleteHistory deletes the tasks that ended longer ago than age, with all that
// hangs on them. It spares a task that still holds an idempotency key, has a
// command on its way, or can be retried from an upload that would go with it.
func (s *Store) DeleteHistory(ctx context.Context, age time.Duration) error {
	return s.inBatches(ctx, `WITH old AS (
			SELECT ARRAY(SELECT id FROM center.tasks
				WHERE finished_at < now() - $1::interval AND idempotency_key IS NULL AND asked IS DISTINCT FROM 'retry'
					AND (upload_id IS NULL OR status <> 'FAILED')
				LIMIT $2 FOR UPDATE SKIP LOCKED) AS ids
		), details AS (DELETE FROM center.details WHERE task_id = ANY((SELECT ids FROM old)::uuid[])
		), commands AS (DELETE FROM center.commands WHERE task_id = ANY((SELECT ids FROM old)::uuid[]))
		DELETE FROM center.tasks WHERE id = ANY((SELECT ids FROM old)::uuid[])`, age)
}

// DeleteStale deletes expired passes, and the dead letters, remembered options
// and catalogs that have lain untouched for longer than age.
func (s *Store) DeleteStale(ctx context.Context, age time.Duration) error {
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

// inBatches repeats a statement, given an age and a limit, until it runs dry.
func (s *Store) inBatches(ctx context.Context, sql string, age time.Duration) error {
	for {
		tag, err := s.pool.Exec(ctx, sql, age, retentionBatch)
		if err != nil || tag.RowsAffected() < retentionBatch {
			return err
		}
	}
}
