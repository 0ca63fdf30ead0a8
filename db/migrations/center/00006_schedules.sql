-- +goose Up

CREATE TABLE center.schedules (
    id         uuid PRIMARY KEY,
    tenant_key uuid NOT NULL,
    user_key   uuid NOT NULL,
    created_at timestamptz NOT NULL,
    next_at    timestamptz, -- null while it is paused
    -- Set when its service no longer declares it. The row stays for a day, so that
    -- it keeps its state through a rolling deploy.
    removed_at timestamptz,
    service    text NOT NULL,
    name       text NOT NULL, -- empty unless its service declares it
    -- Its tasks whose end has yet to be counted, oldest first.
    watched    uuid[] NOT NULL,
    state      json NOT NULL,
    shared_keys uuid[] -- as in center.tasks
);
CREATE INDEX schedules_due ON center.schedules (next_at) WHERE next_at IS NOT NULL AND removed_at IS NULL;
CREATE INDEX schedules_watching ON center.schedules (id) WHERE watched <> '{}';
CREATE INDEX schedules_of_user ON center.schedules (user_key, created_at, id);
CREATE INDEX schedules_of_tenant ON center.schedules (tenant_key, created_at, id);
CREATE INDEX schedules_declared ON center.schedules (service) WHERE name <> '';
CREATE INDEX schedules_by_share ON center.schedules USING gin (shared_keys) WHERE shared_keys IS NOT NULL;

-- Each user who has a schedule, as of their latest request.
CREATE TABLE center.schedule_users (
    user_key uuid PRIMARY KEY,
    seen_at  timestamptz NOT NULL,
    actor    json NOT NULL
);

-- These are columns because the events of an older worker leave them out.
ALTER TABLE center.tasks ADD COLUMN schedule_id uuid, ADD COLUMN scheduled_for timestamptz;
CREATE INDEX tasks_by_schedule ON center.tasks (schedule_id, status, created_at, id) WHERE schedule_id IS NOT NULL;
