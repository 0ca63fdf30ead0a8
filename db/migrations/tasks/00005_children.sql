-- +goose Up

ALTER TABLE tasks.runs
    ADD COLUMN parent_id uuid,
    -- A digest of the name of the parent's step that launched this task.
    ADD COLUMN parent_step text,
    ADD COLUMN has_children boolean NOT NULL DEFAULT false,
    -- The step whose children a waiting parent needs, or NULL for all of them.
    ADD COLUMN awaited_step text;

CREATE INDEX runs_children ON tasks.runs (parent_id, id) WHERE parent_id IS NOT NULL;
CREATE INDEX runs_unfinished_children ON tasks.runs (parent_id, parent_step)
    WHERE parent_id IS NOT NULL AND status IN ('PENDING', 'RUNNING', 'PAUSED');
-- Only a parent that waits is RUNNING, and yet neither held nor in the backlog.
CREATE INDEX runs_waiting_parents ON tasks.runs (service)
    WHERE has_children AND status = 'RUNNING' AND lease_until IS NULL AND ready_at IS NULL;

-- Commands that a parent has obeyed, and that have yet to reach all of its children.
CREATE TABLE tasks.cascades (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    service    text NOT NULL,
    parent_id  uuid NOT NULL,
    command    text NOT NULL,
    -- The last child that it has reached.
    last_child uuid NOT NULL DEFAULT '00000000-0000-0000-0000-000000000000'
);
CREATE INDEX cascades_of_parent ON tasks.cascades (parent_id, id);

-- A trigger records them, because any worker may apply a command, even one of a
-- version that knows nothing of children.
-- +goose StatementBegin
CREATE FUNCTION tasks.cascade_command() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    INSERT INTO tasks.cascades (service, parent_id, command) VALUES (NEW.service, NEW.id,
        CASE NEW.status WHEN 'CANCELLED' THEN 'cancel' WHEN 'PAUSED' THEN 'pause' WHEN 'PENDING' THEN 'retry' ELSE 'resume' END);
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER cascade_command AFTER UPDATE OF status ON tasks.runs FOR EACH ROW
    WHEN (NEW.has_children AND NEW.status <> OLD.status AND (NEW.status IN ('CANCELLED', 'PAUSED', 'PENDING') OR OLD.status = 'PAUSED'))
    EXECUTE FUNCTION tasks.cascade_command();
