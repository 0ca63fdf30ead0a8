package outbox

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// storedEvent is an encoded event that the center has not acknowledged.
type storedEvent struct {
	ID      int64
	Payload []byte
}

// Exists reports whether this database has schema tasks, and lets us use it.
func Exists(ctx context.Context, db postgres.DB) (exists bool, err error) {
	err = db.QueryRow(ctx, `SELECT EXISTS (
		SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = 'tasks' AND c.relname = 'outbox'
			AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'UPDATE'))`).Scan(&exists)
	return exists, err
}

// lockUnsent returns the oldest unpublished events that no other relay has locked.
// It stops after maxEntryEvents, or after the event that passes maxEntryBytes.
func lockUnsent(ctx context.Context, tx pgx.Tx, service string) ([]storedEvent, error) {
	return postgres.Collect(ctx, tx, pgx.RowToStructByPos[storedEvent], `
		WITH locked AS (
			SELECT id, payload FROM tasks.outbox WHERE service = $1 AND published_at IS NULL
			ORDER BY id LIMIT $2 FOR UPDATE SKIP LOCKED)
		SELECT id, payload FROM (
			SELECT *, sum(octet_length(payload)) OVER (ORDER BY id) - octet_length(payload) AS bytes_before FROM locked) sized
		WHERE bytes_before < $3 ORDER BY id`, service, maxEntryEvents, maxEntryBytes)
}

// servicesWithUnsent lists the services that have unpublished events.
func servicesWithUnsent(ctx context.Context, db postgres.DB) ([]string, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[string], `SELECT DISTINCT service FROM tasks.outbox WHERE published_at IS NULL`)
}

// markPublished notes which stream entry carries the events.
func markPublished(ctx context.Context, tx pgx.Tx, ids []int64, entryID string) error {
	_, err := tx.Exec(ctx, `UPDATE tasks.outbox SET published_at = now(), entry_id = $2 WHERE id = ANY ($1)`, ids, entryID)
	return err
}

// overdueEntries lists the stream entries, published longer ago than age, that
// carry events still unacknowledged.
func overdueEntries(ctx context.Context, db postgres.DB, service string, age time.Duration) ([]string, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[string], `
		SELECT DISTINCT entry_id FROM tasks.outbox
		WHERE service = $1 AND published_at < now() - make_interval(secs => $2)`, service, age.Seconds())
}

// markUnsent hands the events of lost entries back to the relay.
func markUnsent(ctx context.Context, db postgres.DB, service string, entryIDs []string) error {
	_, err := db.Exec(ctx, `
		UPDATE tasks.outbox SET published_at = NULL, entry_id = NULL WHERE id = ANY (ARRAY(
			SELECT id FROM tasks.outbox WHERE service = $1 AND entry_id = ANY ($2) FOR UPDATE SKIP LOCKED))`, service, entryIDs)
	return err
}

// deleteEvents deletes events that the center has stored.
func deleteEvents(ctx context.Context, db postgres.DB, service string, ids []int64) error {
	_, err := db.Exec(ctx, `DELETE FROM tasks.outbox WHERE id = ANY ($2) AND service || '' = $1`, service, ids)
	return err
}
