-- +goose Up

-- Tasks that lost an event when an operator discarded it. A row goes once the
-- service has sent its task again. The center may have no other trace of the task.
CREATE TABLE center.outdated_tasks (
    service text NOT NULL,
    task_id uuid NOT NULL,
    PRIMARY KEY (service, task_id)
);
