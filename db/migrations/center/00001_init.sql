-- +goose Up

-- Columns named *_key hold a 128-bit digest, so that text of any length or
-- content makes a small index entry. Documents are json, not jsonb, which cannot
-- hold \u0000.

CREATE TABLE center.tasks (
    id              uuid PRIMARY KEY,
    tenant_key      uuid NOT NULL,
    user_key        uuid NOT NULL, -- of tenant, company and user
    subject_key     uuid,          -- of tenant and subject
    linked_to       uuid,
    upload_id       uuid,          -- null once the task no longer needs it
    idempotency_key uuid,
    request_key     uuid,          -- of the request made under idempotency_key
    created_at      timestamptz NOT NULL,
    finished_at     timestamptz,
    -- Until then a request waits for the launch, and will report its refusal.
    awaited_until   timestamptz,
    seq             bigint NOT NULL DEFAULT 0, -- of the event that state is from
    rows_since      bigint NOT NULL DEFAULT 0,
    version         bigint NOT NULL DEFAULT 1,
    service         text NOT NULL,
    definition      text NOT NULL,
    kind            text NOT NULL,
    status          text NOT NULL,
    -- listed, dismissed by its user, or withdrawn: a refused launch, kept so
    -- that a doubled event cannot bring it back.
    listing         text NOT NULL DEFAULT 'listed',
    asked           text, -- the newest command of the center's that has no answer
    search          text NOT NULL,
    state           json NOT NULL
) WITH (fillfactor = 90);

-- A list merges one scan per status, so any set of statuses costs one page.
CREATE INDEX tasks_of_user ON center.tasks (user_key, status, created_at, id);
CREATE INDEX tasks_of_tenant ON center.tasks (tenant_key, status, created_at, id);
CREATE INDEX tasks_by_subject ON center.tasks (subject_key, created_at, id) WHERE subject_key IS NOT NULL;
CREATE INDEX tasks_by_link ON center.tasks (linked_to) WHERE linked_to IS NOT NULL;
CREATE INDEX tasks_by_upload ON center.tasks (upload_id) WHERE upload_id IS NOT NULL;
CREATE INDEX tasks_by_end ON center.tasks (finished_at) WHERE finished_at IS NOT NULL;
CREATE UNIQUE INDEX tasks_by_idempotency_key ON center.tasks (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Counts of tasks, as a sum of changes. Writers only append, so they never wait
-- for one another; a background pass folds the changes together.
CREATE TABLE center.tallies (
    tenant_key uuid NOT NULL,
    user_key   uuid NOT NULL,
    service    text NOT NULL,
    status     text NOT NULL,
    listing    text NOT NULL,
    tasks      bigint NOT NULL,
    folded     boolean NOT NULL DEFAULT false
);
CREATE INDEX tallies_of_user ON center.tallies (tenant_key, user_key);
CREATE INDEX tallies_to_fold ON center.tallies (tenant_key, user_key) WHERE NOT folded;

-- +goose StatementBegin
CREATE FUNCTION center.tally() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        INSERT INTO center.tallies
        SELECT tenant_key, user_key, service, status, listing, sum(change)
        FROM (SELECT tenant_key, user_key, service, status, listing, 1 AS change FROM changed
              UNION ALL
              SELECT tenant_key, user_key, service, status, listing, -1 FROM replaced) changes
        GROUP BY 1, 2, 3, 4, 5 HAVING sum(change) <> 0;
    ELSE
        INSERT INTO center.tallies
        SELECT tenant_key, user_key, service, status, listing, sum(CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END)
        FROM changed GROUP BY 1, 2, 3, 4, 5;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER tally_inserts AFTER INSERT ON center.tasks
    REFERENCING NEW TABLE AS changed EXECUTE FUNCTION center.tally();
CREATE TRIGGER tally_updates AFTER UPDATE ON center.tasks
    REFERENCING OLD TABLE AS replaced NEW TABLE AS changed EXECUTE FUNCTION center.tally();
CREATE TRIGGER tally_deletes AFTER DELETE ON center.tasks
    REFERENCING OLD TABLE AS changed EXECUTE FUNCTION center.tally();

-- Log lines, batches and rejected rows, keyed by their event and their place in it.
CREATE TABLE center.details (
    task_id uuid NOT NULL,
    rank    bigint NOT NULL, -- a rejected row's number, and else 0
    seq     bigint NOT NULL,
    place   integer NOT NULL,
    kind    text NOT NULL,
    body    json NOT NULL,
    PRIMARY KEY (task_id, kind, rank, seq, place)
);

CREATE TABLE center.commands (
    task_id      uuid NOT NULL,
    id           uuid NOT NULL,
    position     bigint GENERATED ALWAYS AS IDENTITY,
    requested_at timestamptz NOT NULL,
    answered_at  timestamptz,
    due_at       timestamptz, -- when to publish it next; null once answered
    attempts     integer NOT NULL DEFAULT 0,
    inline       boolean NOT NULL DEFAULT false,
    service      text NOT NULL,
    command      text NOT NULL,
    by_id        text NOT NULL,
    by_name      text NOT NULL,
    entry_id     text, -- of the stream entry that last carried it
    request      json, -- null once answered
    refusal      json,
    PRIMARY KEY (task_id, id)
);
CREATE INDEX commands_due ON center.commands (due_at) WHERE due_at IS NOT NULL;

-- The catalog, which outlives a service's workers.
CREATE TABLE center.services (
    name        text PRIMARY KEY,
    seen_at     timestamptz NOT NULL DEFAULT now(),
    definitions json NOT NULL
);

-- A row comes before its file and goes after it, so no file is ever orphaned.
CREATE TABLE center.uploads (
    id         uuid PRIMARY KEY,
    user_key   uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    size       bigint NOT NULL, -- while receiving, the space set aside
    stage      text NOT NULL DEFAULT 'receiving', -- then ready, then discarded
    name       text NOT NULL,
    sha256     text NOT NULL DEFAULT '',
    headers    json -- as a preview with no options read them
);
CREATE INDEX uploads_of_user ON center.uploads (user_key);

-- The options that a user last launched with, for a definition and a set of headers.
CREATE TABLE center.mappings (
    key     uuid PRIMARY KEY,
    used_at timestamptz NOT NULL DEFAULT now(),
    options json NOT NULL
);

-- Browser sessions and download links. The secret itself is never stored.
CREATE TABLE center.passes (
    secret_key uuid PRIMARY KEY,
    user_key   uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL,
    purpose    text NOT NULL, -- 'session', or the one file that it opens
    actor      json NOT NULL
);
CREATE INDEX passes_of_user ON center.passes (user_key, purpose, created_at);

-- Events that could not be projected. One with no retry_at is a dead letter.
CREATE TABLE center.failed_events (
    id         uuid PRIMARY KEY, -- a digest of the event
    created_at timestamptz NOT NULL DEFAULT now(),
    retry_at   timestamptz,
    attempts   integer NOT NULL DEFAULT 1,
    service    text NOT NULL,
    key        text NOT NULL,
    error      text NOT NULL,
    payload    bytea NOT NULL
);
CREATE INDEX failed_events_due ON center.failed_events (retry_at) WHERE retry_at IS NOT NULL;
