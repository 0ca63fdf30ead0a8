package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// Expiring lists, by id and after the given one, the tasks whose retention ran
// out before the cutoff. A child is kept for as long as its parent may run.
func Expiring(ctx context.Context, db postgres.DB, service string, cutoff time.Time, after string, limit int) ([]string, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[string], `
		SELECT id::text FROM tasks.runs child WHERE service = $1 AND expires_at < $2 AND id > $3 AND NOT EXISTS (
			SELECT FROM tasks.runs WHERE id = child.parent_id AND status IN ('PENDING', 'RUNNING', 'PAUSED', 'FAILED'))
		ORDER BY child.id LIMIT $4`,
		service, cutoff, after, limit)
}

// Delete removes a task and leaves its id as a tombstone. It reports false if
// another worker did so first.
func Delete(ctx context.Context, db postgres.DB, id string) (bool, error) {
	if err := DeleteRows(ctx, db, id); err != nil {
		return false, err
	}
	deleted, err := postgres.Affected(ctx, db, `
		WITH run AS (DELETE FROM tasks.runs WHERE id = $1 RETURNING id),
			commands AS (DELETE FROM tasks.commands WHERE task_id = $1),
			records AS (DELETE FROM tasks.records WHERE task_id = $1)
		INSERT INTO tasks.tombstones (id) SELECT id FROM run`, id)
	return deleted == 1, err
}

// AddSource lists a file that the owner's client is about to store.
func AddSource(ctx context.Context, db postgres.DB, service, key string) error {
	_, err := db.Exec(ctx, `INSERT INTO tasks.sources (key, service) VALUES ($1, $2)`, key, service)
	return err
}

// UnusedSources lists the files older than age that no task refers to.
func UnusedSources(ctx context.Context, db postgres.DB, service string, age time.Duration, limit int) ([]string, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[string], `
		SELECT key FROM tasks.sources s WHERE service = $1 AND created_at < now() - make_interval(secs => $2)
			AND NOT EXISTS (SELECT FROM tasks.runs WHERE source_key = s.key)
		LIMIT $3`, service, age.Seconds(), limit)
}

// SourceIsUnused reports whether the owner's client stored the file, and no
// task refers to it.
func SourceIsUnused(ctx context.Context, db postgres.DB, key string) (unused bool, err error) {
	err = db.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM tasks.sources WHERE key = $1) AND NOT EXISTS (SELECT FROM tasks.runs WHERE source_key = $1)`,
		key).Scan(&unused)
	return unused, err
}

// DeleteSource removes a deleted file from the list.
func DeleteSource(ctx context.Context, db postgres.DB, key string) error {
	_, err := db.Exec(ctx, `DELETE FROM tasks.sources WHERE key = $1`, key)
	return err
}

// TombstoneLifetime is how long the id of a deleted task is remembered. A launch
// that is older might repeat a forgotten task, and so has to be refused.
const TombstoneLifetime = 90 * 24 * time.Hour

// ExpireTombstones deletes the tombstones whose time is up.
func ExpireTombstones(ctx context.Context, db postgres.DB) error {
	_, err := db.Exec(ctx, `
		DELETE FROM tasks.tombstones WHERE id = ANY (ARRAY(
			SELECT id FROM tasks.tombstones WHERE deleted_at < now() - make_interval(secs => $1)
			LIMIT 10000 FOR UPDATE SKIP LOCKED))`, TombstoneLifetime.Seconds())
	return err
}
