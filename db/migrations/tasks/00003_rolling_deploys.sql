-- +goose Up

ALTER TABLE tasks.runs
    -- Copies of the fields that a worker of format version 1 drops from state and
    -- checkpoint when it rewrites them.
    ADD COLUMN state_extra json,
    ADD COLUMN checkpoint_extra json,
    -- When the running attempt began, if it can give up its slot at a checkpoint.
    ADD COLUMN interruptible_since timestamptz,
    -- Set while tasks.steps has rows of the task.
    ADD COLUMN has_steps boolean NOT NULL DEFAULT false;

-- The steps that the running attempt has added to a large checkpoint. Writing the
-- whole checkpoint for each step would take quadratic time.
CREATE TABLE tasks.steps (
    task_id     uuid NOT NULL,
    name_digest text NOT NULL,
    name        json NOT NULL,
    step        json NOT NULL,
    PRIMARY KEY (task_id, name_digest)
);

-- The steps move into the checkpoint when the attempt ends. A trigger does it,
-- because a worker of version 1 may be the one that takes the task over, and it
-- would repeat any step that is not there. They are appended as a second "steps"
-- key, which Go merges with the first: json operators refuse a document that
-- holds \u0000.
-- +goose StatementBegin
CREATE FUNCTION tasks.move_steps_into_checkpoint() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    WITH moved AS (DELETE FROM tasks.steps WHERE task_id = NEW.id RETURNING name, step)
    SELECT left(NEW.checkpoint::text, -1) || ',"steps":{' || coalesce(string_agg(name::text || ':' || step::text, ','), '') || '}}'
    INTO NEW.checkpoint FROM moved;
    NEW.has_steps := false;
    RETURN NEW;
END $$;
-- +goose StatementEnd

CREATE TRIGGER move_steps_into_checkpoint BEFORE UPDATE OF lease_until ON tasks.runs
    FOR EACH ROW WHEN (NEW.has_steps AND NEW.lease_until IS NULL)
    EXECUTE FUNCTION tasks.move_steps_into_checkpoint();

ALTER TABLE tasks.endings ADD COLUMN failed boolean NOT NULL DEFAULT false;

ALTER TABLE tasks.tombstones ADD COLUMN deleted_at timestamptz NOT NULL DEFAULT now();
CREATE INDEX tombstones_age ON tasks.tombstones (deleted_at);
