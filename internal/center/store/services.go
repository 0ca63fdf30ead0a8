package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Service is an owner's catalog, as its workers last reported it.
type Service struct {
	Name        string
	SeenAt      time.Time
	Definitions []wire.Definition
}

// Services returns every stored catalog.
func (s *Store) Services(ctx context.Context) ([]Service, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[Service], `SELECT name, seen_at, definitions FROM center.services`)
}

// SaveService replaces a service's catalog.
func (s *Store) SaveService(ctx context.Context, name string, definitions []wire.Definition) error {
	encoded, err := toJSON(definitions)
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `INSERT INTO center.services (name, definitions) VALUES ($1, $2::text::json)
		ON CONFLICT (name) DO UPDATE SET definitions = excluded.definitions, seen_at = now()`, storable(name), encoded)
	return err
}
