package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// AddRejected stores rejected rows, and returns those that were not rejected
// before.
func AddRejected(ctx context.Context, db postgres.DB, taskID string, rejected []tasks.RowError) ([]tasks.RowError, error) {
	if len(rejected) == 0 {
		return nil, nil
	}
	numbers, documents := make([]int64, len(rejected)), make([]string, len(rejected))
	for i, rowError := range rejected {
		document, err := json.Marshal(rowError)
		if err != nil {
			return nil, err
		}
		numbers[i], documents[i] = rowError.Row, string(document)
	}
	added, err := postgres.Collect(ctx, db, pgx.RowTo[int64], `
		INSERT INTO tasks.rejected_rows SELECT $1, row_no, error::json FROM unnest($2::bigint[], $3::text[]) AS r (row_no, error)
		ON CONFLICT DO NOTHING RETURNING row_no`, taskID, numbers, documents)
	if err != nil || len(added) == len(rejected) {
		return rejected, err
	}
	fresh := make(map[int64]bool, len(added))
	for _, row := range added {
		fresh[row] = true
	}
	return slices.DeleteFunc(slices.Clone(rejected), func(rowError tasks.RowError) bool {
		first := fresh[rowError.Row]
		delete(fresh, rowError.Row)
		return !first
	}), nil
}

// Rejected returns up to limit rejected rows after the given row, in order.
func Rejected(ctx context.Context, db postgres.DB, taskID string, after int64, limit int) ([]tasks.RowError, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[tasks.RowError], `
		SELECT error FROM tasks.rejected_rows WHERE task_id = $1 AND row_no > $2 ORDER BY row_no LIMIT $3`, taskID, after, limit)
}

// EachRejected returns a function that yields a task's rejected rows in order,
// a page at a time, and false after the last.
func EachRejected(ctx context.Context, db postgres.DB, taskID string) func() (tasks.RowError, bool, error) {
	const pageSize = 5000
	var page []tasks.RowError
	var last tasks.RowError
	return func() (tasks.RowError, bool, error) {
		if len(page) == 0 {
			var err error
			if page, err = Rejected(ctx, db, taskID, last.Row, pageSize); len(page) == 0 {
				return tasks.RowError{}, false, err
			}
		}
		last, page = page[0], page[1:]
		return last, true, nil
	}
}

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
		WITH rejected AS (DELETE FROM tasks.rejected_rows WHERE task_id = $1),
			changes AS (DELETE FROM tasks.records WHERE task_id = $1 AND kind = 'change')
		DELETE FROM tasks.batches WHERE task_id = $1`, taskID)
	return err
}
