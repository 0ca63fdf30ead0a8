-- +goose Up

-- An empty filter matches every task.
CREATE TABLE center.webhooks (
    id         uuid PRIMARY KEY,
    created_at timestamptz NOT NULL DEFAULT now(),
    url        text NOT NULL,
    secret     text NOT NULL, -- signing needs it in the clear
    service    text NOT NULL,
    definition text NOT NULL,
    tenant     text NOT NULL,
    statuses   text[] NOT NULL
);

-- There is no foreign key, so that deleting a webhook never blocks the projection.
CREATE TABLE center.webhook_deliveries (
    id              uuid PRIMARY KEY, -- a digest of the webhook, the task and the time of its end
    webhook_id      uuid NOT NULL,
    task_id         uuid NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),
    next_attempt_at timestamptz DEFAULT now(), -- null unless it is pending
    task_version    bigint NOT NULL,
    status          text NOT NULL DEFAULT 'pending', -- then delivered or failed
    task_status     text NOT NULL,
    attempts        jsonb NOT NULL DEFAULT '[]',
    task            json NOT NULL -- as it was at that end
);
CREATE INDEX webhook_deliveries_of_webhook ON center.webhook_deliveries (webhook_id, created_at, id);
CREATE INDEX webhook_deliveries_of_task ON center.webhook_deliveries (task_id);
CREATE INDEX webhook_deliveries_by_age ON center.webhook_deliveries (created_at);
CREATE INDEX webhook_deliveries_undelivered ON center.webhook_deliveries (webhook_id, next_attempt_at) WHERE status <> 'delivered';
