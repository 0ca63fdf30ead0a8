package store

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// A user's oldest passes for one purpose make way beyond this number.
const maxPasses = 100

// Pass stands in for a user's token, for one purpose and for a time.
type Pass struct {
	Actor     tasks.Actor
	ExpiresAt time.Time
}

// IssuePass stores a pass and returns the secret that opens it.
func (s *Store) IssuePass(ctx context.Context, purpose string, pass Pass) (secret string, err error) {
	actor, err := document(pass.Actor)
	if err != nil {
		return "", err
	}
	secret = rand.Text()
	_, err = s.pool.Exec(ctx, `WITH crowded_out AS (
			DELETE FROM center.passes WHERE secret_key IN (
				SELECT secret_key FROM center.passes WHERE user_key = $2 AND purpose = $3
				ORDER BY created_at DESC OFFSET $6 FOR UPDATE SKIP LOCKED)
		)
		INSERT INTO center.passes (secret_key, user_key, purpose, expires_at, actor) VALUES ($1, $2, $3, $4, $5::text::json)`,
		KeyOf(secret), UserKey(pass.Actor), purpose, pass.ExpiresAt, actor, maxPasses-1)
	return secret, err
}

// Pass returns the unexpired pass that a secret opens for a purpose.
func (s *Store) Pass(ctx context.Context, purpose, secret string) (Pass, error) {
	return one(ctx, s.pool, pgx.RowToStructByPos[Pass], `SELECT actor, expires_at FROM center.passes
		WHERE secret_key = $1 AND purpose = $2 AND expires_at > now()`, KeyOf(secret), storable(purpose))
}

// RevokePass ends a pass, if there is one.
func (s *Store) RevokePass(ctx context.Context, secret string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM center.passes WHERE secret_key = $1`, KeyOf(secret))
	return err
}
