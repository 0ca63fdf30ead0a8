package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Ending is the work owed for one end of one task.
type Ending struct {
	ID          int64
	Task        tasks.Task
	TraceParent string
	Tries       int
}

// TakeEndings returns due endings, and keeps them from others for a while.
func TakeEndings(ctx context.Context, db DB, service string, keep time.Duration, limit int) ([]Ending, error) {
	return collect(ctx, db, pgx.RowToStructByPos[Ending], `
		UPDATE tasks.endings SET tries = tries + 1, due_at = now() + make_interval(secs => $2)
		WHERE id = ANY (ARRAY(
			SELECT id FROM tasks.endings WHERE service = $1 AND due_at <= now()
			ORDER BY due_at LIMIT $3 FOR UPDATE SKIP LOCKED))
		RETURNING id, task, trace, tries`, service, keep.Seconds(), limit)
}

// PostponeEnding sets when to try again.
func PostponeEnding(ctx context.Context, db DB, id int64, delay time.Duration) error {
	_, err := db.Exec(ctx, `UPDATE tasks.endings SET due_at = now() + make_interval(secs => $2) WHERE id = $1`, id, delay.Seconds())
	return err
}

// FinishEnding reports false where another worker finished it first.
func FinishEnding(ctx context.Context, db DB, id int64) (bool, error) {
	deleted, err := affected(ctx, db, `DELETE FROM tasks.endings WHERE id = $1`, id)
	return deleted == 1, err
}
