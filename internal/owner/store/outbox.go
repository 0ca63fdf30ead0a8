package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// OutboxEvent is an encoded event that the center has not acknowledged.
type OutboxEvent struct {
	ID      int64
	Payload []byte
}

// AddEvent puts an event that belongs to no run in the outbox.
func AddEvent(ctx context.Context, db DB, service string, event *wire.Event) error {
	payload, err := wire.Encode(event)
	if err != nil {
		return err
	}
	_, err = db.Exec(ctx, `INSERT INTO tasks.outbox (service, payload) VALUES ($1, $2)`, service, payload)
	return err
}

// ServicesWithUnsent lists the services that have unpublished events.
func ServicesWithUnsent(ctx context.Context, db DB) ([]string, error) {
	return collect(ctx, db, pgx.RowTo[string], `SELECT DISTINCT service FROM tasks.outbox WHERE published_at IS NULL`)
}

// LockUnsent takes the oldest unpublished events that no other relay has.
func LockUnsent(ctx context.Context, tx pgx.Tx, service string, limit int) ([]OutboxEvent, error) {
	return collect(ctx, tx, pgx.RowToStructByPos[OutboxEvent], `
		SELECT id, payload FROM tasks.outbox WHERE service = $1 AND published_at IS NULL
		ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED`, service, limit)
}

// MarkPublished notes which stream entry carries the events.
func MarkPublished(ctx context.Context, tx pgx.Tx, ids []int64, entryID string) error {
	_, err := tx.Exec(ctx, `UPDATE tasks.outbox SET published_at = now(), entry_id = $2 WHERE id = ANY ($1)`, ids, entryID)
	return err
}

// OverdueEntries lists the stream entries, published longer ago than age, that
// carry events still unacknowledged.
func OverdueEntries(ctx context.Context, db DB, service string, age time.Duration) ([]string, error) {
	return collect(ctx, db, pgx.RowTo[string], `
		SELECT DISTINCT entry_id FROM tasks.outbox
		WHERE service = $1 AND published_at < now() - make_interval(secs => $2)`, service, age.Seconds())
}

// MarkUnsent hands the events of lost entries back to the relay.
func MarkUnsent(ctx context.Context, db DB, service string, entryIDs []string) error {
	_, err := db.Exec(ctx, `
		UPDATE tasks.outbox SET published_at = NULL, entry_id = NULL WHERE id = ANY (ARRAY(
			SELECT id FROM tasks.outbox WHERE service = $1 AND entry_id = ANY ($2) FOR UPDATE SKIP LOCKED))`, service, entryIDs)
	return err
}

// Acknowledge deletes events that the center has stored.
func Acknowledge(ctx context.Context, db DB, service string, ids []int64) error {
	_, err := db.Exec(ctx, `DELETE FROM tasks.outbox WHERE id = ANY ($2) AND service || '' = $1`, service, ids)
	return err
}
