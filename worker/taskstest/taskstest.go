// Package taskstest runs an owner's definitions in go test, on the real engine,
// with nothing but Postgres.
package taskstest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/table"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A task that is handed back this often, by Snooze for one, is never going to end.
const maxAttempts = 100_000

// Runner runs one service's tasks, one at a time.
type Runner struct {
	t       testing.TB
	engine  *engine.Engine
	service tasks.Service
	// reported holds the tasks that the test has been told of.
	reported map[string]tasks.Actor
}

// Result is how a task ended.
type Result struct {
	tasks.Task
	// Rejected lists all the rejected rows of an import.
	Rejected []tasks.RowError
	// File is the content of the result file.
	File []byte
	// Launched lists the tasks that its handlers and hooks launched. They are
	// left pending; [Runner.Finish] runs one.
	Launched []tasks.Task
	// Children lists how the children of a process ended. They are run while it waits.
	Children []Result
}

// New registers the service and migrates schema tasks. Of config it needs only
// DatabaseURL; files default to a temporary folder, and the log to the test's.
// Creating the owner's own tables is up to the test.
func New(t testing.TB, config tasks.Config, service tasks.Service) *Runner {
	t.Helper()
	config.BlobURL = cmp.Or(config.BlobURL, blob.FolderURL(t.TempDir()))
	config.Logger = cmp.Or(config.Logger, slog.New(slog.NewTextHandler(t.Output(), nil)))
	service, err := table.Expand(t.Context(), config, service)
	if err != nil {
		t.Fatal(err)
	}
	return newRunner(t, config, service)
}

func newRunner(t testing.TB, config tasks.Config, service tasks.Service) *Runner {
	t.Helper()
	e, err := engine.New(t.Context(), config, service)
	if err != nil {
		t.Fatal(err)
	}
	r := &Runner{t: t, engine: e, service: service, reported: map[string]tasks.Actor{}}
	t.Cleanup(e.Close)
	t.Cleanup(r.cancelUnfinished)
	return r
}

// cancelUnfinished cancels what was never run, which would keep its unique key
// from the next run on this database.
func (r *Runner) cancelUnfinished() {
	for id, actor := range r.reported {
		if task, err := r.engine.Get(context.Background(), id, actor); err == nil && !task.Status.Ended() {
			_, _ = r.engine.Command(context.Background(), launch.NewCommand(tasks.CommandCancel, id, actor))
		}
	}
}

// Launch stores a task without running it. It is the way to test a refusal.
func (r *Runner) Launch(actor tasks.Actor, launch tasks.Launch) (tasks.Task, error) {
	task, err := r.engine.Launcher.LaunchIn(r.t.Context(), r.engine.Control, actor, launch)
	r.reported[task.ID] = actor
	return task, err
}

// Run launches a task and runs it to its end, and then the service's OnEnd hook.
// Retries and snoozes take no time. A refused launch fails the test; a FAILED
// task does not, so check the result's Status.
func (r *Runner) Run(actor tasks.Actor, launch tasks.Launch) Result {
	r.t.Helper()
	task, err := r.Launch(actor, launch)
	if err != nil {
		r.t.Fatalf("launch: %v", err)
	}
	return r.Finish(task)
}

// Finish runs a pending task as [Runner.Run] does.
func (r *Runner) Finish(task tasks.Task) Result {
	r.t.Helper()
	result, err := r.finish(task)
	if err != nil {
		r.t.Fatalf("run %s: %v", task.Definition, err)
	}
	return result
}

func (r *Runner) finish(task tasks.Task) (result Result, err error) {
	ctx, e := r.t.Context(), r.engine
	for attempts := 0; !task.Status.Ended(); attempts++ {
		if attempts == maxAttempts {
			return result, errors.New("the task never ends")
		}
		if task, err = e.RunNow(ctx, task.ID); err != nil {
			return result, err
		}
		if result.Children, err = r.finishChildren(task); err != nil {
			return result, err
		}
	}
	if err := e.RunCleanups(ctx); err != nil {
		return result, err
	}
	if result.Task, err = e.Get(ctx, task.ID, task.Actor); err != nil {
		return result, err
	}
	if result.Rejected, err = e.RejectedRows(ctx, task.ID, task.Actor, 0, int(result.Progress.Rejected)); err != nil {
		return result, err
	}
	if result.ResultFile != nil {
		file, err := e.OpenResult(ctx, task.ID, task.Actor)
		if err != nil {
			return result, err
		}
		defer func() { _ = file.Close() }()
		if result.File, err = io.ReadAll(file); err != nil {
			return result, err
		}
	}
	result.Launched, err = r.launchedSince(task)
	return result, err
}

func (r *Runner) finishChildren(parent tasks.Task) (results []Result, err error) {
	if parent.Kind != tasks.KindProcess {
		return nil, nil
	}
	if err := r.engine.AdvanceParents(r.t.Context()); err != nil {
		return nil, err
	}
	children, err := store.Children(r.t.Context(), r.engine.Control, parent.ID, "")
	for _, child := range children {
		r.reported[child.ID] = child.Actor
	}
	for _, child := range children {
		result, err := r.finish(child)
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, err
}

func (r *Runner) launchedSince(parent tasks.Task) (launched []tasks.Task, err error) {
	ctx, e := r.t.Context(), r.engine
	backlog, err := store.Backlog(ctx, e.Control, r.service.Name, maxAttempts, nil)
	for _, ready := range backlog {
		task, err := e.Get(ctx, ready.TaskID, parent.Actor)
		if err != nil && !errors.Is(err, tasks.ErrNotFound) {
			return nil, err
		}
		if _, reported := r.reported[task.ID]; err == nil && !reported && task.ParentID == "" && task.TraceID == parent.TraceID {
			r.reported[task.ID], launched = task.Actor, append(launched, task)
		}
	}
	return launched, err
}
