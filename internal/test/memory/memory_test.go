// Package memory_test runs wide rows through a worker's engine under a cap on the
// process's memory. Its tests share that process, so they run one at a time.
package memory_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const wide = 900_000

var ana = tasks.Actor{Tenant: "acme", ID: "ana"}

type (
	run  = tasks.Run[tasks.None]
	note struct {
		N    int    `col:"n,required"`
		Text string `col:"text"`
	}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// used is what Go has taken from the system and not given back. Unlike the resident
// size, it leaves out the race detector's shadow memory.
func used() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// capMemory ends the process, as the kernel would, if it grows by more than limit during the test.
func capMemory(t *testing.T, limit int64) {
	debug.FreeOSMemory()
	before, peak := used(), int64(0)
	var watching sync.WaitGroup
	watching.Go(func() {
		for ticks := time.Tick(2 * time.Millisecond); t.Context().Err() == nil; <-ticks {
			if peak = max(peak, used()-before); peak > limit {
				panic(fmt.Sprintf("%s has taken %d MB, over its cap of %d MB", t.Name(), peak>>20, limit>>20))
			}
		}
	})
	t.Cleanup(func() {
		watching.Wait()
		t.Logf("peak: %d MB", peak>>20)
	})
}

func start(t *testing.T, config tasks.Config, definition tasks.Definition) *engine.Engine {
	config.DatabaseURL, config.BlobURL = testenv.Postgres(t), testenv.Folder(t)
	config.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	e, err := engine.New(t.Context(), config, tasks.Service{Name: "test", Definitions: []tasks.Definition{definition}})
	must(t, err)
	t.Cleanup(e.Close)
	return e
}

// finish launches a task as a client does, which counts its rows, and runs it once.
func finish(t *testing.T, e *engine.Engine, launch tasks.Launch) tasks.Task {
	task, err := e.Launch(t.Context(), ana, launch)
	if err == nil && !task.Status.Ended() {
		task, err = e.RunNow(t.Context(), task.ID)
	}
	if err != nil {
		t.Error(err)
	}
	return task
}

// export has as many rows as count, and width is the SQL for the size of row n.
func export(count int, width string) tasks.Export[note, tasks.None, int] {
	return tasks.Export[note, tasks.None, int]{
		Name: "notes", Cursor: func(row note) int { return row.N },
		Page: func(ctx context.Context, _ *run, tx *tasks.Tx, after *int, limit int) ([]note, error) {
			rows, _ := tx.Query(ctx, `SELECT n, repeat('x', `+width+`) FROM generate_series(coalesce($1::int, 0) + 1, $2::int) n LIMIT $3`, after, count, limit)
			return pgx.CollectRows(rows, pgx.RowToStructByPos[note])
		},
	}
}

func TestAnExportOfWideRows(t *testing.T) {
	const wideRows = 120
	// Narrow rows first let the pages grow.
	for _, narrowRows := range []int{0, 3000} {
		t.Run(fmt.Sprint("after ", narrowRows, " narrow rows"), func(t *testing.T) {
			def := export(narrowRows+wideRows, fmt.Sprintf("CASE WHEN n > %d THEN %d ELSE 1 END", narrowRows, wide))
			e := start(t, tasks.Config{}, def)
			capMemory(t, 160<<20)
			task := finish(t, e, def.With(tasks.None{}))
			if task.Status != tasks.StatusCompleted || task.Progress.Succeeded != int64(narrowRows+wideRows) || task.ResultFile.Size < wideRows*wide {
				t.Errorf("the task is %s, with %+v and %+v", task.Status, task.Progress, task.ResultFile)
			}
		})
	}
}

func TestARowTooLargeToExportFailsItsTaskAlone(t *testing.T) {
	def := export(3, "CASE n WHEN 3 THEN 40000000 ELSE 1 END")
	e := start(t, tasks.Config{MemoryBytes: 128 << 20}, def)
	capMemory(t, 256<<20)
	if task := finish(t, e, def.With(tasks.None{})); task.Error == nil || task.Error.Code != "page_too_large" {
		t.Errorf("the task is %s, with %v", task.Status, task.Error)
	}
}

func TestImportsOfWideRowsShareOneBudget(t *testing.T) {
	const imports, rows, budget = 8, 16, 48 << 20
	def := tasks.Import[note, tasks.None]{Name: "notes", Batch: func(ctx context.Context, _ *run, tx *tasks.Tx, batch *tasks.Batch[note]) error {
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"notes"}, []string{"n", "text"},
			pgx.CopyFromSlice(len(batch.Rows), func(i int) ([]any, error) { return []any{batch.Rows[i].N, batch.Rows[i].Text}, nil }))
		return err
	}}
	e := start(t, tasks.Config{Concurrency: imports, MemoryBytes: budget}, def)
	_, err := e.Control.Exec(t.Context(), `CREATE TABLE notes (n int, text text)`)
	must(t, err)
	line := "1," + strings.Repeat("x", wide) + "\n"
	// The collector doubles the heap, and each import has buffers of its own.
	capMemory(t, 2*budget+imports*12<<20)
	var running sync.WaitGroup
	for range imports {
		parts := []io.Reader{strings.NewReader("n,text\n")}
		for range rows {
			parts = append(parts, strings.NewReader(line))
		}
		running.Go(func() {
			if task := finish(t, e, def.With(tasks.None{}, tasks.File{Name: "notes.csv", Body: io.MultiReader(parts...)})); task.Status != tasks.StatusCompleted {
				t.Errorf("an import is %s, with %v", task.Status, task.Error)
			}
		})
	}
	running.Wait()
	var stored int
	must(t, e.Control.QueryRow(t.Context(), `SELECT count(*) FROM notes WHERE octet_length(text) = $1`, wide).Scan(&stored))
	if stored != imports*rows {
		t.Errorf("%d rows are stored", stored)
	}
}
