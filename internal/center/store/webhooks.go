package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// ErrTooManyWebhooks says that the limit of webhooks is reached.
var ErrTooManyWebhooks = errors.New("there are too many webhooks")

// Webhook is a URL to call when a task ends. An empty filter matches every task.
type Webhook struct {
	ID, URL                     string
	Service, Definition, Tenant string
	Statuses                    []tasks.Status
	CreatedAt                   time.Time
	// Pending and Failed count its deliveries.
	Pending, Failed      int64
	OldestPendingSeconds float64
}

// AddWebhook stores a webhook, unless there are already limit of them.
func (s *Store) AddWebhook(ctx context.Context, webhook Webhook, secret string, limit int) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// This lock makes the limit exact, and lets readers through.
		if _, err := tx.Exec(ctx, `LOCK center.webhooks IN SHARE ROW EXCLUSIVE MODE`); err != nil {
			return err
		}
		tag, err := tx.Exec(ctx, `INSERT INTO center.webhooks (id, created_at, url, secret, service, definition, tenant, statuses)
			SELECT $1, $2, $3, $4, $5, $6, $7, $8 WHERE (SELECT count(*) FROM center.webhooks) < $9`,
			webhook.ID, webhook.CreatedAt, webhook.URL, secret, webhook.Service, webhook.Definition, webhook.Tenant, texts(webhook.Statuses), limit)
		if err == nil && tag.RowsAffected() == 0 {
			return ErrTooManyWebhooks
		}
		return err
	})
}

// Webhooks returns them all, oldest first.
func (s *Store) Webhooks(ctx context.Context) ([]Webhook, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[Webhook], `
		SELECT id::text, url, service, definition, tenant, statuses, created_at, pending, failed, oldest
		FROM center.webhooks w, LATERAL (
			SELECT count(*) FILTER (WHERE status = 'pending') AS pending, count(*) FILTER (WHERE status = 'failed') AS failed,
				coalesce(extract(epoch FROM now() - min(created_at) FILTER (WHERE status = 'pending')), 0)::float8 AS oldest
			FROM center.webhook_deliveries WHERE webhook_id = w.id AND status <> 'delivered') counts
		ORDER BY created_at, w.id`)
}

// CheckWebhook returns ErrNotFound unless the webhook exists.
func (s *Store) CheckWebhook(ctx context.Context, id string) error {
	if !IsID(id) {
		return ErrNotFound
	}
	_, err := one(ctx, s.pool, pgx.RowTo[bool], `SELECT true FROM center.webhooks WHERE id = $1`, id)
	return err
}

// DeleteWebhook stops a webhook's deliveries, and leaves their rows to retention.
func (s *Store) DeleteWebhook(ctx context.Context, id string) error {
	if !IsID(id) {
		return ErrNotFound
	}
	_, err := one(ctx, s.pool, pgx.RowTo[bool], `DELETE FROM center.webhooks WHERE id = $1 RETURNING true`, id)
	return err
}
