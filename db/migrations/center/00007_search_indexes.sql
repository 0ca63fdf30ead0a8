-- +goose Up

-- A search reads these in place of the table, whose rows are many times wider. They
-- hold only ended tasks, so a task is written to them once. An index entry cannot
-- pass 2,704 bytes, so the few tasks with a longer text are listed apart.
CREATE INDEX tasks_search_of_user ON center.tasks (user_key, created_at, id)
    INCLUDE (status, listing, kind, service, definition, search)
    WHERE finished_at IS NOT NULL AND octet_length(kind || service || definition || search) <= 2000;
CREATE INDEX tasks_search_of_tenant ON center.tasks (tenant_key, created_at, id)
    INCLUDE (status, listing, kind, service, definition, search)
    WHERE finished_at IS NOT NULL AND octet_length(kind || service || definition || search) <= 2000;
-- The planner takes an equality to be rare, and "> 2000" to hold for a third of the rows.
CREATE INDEX tasks_search_too_long ON center.tasks (tenant_key, id)
    WHERE finished_at IS NOT NULL AND least(octet_length(kind || service || definition || search), 2001) = 2001;
