package centerstore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// RememberOptions keeps file options under a key.
func (s *Store) RememberOptions(ctx context.Context, key Key, options tasks.FileOptions) error {
	encoded, err := document(options)
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `INSERT INTO center.mappings (key, options) VALUES ($1, $2::text::json)
		ON CONFLICT (key) DO UPDATE SET options = excluded.options, used_at = now()`, key, encoded)
	return err
}

// RememberedOptions returns the options last kept under any of the keys.
func (s *Store) RememberedOptions(ctx context.Context, keys ...Key) (tasks.FileOptions, error) {
	return one(ctx, s.pool, pgx.RowTo[tasks.FileOptions],
		`SELECT options FROM center.mappings WHERE key = ANY($1::uuid[]) ORDER BY used_at DESC LIMIT 1`, keys)
}
