-- +goose Up

-- The session advisory lock of the worker that claimed the task, and that claim's
-- epoch. A worker of version 1 has no lock and leaves both alone, so they count only
-- while the epoch matches.
ALTER TABLE tasks.runs ADD COLUMN worker_lock bigint, ADD COLUMN worker_lock_epoch bigint;
