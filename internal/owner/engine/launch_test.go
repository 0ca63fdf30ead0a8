package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// countTo exports the numbers 1 to N.
var countTo = tasks.Export[number, number, int]{
	Name: "count", Cursor: func(row number) int { return row.N },
	Page: func(ctx context.Context, run *tasks.Run[number], tx *tasks.Tx, after *int, limit int) ([]number, error) {
		rows, _ := tx.Query(ctx, `SELECT generate_series(coalesce($1, 0) + 1, $2) LIMIT $3`, after, run.Params.N, limit)
		return pgx.CollectRows(rows, pgx.RowToStructByPos[number])
	},
}

func (r *rig) blobs() blob.Store {
	r.t.Helper()
	store, err := blob.Open(r.t.Context(), r.Config.BlobURL)
	r.must(err)
	return store
}

func (r *rig) files() []string {
	r.t.Helper()
	keys, err := r.blobs().List(r.t.Context(), "")
	r.must(err)
	return keys
}

func TestSmallWorkRunsInTheLaunch(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch}
	r := newRig(t, tasks.Config{InlineCountTime: time.Minute}, tasks.Service{Definitions: []tasks.Definition{def, countTo}})
	for rows, want := range map[int]tasks.Status{499: tasks.StatusCompleted, 500: tasks.StatusPending} {
		for _, launch := range []tasks.Launch{def.With(none, upTo(rows)), countTo.With(number{rows})} {
			task, err := r.Launch(t.Context(), ana, launch)
			r.must(err)
			r.want(task.Definition, task.Status, want)
		}
	}
	r.want("rows", r.list(`SELECT count(*) FROM seen`), "499")
}

type picky struct {
	Mode string `json:"mode,omitempty" jsonschema:"enum=a,enum=b"`
}

func (p picky) Validate() error {
	if p.Mode == "b" {
		return errors.New("b is closed today")
	}
	return nil
}

func TestBadLaunchesNameTheCauseAndLeaveNothing(t *testing.T) {
	def := tasks.Import[number, picky]{Name: "rows", Row: func(context.Context, *tasks.Run[picky], *tasks.Tx, number) error { return nil }}
	r := newRig(t, tasks.Config{FileLimits: tasks.FileLimits{MaxFileBytes: 1000}, InlineCountTime: time.Minute},
		tasks.Service{Definitions: []tasks.Definition{def}})
	dry := def.With(picky{}, upTo(1))
	dry.Options.DryRun = true
	for cause, launch := range map[string]tasks.Launch{
		"mode":         def.With(picky{Mode: "c"}, upTo(1)),
		"closed today": def.With(picky{Mode: "b"}, upTo(1)),
		"needs a file": def.With(picky{}, tasks.File{}),
		"1000 bytes":   def.With(picky{}, upTo(1000)),
		"empty":        def.With(picky{}, text("")),
		"column":       def.With(picky{}, text("other,more\n1,2\n")),
		"dry run":      dry,
		`"count"`:      countTo.With(number{}),
		"no such task": def.Repair("nonsense"),
	} {
		_, err := r.Launch(t.Context(), ana, launch)
		if _, refused := errors.AsType[*tasks.Refusal](err); !refused || !strings.Contains(err.Error(), cause) {
			t.Errorf("want a refusal about %s, got %v", cause, err)
		}
	}
	r.want("tasks and files", []any{r.list(`SELECT count(*) FROM tasks.runs`), len(r.files())}, []any{"0", 0})
}

func TestIdempotencyKeys(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch}
	r := rigOf(t, def)
	launch := func(by tasks.Actor, rows int) (string, error) {
		keyed := def.With(none, upTo(rows))
		keyed.IdempotencyKey = "upload-1"
		task, err := r.Launch(t.Context(), by, keyed)
		return task.ID, err
	}
	ids := make(chan string, 4)
	for range cap(ids) {
		go func() {
			id, err := launch(ana, 600)
			ids <- id + code(err)
		}()
	}
	first := receive(t, ids)
	for range cap(ids) - 1 {
		r.want("a repeat", receive(t, ids), first)
	}
	r.want("stored", []any{r.list(`SELECT id || '<nil>' FROM tasks.runs`), len(r.files())}, []any{first, 1})
	_, err := launch(ana, 601)
	r.want("another file", code(err), "idempotency_key_reused")
	_, err = launch(boris, 601)
	r.must(err)
	r.exec(`UPDATE tasks.idempotency_keys SET expires_at = now()`)
	_, err = launch(ana, 602)
	r.must(err)
}

func TestBadDefinitionsFailAtRegistration(t *testing.T) {
	t.Parallel()
	type hidden struct{ day, id int }
	work := process{Name: "work", Run: func(context.Context, *run) (any, error) { return nil, nil }}
	for cause, definitions := range map[string][]tasks.Definition{
		"two definitions":   {work, work},
		"lower-case":        {process{Name: "Work", Run: work.Run}},
		"is nil":            {nil},
		"set Run":           {process{Name: "work"}},
		"exactly one":       {numbers{Name: "rows", Row: seeRow, Batch: seeBatch}},
		"not a column":      {numbers{Name: "rows", Group: seeBatch, GroupBy: []string{"m"}}},
		"cannot be Paralle": {numbers{Name: "rows", Row: seeRow, Atomic: true, Parallel: func(tasks.None) int { return 2 }}},
		"negative":          {process{Name: "work", Run: work.Run, Policy: tasks.Policy{Attempts: -1}}},
		"must be a struct":  {tasks.Process[int]{Name: "work", Run: func(context.Context, *tasks.Run[int]) (any, error) { return nil, nil }}},
		"field day": {tasks.Export[number, tasks.None, hidden]{
			Name: "out", Cursor: func(n number) hidden { return hidden{n.N, n.N} },
			Page: func(context.Context, *run, *tasks.Tx, *hidden, int) ([]number, error) { return nil, nil },
		}},
	} {
		if _, err := engine.New(t.Context(), tasks.Config{}, tasks.Service{Name: "test", Definitions: definitions}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want an error about %q, got %v", cause, err)
		}
	}
}

func TestAPageThatHangsAtTheLaunchLeavesTheTaskQueuedAndNoLock(t *testing.T) {
	g := newGate()
	def := countTo
	def.Page = func(ctx context.Context, _ *tasks.Run[number], tx *tasks.Tx, _ *int, _ int) ([]number, error) {
		_, err := tx.Exec(ctx, `LOCK seen`)
		g.pass()
		return nil, err
	}
	r := rigOf(t, def)
	defer close(g.open)
	task, err := r.Launch(t.Context(), ana, def.With(number{}))
	r.must(err)
	r.want("status", task.Status, tasks.StatusPending)
	r.exec(`SET lock_timeout = '30s'; TRUNCATE seen`)
}
