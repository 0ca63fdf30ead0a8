package store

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

// SaveHeaders keeps the headers of the upload under a file key, so that a launch
// need not read them again.
func (s *Store) SaveHeaders(ctx context.Context, fileKey string, headers []string) error {
	encoded, err := document(headers)
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `UPDATE center.uploads SET headers = $2::text::json WHERE id = nullif($1, '')::uuid`, uploadAt(fileKey), encoded)
	return err
}

// Headers returns what SaveHeaders kept.
func (s *Store) Headers(ctx context.Context, fileKey string) ([]string, error) {
	return one(ctx, s.pool, pgx.RowTo[[]string],
		`SELECT headers FROM center.uploads WHERE id = nullif($1, '')::uuid AND headers IS NOT NULL`, uploadAt(fileKey))
}
