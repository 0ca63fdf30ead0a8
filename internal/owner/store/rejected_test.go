package store

import (
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/db"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func migrated(t *testing.T) *pgxpool.Pool {
	t.Helper()
	pool := testenv.Pool(t)
	if err := db.MigrateTasks(t.Context(), pool); err != nil {
		t.Fatal(err)
	}
	return pool
}

func wantEqual[T any](t *testing.T, what string, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s: got %.1000v (%v), want %.1000v", what, got, err, want)
		}
	}
}

func plainError(row int64) tasks.RowError {
	return tasks.RowError{Row: row, Column: "amount", Value: strconv.FormatInt(row, 10), Code: "bad", Message: tasks.Text{"en": "No."}}
}

func TestRejectedRowsComeBackAsTheyWereStored(t *testing.T) {
	t.Parallel()
	ctx, pool, id := t.Context(), migrated(t), uuid.NewString()
	rejected := []tasks.RowError{
		plainError(2),
		{Row: 3, Column: "amount", Value: `"a\b" %s`, Code: "bad", Message: tasks.Text{"en": "No.", "ru": "Нет.\x00"}},
		{Row: 4, Column: "amount", Code: "bad", Message: tasks.Text{"en": "No."}, Suggestions: []string{"7"}},
		{Row: 9, Code: "other", Message: tasks.Text{"es": "No."}, Also: []tasks.RowError{plainError(9), plainError(9)}},
	}
	if err := AddRejected(ctx, pool, id, rejected); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "all", rejected)(Rejected(ctx, pool, id, 0, 10))
	wantEqual(t, "a page", rejected[1:3])(Rejected(ctx, pool, id, 2, 2))
	wantEqual(t, "another task's", []tasks.RowError{})(Rejected(ctx, pool, uuid.NewString(), 0, 10))
}

func TestRowsRejectedInBatchesAndLateAreReadInOneOrder(t *testing.T) {
	t.Parallel()
	ctx, pool, id := t.Context(), migrated(t), uuid.NewString()
	// Each kind has a stretch of more than a page, and one in which they alternate.
	const stretch = rowsPerErrorBatch*pageBatches + 10
	var all, batched, late []tasks.RowError
	for row := int64(1); row <= 2*stretch+100; row++ {
		if all = append(all, plainError(row)); row <= stretch || row > 2*stretch && row%2 == 0 {
			batched = append(batched, plainError(row))
		} else {
			late = append(late, plainError(row))
		}
	}
	if err := AddRejected(ctx, pool, id, batched); err != nil {
		t.Fatal(err)
	}
	again := slices.Concat(batched[999:1001], late, late[:1])
	wantEqual(t, "rejected for the first time", late)(AddRejectedLate(ctx, pool, id, again))
	wantEqual(t, "all", all)(Rejected(ctx, pool, id, 0, len(all)+1))
}

// The statements are those of format version 1.
func TestAReleasedWorkerSeesAndDeletesBatchedRows(t *testing.T) {
	t.Parallel()
	ctx, pool, id, other := t.Context(), migrated(t), uuid.NewString(), uuid.NewString()
	quoting := tasks.RowError{Row: 4, Value: "\"é\\\n", Code: "bad", Message: tasks.Text{"en": "%s\x00"}}
	withOthers := quoting
	withOthers.Also = []tasks.RowError{plainError(4)}
	for _, task := range []string{id, other} {
		if err := AddRejected(ctx, pool, task, []tasks.RowError{plainError(2), withOthers}); err != nil {
			t.Fatal(err)
		}
	}
	wantEqual(t, "added", []int64{3})(postgres.Collect(ctx, pool, pgx.RowTo[int64], `
		INSERT INTO tasks.rejected_rows SELECT $1, row_no, error::json FROM unnest($2::bigint[], $3::text[]) AS r (row_no, error)
		ON CONFLICT DO NOTHING RETURNING row_no`, id, []int64{2, 3}, []string{`{"row":2}`, `{"row":3}`}))
	wantEqual(t, "read", []tasks.RowError{plainError(2), {Row: 3}, quoting})(postgres.Collect(ctx, pool, pgx.RowTo[tasks.RowError], `
		SELECT error FROM tasks.rejected_rows WHERE task_id = $1 AND row_no > $2 ORDER BY row_no LIMIT $3`, id, 0, 10))
	if _, err := pool.Exec(ctx, `
		WITH rejected AS (DELETE FROM tasks.rejected_rows WHERE task_id = $1)
		DELETE FROM tasks.batches WHERE task_id = $1`, id); err != nil {
		t.Fatal(err)
	}
	wantEqual(t, "left", []tasks.RowError{})(Rejected(ctx, pool, id, 0, 10))
	wantEqual(t, "another task's", []tasks.RowError{plainError(2), withOthers})(Rejected(ctx, pool, other, 0, 10))
}
