-- +goose Up

-- One row for each task. Documents are json, not jsonb: they are only stored,
-- and json takes any text that a user can type.
CREATE TABLE tasks.runs (
    id            uuid PRIMARY KEY,
    service       text NOT NULL,
    definition    text NOT NULL,
    tenant        text NOT NULL,
    status        text NOT NULL,
    -- Raised by every save, which applies only where it still matches.
    version       bigint NOT NULL,
    -- Raised by every claim and takeover.
    epoch         bigint NOT NULL DEFAULT 0,
    unique_key    text,
    source_key    text,
    -- The import whose rejected rows this one takes. Only one may.
    repair_of     uuid,
    state         json NOT NULL,
    checkpoint    json,
    -- Set while a worker holds the task.
    lease_until   timestamptz,
    progress_at   timestamptz,
    -- Set while the task wants a worker.
    ready_at      timestamptz,
    -- Set while its message is in the queue.
    dispatched_at timestamptz,
    dispatch_no   bigint NOT NULL DEFAULT 0,
    expires_at    timestamptz,
    -- The pause or cancel that the holder has yet to obey.
    pending_command text NOT NULL DEFAULT ''
) WITH (autovacuum_vacuum_scale_factor = 0.02);

CREATE UNIQUE INDEX runs_unique_key ON tasks.runs (service, tenant, unique_key)
    WHERE unique_key IS NOT NULL AND status IN ('PENDING', 'RUNNING', 'PAUSED');
CREATE UNIQUE INDEX runs_repair ON tasks.runs (repair_of) WHERE repair_of IS NOT NULL;
CREATE INDEX runs_backlog ON tasks.runs (service, tenant, definition, ready_at)
    WHERE ready_at IS NOT NULL AND dispatched_at IS NULL;
CREATE INDEX runs_in_flight ON tasks.runs (service)
    WHERE lease_until IS NOT NULL OR dispatched_at IS NOT NULL;
CREATE INDEX runs_expiry ON tasks.runs (service, expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX runs_source ON tasks.runs (source_key) WHERE source_key IS NOT NULL;

CREATE TABLE tasks.rejected_rows (
    task_id uuid NOT NULL,
    row_no  bigint NOT NULL,
    error   json NOT NULL,
    PRIMARY KEY (task_id, row_no)
);

CREATE TABLE tasks.batches (
    task_id uuid NOT NULL,
    seq     bigint NOT NULL,
    batch   json NOT NULL,
    PRIMARY KEY (task_id, seq)
);

-- Commands other than launch, kept so that each applies once.
CREATE TABLE tasks.commands (
    task_id uuid NOT NULL,
    id      uuid NOT NULL,
    answer  json NOT NULL,
    PRIMARY KEY (task_id, id)
);

CREATE TABLE tasks.outbox (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    service      text NOT NULL,
    payload      bytea NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    published_at timestamptz,
    entry_id     text
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

CREATE INDEX outbox_unsent ON tasks.outbox (service, id) WHERE published_at IS NULL;

-- Work that is owed because a task ended: its files, and the owner's hook.
CREATE TABLE tasks.endings (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    service text NOT NULL,
    task    json NOT NULL,
    trace   text NOT NULL,
    tries   integer NOT NULL DEFAULT 0,
    due_at  timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX endings_due ON tasks.endings (service, due_at);

CREATE TABLE tasks.idempotency_keys (
    key         text PRIMARY KEY,
    fingerprint text NOT NULL,
    task_id     uuid NOT NULL,
    expires_at  timestamptz NOT NULL
);

CREATE INDEX idempotency_keys_expiry ON tasks.idempotency_keys (expires_at);

-- Files that the owner's client stored. Each is listed before it is written,
-- so that a launch that rolls back leaves nothing behind for good.
CREATE TABLE tasks.sources (
    key        text PRIMARY KEY,
    service    text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- The ids of expired tasks, so that a late command cannot revive one.
CREATE TABLE tasks.tombstones (id uuid PRIMARY KEY);
