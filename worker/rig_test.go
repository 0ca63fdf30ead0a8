package worker_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
	"github.com/taskcenter-go/taskcenter/worker/enqueue"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	ana  = tasks.Actor{Tenant: "acme", ID: "ana"}
	olga = tasks.Actor{Tenant: "other", ID: "olga"}
	none = tasks.None{}
)

type (
	run     = tasks.Run[tasks.None]
	process = tasks.Process[tasks.None]
)

var quick = process{Name: "quick", Run: func(context.Context, *run) (any, error) { return nil, nil }}

// endless commits a checkpoint as fast as Postgres lets it, until it is stopped.
var endless = process{Name: "endless", Pausable: true, Run: func(ctx context.Context, run *run) (any, error) {
	return nil, tasks.Loop(ctx, run, "count", func(ctx context.Context, tx *tasks.Tx, after *int64) (*int64, error) {
		if after == nil {
			after = new(int64(0))
		}
		tx.Count("rounds", 1)
		run.SetProgress(*after+1, 0)
		_, err := tx.Exec(ctx, `SELECT pg_sleep(0.02)`)
		return new(*after + 1), err
	})
}}

type rig struct {
	*enqueue.Client
	t       *testing.T
	config  tasks.Config
	service tasks.Service
	pool    *pgxpool.Pool
}

func newRig(t *testing.T, config tasks.Config, definitions ...tasks.Definition) *rig {
	t.Helper()
	config.DatabaseURL, config.RedisURL, config.BlobURL = testenv.Postgres(t), testenv.Redis(t), testenv.Folder(t)
	config.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	r := &rig{t: t, config: config, service: tasks.Service{Name: "test", Definitions: definitions}, pool: testenv.Connect(t, config.DatabaseURL)}
	return r.again(t)
}

// again returns a rig with a client of its own, on the same servers.
func (r rig) again(t *testing.T) *rig {
	t.Helper()
	var err error
	r.t = t
	r.Client, err = enqueue.New(t.Context(), r.config, r.service)
	r.must(err)
	t.Cleanup(r.Close)
	return &r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// startWorker runs a worker with the given definitions, or with all.
func (r *rig) startWorker(definitions ...tasks.Definition) {
	r.t.Helper()
	service := r.service
	if definitions != nil {
		service.Definitions = definitions
	}
	ctx, cancel := context.WithCancel(context.Background())
	w, err := worker.New(ctx, r.config, service)
	r.must(err)
	done := make(chan error)
	go func() { done <- w.Run(ctx) }()
	r.t.Cleanup(func() {
		cancel()
		if err := <-done; err != nil {
			r.t.Error(err)
		}
	})
}

func (r *rig) launch(by tasks.Actor, definition process) string {
	r.t.Helper()
	task, err := r.Launch(r.t.Context(), by, definition.With(none))
	r.must(err)
	return task.ID
}

func (r *rig) get(id string) tasks.Task {
	r.t.Helper()
	task, err := r.Get(r.t.Context(), ana, id)
	r.must(err)
	return task
}

func (r *rig) completes(by tasks.Actor, id string) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	if task, err := r.Wait(ctx, by, id); err != nil || task.Status != tasks.StatusCompleted {
		r.t.Fatalf("the task is %s: %v", task.Status, err)
	}
}

func (r *rig) count(from string) (count int) {
	r.t.Helper()
	r.must(r.pool.QueryRow(r.t.Context(), `SELECT count(*) FROM `+from).Scan(&count))
	return count
}

func (r *rig) untilCount(from string, want int) {
	r.t.Helper()
	testenv.Eventually(r.t, from, func() bool { return r.count(from) == want })
}

const (
	held   = `tasks.runs WHERE lease_until IS NOT NULL`
	queued = `tasks.runs WHERE dispatched_at IS NOT NULL`
)
