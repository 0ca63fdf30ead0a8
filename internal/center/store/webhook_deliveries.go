package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The states of a webhook's delivery.
const (
	DeliveryPending   = "pending"
	DeliveryDelivered = "delivered"
	DeliveryFailed    = "failed"
)

// WebhookDelivery is one end of one task, to be told to one webhook.
type WebhookDelivery struct {
	ID, TaskID    string
	TaskStatus    tasks.Status
	Status        string
	CreatedAt     time.Time
	NextAttemptAt *time.Time
	Attempts      []WebhookAttempt
}

// WebhookAttempt is one call. It has the HTTP status of its answer, or else an error.
type WebhookAttempt struct {
	At     time.Time `json:"at"`
	Status int       `json:"status"`
	Error  string    `json:"error"`
	Millis int64     `json:"millis"`
}

const deliveryColumns = `d.id::text, d.task_id::text, d.task_status, d.status, d.created_at, d.next_attempt_at, d.attempts`

// queueWebhookDeliveries records a delivery of each end that is new to the center,
// also one that a later event overtakes. It must come before the statement that
// stores the tasks: an end that a task's row already shows is being replayed or
// resynced. The minute allows for an owner's clock that is behind.
func queueWebhookDeliveries(batch *pgx.Batch, events []*wire.Event) error {
	var ids, users, services, definitions, tenants, statuses, states []string
	var ends []time.Time
	for _, event := range events {
		task := event.Task
		// An expiry repeats an end that the center's history may no longer have.
		if !task.Status.Ended() || (task.Expired && !event.At.Equal(task.FinishedAt)) {
			continue
		}
		state, err := toJSON(task)
		if err != nil {
			return err
		}
		ids, users, tenants = append(ids, task.ID), append(users, UserKey(task.Actor)), append(tenants, storable(task.Actor.Tenant))
		services, definitions = append(services, storable(task.Service)), append(definitions, storable(task.Definition))
		statuses, states, ends = append(statuses, string(task.Status)), append(states, state), append(ends, endOf(task))
	}
	if len(ids) == 0 {
		return nil
	}
	// Rows go in in the order of their ids, so that two replicas cannot deadlock.
	batch.Queue(`INSERT INTO center.webhook_deliveries (id, webhook_id, task_id, task_version, task_status, task)
		SELECT left(encode(sha256(uuid_send(w.id) || uuid_send(e.id) || timestamptz_send(e.ended)), 'hex'), 32)::uuid,
			w.id, e.id, coalesce(t.version, 0) + 1, e.status, e.state::json
		FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::timestamptz[])
			AS e (id, usr, service, definition, tenant, status, state, ended)
		JOIN center.webhooks w ON w.service IN ('', e.service) AND w.definition IN ('', e.definition) AND w.tenant IN ('', e.tenant)
			AND (w.statuses = '{}' OR e.status = ANY(w.statuses)) AND e.ended > w.created_at - interval '1 minute'
		LEFT JOIN LATERAL (SELECT version, user_key, service, finished_at FROM center.tasks WHERE id = e.id LIMIT 1) t ON true
		WHERE t.version IS NULL OR ((t.user_key, t.service) = (e.usr, e.service) AND t.finished_at IS DISTINCT FROM e.ended)
		ORDER BY 1 ON CONFLICT DO NOTHING`, ids, users, services, definitions, tenants, statuses, states, ends)
	return nil
}

// queueWithdrawnDeliveries takes back the deliveries of refused launches that nobody sees as tasks.
func queueWithdrawnDeliveries(batch *pgx.Batch, taskIDs []string) {
	batch.Queue(`DELETE FROM center.webhook_deliveries WHERE task_id = ANY(ARRAY(
		SELECT id FROM center.tasks WHERE id = ANY($1::uuid[]) AND listing = 'withdrawn'))`, taskIDs)
}

// WebhookCall is a delivery that this replica is to attempt.
type WebhookCall struct {
	DeliveryID, WebhookID, URL, Secret string
	// Task is as it was at its end.
	Task *Task
	// Attempts counts the earlier ones, and Age is the time since the end was recorded.
	Attempts int
	Age      time.Duration
}

// ClaimWebhookCalls takes the due deliveries of each webhook, up to perWebhook less
// its count in busy. One whose attempt is not recorded is due again after hold.
func (s *Store) ClaimWebhookCalls(ctx context.Context, perWebhook int, busy map[string]int, hold time.Duration) ([]WebhookCall, error) {
	busyJSON, err := toJSON(busy)
	if err != nil {
		return nil, err
	}
	calls, err := collect(ctx, s.pool, func(row pgx.CollectableRow) (WebhookCall, error) {
		call := WebhookCall{Task: &Task{Listing: Listed}}
		err := row.Scan(&call.DeliveryID, &call.WebhookID, &call.URL, &call.Secret, &call.Task.Task, &call.Task.Version, &call.Attempts, &call.Age)
		return call, err
	}, `UPDATE center.webhook_deliveries d SET next_attempt_at = now() + $3::interval FROM center.webhooks w
		WHERE w.id = d.webhook_id AND d.id = ANY(ARRAY(SELECT due.id FROM center.webhooks w, LATERAL (
			SELECT id FROM center.webhook_deliveries WHERE webhook_id = w.id AND status <> 'delivered' AND next_attempt_at <= now()
			ORDER BY next_attempt_at LIMIT $1 - coalesce(($2::text::jsonb ->> w.id::text)::int, 0) FOR UPDATE SKIP LOCKED) due))
		RETURNING d.id::text, w.id::text, w.url, w.secret, d.task, d.task_version, jsonb_array_length(d.attempts), now() - d.created_at`,
		perWebhook, busyJSON, hold)
	if err != nil || len(calls) == 0 {
		return nil, err
	}
	if err := s.addCentersFields(ctx, calls); err != nil {
		return nil, err
	}
	return calls, nil
}

// addCentersFields completes each call's task with what no event carries.
func (s *Store) addCentersFields(ctx context.Context, calls []WebhookCall) error {
	byID := map[string][]*Task{}
	for _, call := range calls {
		byID[call.Task.ID] = append(byID[call.Task.ID], call.Task)
	}
	current, err := s.Tasks(ctx, slices.Collect(maps.Keys(byID)))
	for _, now := range current {
		for _, task := range byID[now.ID] {
			task.CreatedAt, task.Family, task.Children = now.CreatedAt, now.Family, now.Children
			task.ParentID, task.SharedWith = now.ParentID, now.SharedWith
			task.ScheduleID, task.ScheduledFor = now.ScheduleID, now.ScheduledFor
		}
	}
	return err
}

// RecordWebhookAttempt gives a delivery its new status. A pending one is due after
// pause. One that another replica has delivered meanwhile stays delivered.
func (s *Store) RecordWebhookAttempt(ctx context.Context, id string, attempt WebhookAttempt, status string, pause time.Duration) error {
	attempt.Error = storable(attempt.Error)
	encoded, err := toJSON(attempt)
	if err != nil {
		return err
	}
	_, err = s.pool.Exec(ctx, `UPDATE center.webhook_deliveries SET attempts = attempts || $2::text::jsonb,
			status = CASE status WHEN 'delivered' THEN status ELSE $3 END,
			next_attempt_at = CASE WHEN status <> 'delivered' AND $3 = 'pending' THEN now() + $4::interval END
		WHERE id = $1`, id, encoded, status, pause)
	return err
}

// WebhookDeliveries returns up to limit of a webhook's deliveries, newest first.
// No status means all.
func (s *Store) WebhookDeliveries(ctx context.Context, webhookID, status string, before *Cursor, limit int) ([]WebhookDelivery, error) {
	where := &conditions{}
	where.add(`webhook_id = %s AND %s IN ('', status)`, webhookID, status)
	if before != nil {
		where.add(`(created_at, id) < (%s::timestamptz, %s::uuid)`, before.At, before.ID)
	}
	sql := `SELECT ` + deliveryColumns + ` FROM center.webhook_deliveries d
		WHERE ` + where.String() + ` ORDER BY created_at DESC, d.id DESC LIMIT ` + where.param(limit)
	return collect(ctx, s.pool, pgx.RowToStructByPos[WebhookDelivery], sql, where.args...)
}

// RetryWebhookDelivery makes a delivery due now, whatever became of it.
func (s *Store) RetryWebhookDelivery(ctx context.Context, webhookID, id string) (WebhookDelivery, error) {
	if !IsID(id) {
		return WebhookDelivery{}, ErrNotFound
	}
	return one(ctx, s.pool, pgx.RowToStructByPos[WebhookDelivery], `UPDATE center.webhook_deliveries d
		SET status = 'pending', next_attempt_at = now() WHERE id = $1 AND webhook_id = $2 RETURNING `+deliveryColumns, id, webhookID)
}

// deleteWebhookDeliveries deletes those older than age that are no longer being tried.
func (s *Store) deleteWebhookDeliveries(ctx context.Context, age time.Duration) error {
	return s.inBatches(ctx, `DELETE FROM center.webhook_deliveries WHERE id = ANY(ARRAY(
		SELECT id FROM center.webhook_deliveries WHERE created_at < now() - $1::interval
			AND (status <> 'pending' OR webhook_id NOT IN (SELECT id FROM center.webhooks))
		LIMIT $2 FOR UPDATE SKIP LOCKED))`, age)
}
