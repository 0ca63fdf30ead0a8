package taskstest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker/taskstest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var ana = tasks.Actor{Tenant: "acme", ID: "ana"}

type (
	row struct {
		N int `col:"n"`
	}
	run = tasks.Run[tasks.None]
)

// verdicts stands in for the test that the kit would fail.
type verdicts struct {
	testing.TB
	failures []string
}

func (v *verdicts) Errorf(format string, args ...any) {
	v.failures = append(v.failures, fmt.Sprintf(format, args...))
}

func check(t *testing.T, define func(*pgxpool.Pool) (tasks.Definition, tasks.Launch)) (taskstest.Result, string) {
	t.Helper()
	t.Parallel()
	url := testenv.Postgres(t)
	pool := testenv.Connect(t, url)
	definition, launch := define(pool)
	seen := &verdicts{TB: t}
	runner := taskstest.New(seen, tasks.Config{DatabaseURL: url}, tasks.Service{Name: "kit", Definitions: []tasks.Definition{definition}})
	result := runner.CheckInterruptions(ana, launch, func() {
		if _, err := pool.Exec(t.Context(), `DROP TABLE IF EXISTS seen; CREATE TABLE seen (n int)`); err != nil {
			t.Fatal(err)
		}
	}, func(taskstest.Result) any {
		rows, _ := pool.Query(t.Context(), `SELECT n FROM seen ORDER BY n`)
		numbers, err := pgx.CollectRows(rows, pgx.RowTo[int])
		if err != nil {
			t.Fatal(err)
		}
		return numbers
	})
	return result, strings.Join(seen.failures, "\n")
}

func importing(atomic, outside bool) func(*pgxpool.Pool) (tasks.Definition, tasks.Launch) {
	return func(pool *pgxpool.Pool) (tasks.Definition, tasks.Launch) {
		definition := tasks.Import[row, tasks.None]{Name: "rows", Atomic: atomic, Row: func(ctx context.Context, _ *run, tx *tasks.Tx, r row) error {
			exec := tx.Exec
			if outside {
				exec = pool.Exec
			}
			_, err := exec(ctx, `INSERT INTO seen VALUES ($1)`, r.N)
			return err
		}}
		return definition, definition.With(tasks.None{}, tasks.File{Name: "n.csv", Body: strings.NewReader("n\n1\n2\n3\n4\n5\n")})
	}
}

func TestPassesASoundImport(t *testing.T) {
	if result, failures := check(t, importing(false, false)); failures != "" || result.Progress.Succeeded != 5 {
		t.Fatalf("imported %d rows; failures: %s", result.Progress.Succeeded, failures)
	}
}

func TestPassesASoundAtomicImport(t *testing.T) {
	if result, failures := check(t, importing(true, false)); failures != "" || result.Progress.Succeeded != 5 {
		t.Fatalf("imported %d rows; failures: %s", result.Progress.Succeeded, failures)
	}
}

func TestCatchesAWriteOutsideTheTransaction(t *testing.T) {
	if _, failures := check(t, importing(false, true)); !strings.Contains(failures, "differs") {
		t.Fatalf("not caught: %q", failures)
	}
}

func TestCatchesAWriteOutsideAnAtomicTransaction(t *testing.T) {
	if _, failures := check(t, importing(true, true)); !strings.Contains(failures, "differs") {
		t.Fatalf("not caught: %q", failures)
	}
}

func TestCatchesAProcessThatIsNotIdempotent(t *testing.T) {
	_, failures := check(t, func(pool *pgxpool.Pool) (tasks.Definition, tasks.Launch) {
		definition := tasks.Process[tasks.None]{Name: "plain", Run: func(ctx context.Context, _ *run) (any, error) {
			_, err := pool.Exec(ctx, `INSERT INTO seen VALUES (1)`)
			return nil, err
		}}
		return definition, definition.With(tasks.None{})
	})
	if !strings.Contains(failures, "differs") {
		t.Fatalf("not caught: %q", failures)
	}
}

// exporting pages ten rows by n/rowsPerCursor.
func exporting(rowsPerCursor int) func(*pgxpool.Pool) (tasks.Definition, tasks.Launch) {
	return func(*pgxpool.Pool) (tasks.Definition, tasks.Launch) {
		definition := tasks.Export[row, tasks.None, int]{
			Name: "rows", Cursor: func(r row) int { return r.N / rowsPerCursor },
			Page: func(ctx context.Context, _ *run, tx *tasks.Tx, after *int, limit int) ([]row, error) {
				rows, _ := tx.Query(ctx, `SELECT n FROM generate_series(0, 9) n WHERE n / $1 > coalesce($2, -1) LIMIT $3`, rowsPerCursor, after, limit)
				return pgx.CollectRows(rows, pgx.RowToStructByPos[row])
			},
		}
		return definition, definition.With(tasks.None{})
	}
}

func TestPassesASoundExport(t *testing.T) {
	if result, failures := check(t, exporting(1)); failures != "" || len(strings.Fields(string(result.File))) != 11 {
		t.Fatalf("file %q; failures: %s", result.File, failures)
	}
}

func TestCatchesACursorThatIsNotUnique(t *testing.T) {
	if _, failures := check(t, exporting(2)); !strings.Contains(failures, "cursor_not_unique") {
		t.Fatalf("not caught: %q", failures)
	}
}

func TestListsFollowUpTasksAndRefusals(t *testing.T) {
	t.Parallel()
	child := tasks.Process[row]{
		Name: "child", UniqueKey: func(tasks.Actor, row) string { return "one" },
		Run: func(_ context.Context, run *tasks.Run[row]) (any, error) { return run.Params.N * 2, nil },
	}
	parent := tasks.Process[tasks.None]{Name: "parent", Run: func(ctx context.Context, run *run) (any, error) {
		return tasks.Step(ctx, run, "launch", func(ctx context.Context, tx *tasks.Tx) (string, error) {
			return tx.Launch(ctx, child.With(row{N: 21}))
		})
	}}
	runner := taskstest.New(t, tasks.Config{DatabaseURL: testenv.Postgres(t)}, tasks.Service{Name: "kit", Definitions: []tasks.Definition{parent, child}})
	launched := runner.Run(ana, parent.With(tasks.None{})).Launched
	if len(launched) != 1 {
		t.Fatalf("launched %v", launched)
	}
	if _, err := runner.Launch(ana, child.With(row{})); !errors.Is(err, tasks.ErrConflict) {
		t.Errorf("a second holder of the key: %v", err)
	}
	if result := runner.Finish(launched[0]); string(result.Result) != "42" {
		t.Errorf("the child returned %s", result.Result)
	}
}
