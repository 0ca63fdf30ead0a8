-- +goose Up

-- What a task keeps between its transactions and is too large for its checkpoint,
-- such as the rows that a sync found missing. It goes when the task expires.
CREATE TABLE tasks.records (
    task_id uuid NOT NULL,
    kind    text NOT NULL,
    number  bigint NOT NULL,
    data    bytea NOT NULL,
    PRIMARY KEY (task_id, kind, number)
);

-- The largest blocks are compressed already.
ALTER TABLE tasks.records ALTER data SET STORAGE EXTERNAL;
