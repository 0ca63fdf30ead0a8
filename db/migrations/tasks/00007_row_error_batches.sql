-- +goose Up

-- Rejected rows by the batch. The three arrays of equal length have one element for
-- each error. No two batches of a task overlap.
CREATE TABLE tasks.row_error_batches (
    task_id    uuid NOT NULL,
    last_row   bigint NOT NULL,
    -- 0 stands for another error of the row before.
    row_nos    bigint[] NOT NULL,
    cells      text[] NOT NULL,
    -- Subscripts of reasons.
    reason_nos integer[] NOT NULL,
    -- The distinct errors without their row and value, as JSON objects.
    reasons    text[] NOT NULL,
    PRIMARY KEY (task_id, last_row)
);

-- The rows that were rejected one at a time: by a final step, or by a worker of
-- format version 1.
ALTER TABLE tasks.rejected_rows RENAME TO row_errors;

-- A worker of version 1 reads and writes both through the old name, so that it can
-- finish an import that a newer worker began.
CREATE VIEW tasks.rejected_rows AS
SELECT task_id, row_no, error FROM tasks.row_errors
UNION ALL
SELECT task_id, row_no, format('{"row":%s,"value":%s,%s', row_no, to_json(cell), substr(reasons[reason_no], 2))::json
FROM tasks.row_error_batches, unnest(row_nos, cells, reason_nos) AS errors (row_no, cell, reason_no)
WHERE row_no > 0;

-- +goose StatementBegin
CREATE FUNCTION tasks.write_rejected_row() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    -- Rejected rows are only ever deleted for a whole task.
    IF TG_OP = 'DELETE' THEN
        DELETE FROM tasks.row_errors WHERE task_id = OLD.task_id AND row_no = OLD.row_no;
        DELETE FROM tasks.row_error_batches WHERE task_id = OLD.task_id AND last_row = OLD.row_no;
        RETURN OLD;
    END IF;
    INSERT INTO tasks.row_errors SELECT NEW.*
    WHERE (SELECT NEW.row_no = ANY (row_nos) FROM tasks.row_error_batches
        WHERE task_id = NEW.task_id AND last_row >= NEW.row_no ORDER BY last_row LIMIT 1) IS NOT TRUE
    ON CONFLICT DO NOTHING;
    RETURN CASE WHEN FOUND THEN NEW END;
END $$;
-- +goose StatementEnd

CREATE TRIGGER write_rejected_row INSTEAD OF INSERT OR DELETE ON tasks.rejected_rows
    FOR EACH ROW EXECUTE FUNCTION tasks.write_rejected_row();

-- +goose StatementBegin
DO $$
DECLARE
    granted record;
BEGIN
    -- The roles that could use the table can use what replaces it.
    FOR granted IN SELECT (aclexplode(relacl)).* FROM pg_class WHERE oid = 'tasks.row_errors'::regclass LOOP
        EXECUTE format('GRANT %s ON tasks.rejected_rows, tasks.row_error_batches TO %s',
            granted.privilege_type, CASE granted.grantee WHEN 0 THEN 'PUBLIC' ELSE granted.grantee::regrole::text END);
    END LOOP;
    -- Several times as fast as the default, where the server was built with it.
    IF (SELECT 'lz4' = ANY (enumvals) FROM pg_settings WHERE name = 'default_toast_compression') THEN
        ALTER TABLE tasks.row_error_batches ALTER row_nos SET COMPRESSION lz4, ALTER cells SET COMPRESSION lz4,
            ALTER reason_nos SET COMPRESSION lz4, ALTER reasons SET COMPRESSION lz4;
    END IF;
END $$;
-- +goose StatementEnd
