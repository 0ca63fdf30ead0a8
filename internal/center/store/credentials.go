package store

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Beyond this many for one purpose, a user's oldest credentials are deleted.
const maxCredentials = 100

// Credential is a browser session or a download link. It replaces the user's token
// for one purpose, until it expires.
type Credential struct {
	Actor     tasks.Actor
	ExpiresAt time.Time
}

// IssueCredential stores a credential, and returns the secret that identifies it.
func (s *Store) IssueCredential(ctx context.Context, purpose string, credential Credential) (secret string, err error) {
	actor, err := toJSON(credential.Actor)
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
		KeyOf(secret), UserKey(credential.Actor), purpose, credential.ExpiresAt, actor, maxCredentials-1)
	return secret, err
}

// Credential returns the unexpired credential with this secret and purpose.
func (s *Store) Credential(ctx context.Context, purpose, secret string) (Credential, error) {
	return one(ctx, s.pool, pgx.RowToStructByPos[Credential], `SELECT actor, expires_at FROM center.passes
		WHERE secret_key = $1 AND purpose = $2 AND expires_at > now()`, KeyOf(secret), storable(purpose))
}

// RevokeCredential deletes a credential, if there is one.
func (s *Store) RevokeCredential(ctx context.Context, secret string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM center.passes WHERE secret_key = $1`, KeyOf(secret))
	return err
}
