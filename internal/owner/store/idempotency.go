package store

import (
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// KeyUse is the launch that an idempotency key belongs to.
type KeyUse struct {
	Fingerprint string
	TaskID      string
}

// UseKey gives the key to use unless a live use has it, and returns the use
// that has it now.
func UseKey(ctx context.Context, db postgres.RowQuerier, key string, use KeyUse, window time.Duration) (holder KeyUse, err error) {
	err = db.QueryRow(ctx, `
		INSERT INTO tasks.idempotency_keys AS old VALUES ($1, $2, $3, now() + make_interval(secs => $4))
		ON CONFLICT (key) DO UPDATE SET
			fingerprint = CASE WHEN old.expires_at < now() THEN excluded.fingerprint ELSE old.fingerprint END,
			task_id = CASE WHEN old.expires_at < now() THEN excluded.task_id ELSE old.task_id END,
			expires_at = CASE WHEN old.expires_at < now() THEN excluded.expires_at ELSE old.expires_at END
		RETURNING fingerprint, task_id::text`, key, use.Fingerprint, use.TaskID, window.Seconds(),
	).Scan(&holder.Fingerprint, &holder.TaskID)
	return holder, err
}

// FreeKey undoes UseKey, for a launch that was then refused.
func FreeKey(ctx context.Context, db postgres.RowQuerier, key string) error {
	return db.QueryRow(ctx, `DELETE FROM tasks.idempotency_keys WHERE key = $1 RETURNING key`, key).Scan(&key)
}

// ExpireKeys deletes the keys whose time is up.
func ExpireKeys(ctx context.Context, db postgres.DB) error {
	_, err := db.Exec(ctx, `
		DELETE FROM tasks.idempotency_keys WHERE key = ANY (ARRAY(
			SELECT key FROM tasks.idempotency_keys WHERE expires_at < now() LIMIT 10000 FOR UPDATE SKIP LOCKED))`)
	return err
}
