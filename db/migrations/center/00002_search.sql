-- +goose Up

-- A search finds a dry run by the words that its row shows, and a task by its
-- parameters. Stored tasks get the words, and their parameters as plain text.
UPDATE center.tasks SET search = search || E'\ndry run\nsimulacion\nпроверка'
WHERE kind = 'IMPORT' AND state::text LIKE '%"dry_run":true%';

UPDATE center.tasks SET search = search || E'\n' || lower(substring(state::text FROM '"params":\{([^{}]{1,200})\}'))
WHERE kind <> 'IMPORT' AND state::text ~ '"params":\{[^{}]{1,200}\}';
