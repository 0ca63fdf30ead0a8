package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// FailedEvent is an event that could not be projected. Once its retries are used
// up, it is a dead letter.
type FailedEvent struct {
	ID, Service, Key, Error string
	Attempts                int
	CreatedAt               time.Time
	Size                    int
	Payload                 []byte
}

const failedColumns = `id::text, service, key, error, attempts, created_at, length(payload)`

// SaveFailed keeps an event that has failed once, to be tried again after a delay.
func (s *Store) SaveFailed(ctx context.Context, service, key string, payload []byte, cause error, delay time.Duration) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO center.failed_events (id, service, key, error, payload, retry_at)
		VALUES ($1, $2, $3, $4, coalesce($5::bytea, ''), now() + $6::interval) ON CONFLICT DO NOTHING`,
		KeyOf(service, key, string(payload)), storable(service), storable(key), storable(cause.Error()), payload, delay)
	return err
}

// ClaimFailed takes up to limit events whose retry is due. One that is neither
// resolved nor failed again comes back after hold.
func (s *Store) ClaimFailed(ctx context.Context, limit int, hold time.Duration) ([]FailedEvent, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[FailedEvent], `UPDATE center.failed_events SET retry_at = now() + $2::interval
		WHERE id = ANY(ARRAY(SELECT id FROM center.failed_events WHERE retry_at <= now() ORDER BY retry_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING `+failedColumns+`, payload`, limit, hold)
}

// FailAgain counts an attempt. With no delay, the event becomes a dead letter.
func (s *Store) FailAgain(ctx context.Context, id string, cause error, delay time.Duration) error {
	_, err := s.pool.Exec(ctx, `UPDATE center.failed_events
		SET attempts = attempts + 1, error = $2, retry_at = now() + nullif($3::interval, '0') WHERE id = $1`, id, storable(cause.Error()), delay)
	return err
}

// DeleteFailed forgets a failed event.
func (s *Store) DeleteFailed(ctx context.Context, id string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM center.failed_events WHERE id = $1`, id)
	return err
}

// DiscardFailed forgets a failed event, and marks a task as outdated or, given
// none, every unfinished task of the event's service.
func (s *Store) DiscardFailed(ctx context.Context, id, taskID string) error {
	_, err := s.pool.Exec(ctx, `WITH discarded AS (DELETE FROM center.failed_events WHERE id = $1 RETURNING service)
		INSERT INTO center.outdated_tasks (service, task_id)
		SELECT service, nullif($2::text, '')::uuid FROM discarded WHERE $2 <> ''
		UNION ALL
		SELECT service, t.id FROM discarded JOIN center.tasks t USING (service) WHERE $2 = '' AND t.finished_at IS NULL AND t.seq > 0
		ON CONFLICT DO NOTHING`, id, taskID)
	return err
}

// DeadLetter returns one dead letter, whole.
func (s *Store) DeadLetter(ctx context.Context, id string) (FailedEvent, error) {
	if !IsID(id) {
		return FailedEvent{}, ErrNotFound
	}
	return one(ctx, s.pool, pgx.RowToStructByPos[FailedEvent],
		`SELECT `+failedColumns+`, payload FROM center.failed_events WHERE id = $1 AND retry_at IS NULL`, id)
}

// DeadLetters returns up to limit dead letters, newest first, each with only the
// first 2 kB of its payload. No service means all.
func (s *Store) DeadLetters(ctx context.Context, service string, before *Cursor, limit int) ([]FailedEvent, error) {
	where := &conditions{}
	where.add(`retry_at IS NULL AND %s IN ('', service)`, storable(service))
	if before != nil {
		where.add(`(created_at, id) < (%s::timestamptz, %s::uuid)`, before.At, before.ID)
	}
	sql := `SELECT ` + failedColumns + `, substr(payload, 1, 2048) FROM center.failed_events f
		WHERE ` + where.String() + ` ORDER BY created_at DESC, f.id DESC LIMIT ` + where.param(limit)
	return collect(ctx, s.pool, pgx.RowToStructByPos[FailedEvent], sql, where.args...)
}
