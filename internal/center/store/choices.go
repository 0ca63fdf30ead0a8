package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Choices are the options with which a user launched an import.
type Choices struct {
	tasks.FileOptions

	// Headers are those that the file showed with these options. They are nil in
	// what earlier versions stored.
	Headers []string `json:"headers"`
}

// SaveChoices keeps choices under each of the keys, which must differ.
func (s *Store) SaveChoices(ctx context.Context, keys []Key, choices Choices) error {
	encoded, err := toJSON(choices)
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `INSERT INTO center.mappings (key, options) SELECT unnest($1::uuid[]), $2::text::json
		ON CONFLICT (key) DO UPDATE SET options = excluded.options, used_at = now()`, keys, encoded)
	return err
}

// Choices returns what is kept under the keys, newest first.
func (s *Store) Choices(ctx context.Context, keys ...Key) ([]Choices, error) {
	return collect(ctx, s.pool, pgx.RowTo[Choices],
		`SELECT options FROM center.mappings WHERE key = ANY($1::uuid[]) ORDER BY used_at DESC`, keys)
}

// SaveHeaders keeps the headers that a preview showed for the upload under a file key.
func (s *Store) SaveHeaders(ctx context.Context, fileKey string, headers []string) error {
	encoded, err := toJSON(headers)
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
