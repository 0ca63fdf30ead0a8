package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Due is an unanswered command that is due to be published.
type Due struct {
	TaskID, Service string
	// EntryID is the stream entry that last carried it, if any did.
	EntryID string
}

// ClaimDue takes up to limit commands, and schedules their next publication after a
// delay that doubles from first up to most.
func (s *Store) ClaimDue(ctx context.Context, limit int, first, most time.Duration) ([]Due, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[Due], `UPDATE center.commands c
		SET attempts = attempts + 1, due_at = now() + least($2::interval * power(2, least(attempts, 16)), $3::interval)
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM center.commands WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED))
		RETURNING task_id::text, service, coalesce(entry_id, '')`, limit, first, most)
}

// Unanswered returns the unanswered commands of some tasks, oldest first.
func (s *Store) Unanswered(ctx context.Context, taskIDs []string) ([]wire.Command, error) {
	return collect(ctx, s.pool, pgx.RowTo[wire.Command], `SELECT request FROM center.commands
		WHERE task_id = ANY($1::uuid[]) AND answered_at IS NULL ORDER BY position`, taskIDs)
}

// Delivery says which stream entry carries a command.
type Delivery struct{ TaskID, CommandID, EntryID string }

// RecordDeliveries stores the entry of each command. It skips a command that is being answered.
func (s *Store) RecordDeliveries(ctx context.Context, deliveries []Delivery) error {
	var taskIDs, ids, entryIDs []string
	for _, d := range deliveries {
		taskIDs, ids, entryIDs = append(taskIDs, d.TaskID), append(ids, d.CommandID), append(entryIDs, d.EntryID)
	}
	_, err := s.pool.Exec(ctx, `UPDATE center.commands c SET entry_id = d.entry_id
		FROM unnest($1::uuid[], $2::uuid[], $3::text[]) AS d (task_id, id, entry_id),
			LATERAL (SELECT FROM center.commands WHERE task_id = d.task_id AND id = d.id AND answered_at IS NULL FOR UPDATE SKIP LOCKED) free
		WHERE c.task_id = ANY($1::uuid[]) AND c.task_id = d.task_id AND c.id = d.id`, taskIDs, ids, entryIDs)
	return err
}

// MakeDue makes a service's unanswered commands due now. An empty service means all.
func (s *Store) MakeDue(ctx context.Context, service string) error {
	_, err := s.pool.Exec(ctx, `UPDATE center.commands SET due_at = now(), attempts = 0
		WHERE ctid = ANY(ARRAY(SELECT ctid FROM center.commands
			WHERE due_at > now() AND $1 IN ('', service) FOR UPDATE SKIP LOCKED))`, storable(service))
	return err
}
