-- +goose Up

-- The import that this one links to.
ALTER TABLE tasks.runs ADD COLUMN follows uuid;
CREATE INDEX runs_followers ON tasks.runs (follows) WHERE follows IS NOT NULL;

-- Through a pattern, because json operators refuse a document that holds \u0000.
UPDATE tasks.runs SET follows = substring(state::text FROM '"link":\{"task_id":"([0-9a-f-]{36})","kind":"[a-z_]+"\}')::uuid
WHERE source_key IS NOT NULL AND state::text LIKE '%"link":{"task_id":%';
