package engine_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// waits checks that a task is back in the queue at no cost, and that it and the worker say why.
func (r *rig) waits(task tasks.Task, problem, reason string) {
	r.t.Helper()
	if !task.Waiting || !strings.Contains(task.SnoozeReason.String(), reason) || r.attemptsLost(task.ID) > 0 {
		r.t.Errorf("the task is %s, and waits for %q", outcome(task), task.SnoozeReason)
	}
	r.want("the worker's problems", r.Problems(), []string{problem})
}

func (r *rig) lockSeen() (unlock func()) {
	tx, err := r.pool.Begin(r.t.Context())
	r.must(err)
	unlock = func() { _ = tx.Rollback(context.Background()) }
	r.t.Cleanup(unlock)
	_, err = tx.Exec(r.t.Context(), `ALTER TABLE seen ADD note text`)
	r.must(err)
	return unlock
}

func (r *rig) awaitLockWaiters(count string) {
	testenv.Eventually(r.t, count+" sessions wait for the lock", func() bool {
		return r.list(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'relation'`) == count
	})
}

func TestABatchThatWaitsForALockGivesUpItsSlot(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch, Policy: tasks.Policy{Attempts: 1}}
	atomic := numbers{Name: "atomic", Row: seeRow, Atomic: true, Policy: tasks.Policy{Attempts: 1}}
	once := process{Name: "once", AtMostOnce: true, Run: func(ctx context.Context, run *run) (any, error) {
		return tasks.Step(ctx, run, "write", func(ctx context.Context, tx *tasks.Tx) (int, error) { return 0, see(ctx, tx, 9) })
	}}
	r := rigOf(t, def, atomic, once)
	unlock := r.lockSeen()
	cannotRepeat := r.start(r.queue(once.With(none)).ID)
	r.awaitLockWaiters("1")
	first, second, paused := r.queue(def.With(none, upTo(1))), r.queue(atomic.With(none, upTo(2))), r.queue(def.With(none, upTo(3)))
	firstDone, secondDone, pausedDone := r.start(first.ID), r.start(second.ID), r.start(paused.ID)
	r.until(paused.ID, func(task tasks.Task) bool { return task.Progress.Total > 0 })
	_, err := r.command(tasks.CommandPause, paused.ID)
	r.must(err)

	r.waits(receive(t, firstDone), "lock_wait", "lock")
	r.waits(receive(t, secondDone), "lock_wait", "lock")
	r.want("the paused task", outcome(receive(t, pausedDone)), "PAUSED")
	unlock()
	r.want("outcomes", []string{outcome(r.once(first.ID)), outcome(r.once(second.ID)), outcome(receive(t, cannotRepeat)), r.seen()},
		[]string{"COMPLETED", "COMPLETED", "COMPLETED", "1 1 2 9"})
	r.want("the worker's problems", len(r.Problems()), 0)
}

func workbook(r *rig) tasks.File {
	book := excelize.NewFile()
	r.must(book.SetSheetCol("Sheet1", "A1", &[]any{"n", 1, 2}))
	content, err := book.WriteToBuffer()
	r.must(err)
	return tasks.File{Name: "numbers.xlsx", Body: content}
}

// It sets TMPDIR, so it runs alone.
func TestATaskWaitsForSpace(t *testing.T) {
	store, temporary := testenv.SmallDisk(t, 1), testenv.SmallDisk(t, 1)
	def := numbers{Name: "rows", Batch: seeBatch, Policy: tasks.Policy{Attempts: 1}}
	databaseURL := testenv.Postgres(t)
	r := (&rig{t: t, pool: testenv.Connect(t, databaseURL)}).with(
		tasks.Config{DatabaseURL: databaseURL, BlobURL: blob.FolderURL(store)}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.exec(`CREATE TABLE seen (n int)`)
	t.Setenv("TMPDIR", temporary)
	for _, disk := range []string{store, temporary} {
		task := r.queue(def.With(none, workbook(r)))
		free := testenv.FillDisk(t, disk)
		r.waits(r.once(task.ID), "no_space", "no space")
		free()
		r.want("with space", outcome(r.once(task.ID)), "COMPLETED")
	}
	r.want("rows", r.seen(), "1 1 2 2")
}

func TestAStoreThatDeniesAccessFailsTheTask(t *testing.T) {
	bucket, endpoint, _ := strings.Cut(testenv.S3(t), "endpoint=")
	target, _ := url.Parse(endpoint)
	var denied atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if denied.Load() {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, request)
	}))
	t.Cleanup(front.Close)
	def := numbers{Name: "rows", Batch: seeBatch}
	var log bytes.Buffer
	r := rigOf(t, def)
	config := r.Config
	config.BlobURL, config.Logger = bucket+"endpoint="+front.URL, slog.New(slog.NewTextHandler(&log, nil))
	r = r.with(config, r.Service)
	task := r.queue(def.With(none, upTo(2)))

	denied.Store(true)
	for range config.Attempts {
		task = r.once(task.ID)
	}
	r.want("outcome", []any{outcome(task), r.Problems()}, []any{"FAILED:store_denied", []string{"store_denied"}})
	denied.Store(false)
	_, err := r.command(tasks.CommandRetry, task.ID)
	r.must(err)
	r.want("after a retry", []any{outcome(r.finish(task.ID)), len(r.Problems())}, []any{"COMPLETED", 0})
	r.Close()
	r.want("the log names the cause", strings.Contains(log.String(), "the object store denies access: AccessDenied"), true)
}
