-- +goose Up

-- A child's listing is 'child', so that center.tallies counts it apart.
ALTER TABLE center.tasks
    ADD COLUMN parent_id uuid,
    -- The top of the child's tree, whose sharing applies to it.
    ADD COLUMN root_id uuid,
    -- The roles that may read the task, and for each a digest of tenant, company and role.
    ADD COLUMN shared_with json,
    ADD COLUMN shared_keys uuid[];

CREATE INDEX tasks_by_parent ON center.tasks (parent_id, status) WHERE parent_id IS NOT NULL;
CREATE INDEX tasks_by_root ON center.tasks (root_id) WHERE root_id IS NOT NULL;
CREATE INDEX tasks_by_share ON center.tasks USING gin (shared_keys) WHERE shared_keys IS NOT NULL;
