package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// RowSpan is the first and the last row of a batch.
type RowSpan struct{ First, Last int64 }

// ReadSpans returns the rows that a task's committed batches cover.
func ReadSpans(ctx context.Context, db postgres.DB, taskID string) ([]RowSpan, error) {
	return postgres.Collect(ctx, db, pgx.RowToStructByPos[RowSpan], `
		SELECT (batch->>'first_row')::bigint, (batch->>'last_row')::bigint FROM tasks.batches WHERE task_id = $1`, taskID)
}

// DeleteRows deletes a task's rejected rows, changes and batches.
func DeleteRows(ctx context.Context, db postgres.DB, taskID string) error {
	_, err := db.Exec(ctx, `
		WITH errors AS (DELETE FROM tasks.row_errors WHERE task_id = $1),
			error_batches AS (DELETE FROM tasks.row_error_batches WHERE task_id = $1),
			changes AS (DELETE FROM tasks.records WHERE task_id = $1 AND kind = 'change')
		DELETE FROM tasks.batches WHERE task_id = $1`, taskID)
	return err
}
