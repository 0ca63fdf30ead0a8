package store

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Rejected rows are stored rowsPerErrorBatch at a time, and read pageBatches of those at a time.
const rowsPerErrorBatch, pageBatches = 1000, 5

// AddRejected stores the rejected rows of a batch, which are in order.
func AddRejected(ctx context.Context, db postgres.DB, taskID string, rejected []tasks.RowError) error {
	for part := range slices.Chunk(rejected, rowsPerErrorBatch) {
		b, err := newErrorBatch(part)
		if err != nil {
			return err
		}
		// Only a worker that has lost the task can conflict, and the fence then stops it.
		_, err = db.Exec(ctx, `INSERT INTO tasks.row_error_batches VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`,
			taskID, part[len(part)-1].Row, b.RowNos, b.Cells, b.ReasonNos, b.Reasons)
		if err != nil {
			return err
		}
	}
	return nil
}

// AddRejectedLate stores the rows that a final step rejects, in any order, and
// returns those that were not rejected before.
func AddRejectedLate(ctx context.Context, db postgres.DB, taskID string, rejected []tasks.RowError) ([]tasks.RowError, error) {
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
	// The view's trigger passes over a row that either table has.
	added, err := postgres.Collect(ctx, db, pgx.RowTo[int64], `
		INSERT INTO tasks.rejected_rows SELECT $1, row_no, error::json FROM unnest($2::bigint[], $3::text[]) AS r (row_no, error)
		RETURNING row_no`, taskID, numbers, documents)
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
	rejected := []tasks.RowError{}
	for len(rejected) < limit {
		page, err := rejectedPage(ctx, db, taskID, after)
		if len(page) == 0 {
			return rejected, err
		}
		rejected, after = append(rejected, page...), page[len(page)-1].Row
	}
	return rejected[:max(limit, 0)], nil
}

// EachRejected returns a function that yields a task's rejected rows in order,
// a page at a time, and false after the last.
func EachRejected(ctx context.Context, db postgres.DB, taskID string) func() (tasks.RowError, bool, error) {
	var page []tasks.RowError
	var last tasks.RowError
	return func() (tasks.RowError, bool, error) {
		if len(page) == 0 {
			var err error
			if page, err = rejectedPage(ctx, db, taskID, last.Row); len(page) == 0 {
				return tasks.RowError{}, false, err
			}
		}
		last, page = page[0], page[1:]
		return last, true, nil
	}
}

// rejectedPage returns the next rejected rows of both tables in order, and none only at the end.
func rejectedPage(ctx context.Context, db postgres.DB, taskID string, after int64) (page []tasks.RowError, err error) {
	batches, err := postgres.Collect(ctx, db, pgx.RowToStructByPos[errorBatch], `
		SELECT row_nos, cells, reason_nos, reasons FROM tasks.row_error_batches WHERE task_id = $1 AND last_row > $2 ORDER BY last_row LIMIT $3`,
		taskID, after, pageBatches)
	for i := 0; i < len(batches) && err == nil; i++ {
		page, err = batches[i].appendTo(page)
	}
	if err != nil {
		return nil, err
	}
	// The page ends where the first of the two lists is cut off.
	end := int64(math.MaxInt64)
	if len(batches) == pageBatches {
		end = page[len(page)-1].Row
	}
	const mostSingles = rowsPerErrorBatch * pageBatches
	singles, err := postgres.Collect(ctx, db, pgx.RowTo[tasks.RowError], `
		SELECT error FROM tasks.row_errors WHERE task_id = $1 AND row_no > $2 AND row_no <= $3 ORDER BY row_no LIMIT $4`, taskID, after, end, mostSingles)
	if err != nil {
		return nil, err
	}
	if len(singles) == mostSingles {
		end = singles[mostSingles-1].Row
	}
	page = slices.DeleteFunc(page, func(e tasks.RowError) bool { return e.Row <= after || e.Row > end })
	if len(singles) > 0 {
		page = append(page, singles...)
		slices.SortFunc(page, func(a, b tasks.RowError) int { return cmp.Compare(a.Row, b.Row) })
	}
	return page, nil
}
