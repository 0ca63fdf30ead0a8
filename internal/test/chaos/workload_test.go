package chaos

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// userCount users each work on one task at a time, which keeps every slot busy.
	userCount      = 10
	microsPerRow   = 2000
	requestTimeout = 8 * time.Second
)

var clerks = []tasks.Actor{
	{Tenant: "north", Company: "mill", ID: "ana", Roles: []string{"ledger"}},
	{Tenant: "north", Company: "port", ID: "ben", Roles: []string{"ledger"}},
	{Tenant: "south", Company: "farm", ID: "eva", Roles: []string{"ledger"}},
}

func clientOf(center *node, clerk tasks.Actor) *rest.Client {
	signed, err := token.Sign(secret, "taskcenter", clerk, time.Hour, nil)
	if err != nil {
		panic(err)
	}
	return &rest.Client{URL: center.url, Token: signed}
}

// workload is the users of a round. They know the system by its API alone.
type workload struct {
	*cluster
	findings *findings
	seed     uint64
	// calm is set once the faults are over. Users then see their tasks to the end.
	calm     atomic.Bool
	launches atomic.Int64

	mu   sync.Mutex
	jobs []*job
}

// run returns when calm is set and every task has ended, or when ctx does.
func (w *workload) run(ctx context.Context) {
	order := shuffled(rand.New(rand.NewPCG(w.seed, 0)), shapes)
	var users sync.WaitGroup
	for range userCount {
		users.Go(func() {
			// However slow the machine, each shape is launched.
			for ctx.Err() == nil && (!w.calm.Load() || w.launches.Load() < int64(len(shapes))) {
				number := w.launches.Add(1)
				rng := rand.New(rand.NewPCG(w.seed, uint64(number)))
				j := newJob(rng, order[int(number)%len(order)], fmt.Sprint("job-", number))
				w.mu.Lock()
				w.jobs = append(w.jobs, j)
				w.mu.Unlock()
				if w.launch(ctx, j) {
					w.attend(ctx, rng, j)
				}
			}
		})
	}
	users.Wait()
}

// insist repeats a request, at any center, until it gets a yes or a no.
func insist[T any](ctx context.Context, w *workload, j *job, request func(context.Context, *rest.Client) (*T, error)) *T {
	for {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout)
		answer, err := request(attempt, clientOf(w.centers[rand.IntN(len(w.centers))], j.clerk))
		cancel()
		if rest.Refused(err) {
			w.findings.add(requestRefused, "%s: %v", j.key, err)
			return nil
		}
		if err == nil || !loop.Sleep(ctx, 200*time.Millisecond, nil) {
			return answer
		}
	}
}

func (w *workload) launch(ctx context.Context, j *job) bool {
	launch := rest.Launch{
		Service: "ledger", Definition: j.definition, Subject: j.key, IdempotencyKey: j.key, Options: j.options, SharedWith: j.sharedWith(),
		Params: fmt.Appendf(nil, `{"rows": %d, "micros": %d}`, len(j.rows), microsPerRow),
	}
	if j.mode != "" {
		if launch.Params = fmt.Appendf(nil, `{"mode": %q}`, j.mode); !w.fillStock(ctx, j) {
			return false
		}
	}
	if j.isImport() {
		name, content, err := j.file()
		if err != nil {
			w.t.Error(err)
			return false
		}
		upload := insist(ctx, w, j, func(ctx context.Context, c *rest.Client) (*rest.Upload, error) {
			return c.Upload(ctx, name, bytes.NewReader(content), int64(len(content)))
		})
		if upload == nil {
			return false
		}
		launch.UploadID = upload.ID
	}
	task := insist(ctx, w, j, func(ctx context.Context, c *rest.Client) (*rest.Task, error) {
		return c.Launch(ctx, launch)
	})
	if task != nil {
		j.id = task.ID
	}
	return task != nil
}

func (w *workload) launchUndo(ctx context.Context, j *job) bool {
	undo := insist(ctx, w, j, func(ctx context.Context, c *rest.Client) (*rest.Task, error) {
		return c.Launch(ctx, rest.Launch{Link: &tasks.Link{TaskID: j.id, Kind: tasks.LinkUndo}, IdempotencyKey: "undo-" + j.key})
	})
	if undo != nil {
		j.undoID = undo.ID
	}
	return undo != nil
}

// The failures that faults may cause: a trap, a hang, and crashes in a row.
var curableFailures = []string{"trapped", "timeout", "worker_crashed"}

// attend gives a task random commands, sensible or not, until it has ended for good.
func (w *workload) attend(ctx context.Context, rng *rand.Rand, j *job) {
	whims := []tasks.Command{tasks.CommandPause, tasks.CommandPause, tasks.CommandResume, tasks.CommandRetry}
	if rng.IntN(4) == 0 {
		whims = append(whims, tasks.CommandCancel, tasks.CommandCancel)
	}
	var processed int64
	for id := j.id; loop.Sleep(ctx, time.Duration(100+rng.IntN(500))*time.Millisecond, nil); {
		task := insist(ctx, w, j, func(ctx context.Context, c *rest.Client) (*rest.Task, error) { return c.Task(ctx, id) })
		if task == nil {
			return
		}
		if task.Progress.Processed > processed {
			w.progress.Add(1)
		}
		processed = task.Progress.Processed
		var command tasks.Command
		switch {
		case task.Status == tasks.StatusFailed && slices.Contains(curableFailures, task.Error.Code):
			command = tasks.CommandRetry
		case task.Status == tasks.StatusPaused:
			command = tasks.CommandResume
		case task.AtRest() && task.Definition == "post" && task.Status == tasks.StatusCompleted:
			id, whims = followUpOf(task), nil
			continue
		case task.AtRest() && j.definition == undoable && id == j.id && task.Changes != nil:
			if !w.launchUndo(ctx, j) {
				return
			}
			id, whims = j.undoID, slices.DeleteFunc(whims, func(whim tasks.Command) bool { return whim == tasks.CommandCancel })
			continue
		case task.AtRest():
			return
		case !w.calm.Load() && whims != nil && rng.IntN(4) == 0:
			command = pick(rng, whims)
		default:
			continue
		}
		// Whatever becomes of the request, the checker holds a stored command to account.
		asking, cancel := context.WithTimeout(ctx, requestTimeout)
		_, _ = clientOf(pick(rng, w.centers), j.clerk).Command(asking, id, command)
		cancel()
	}
}

// followUpOf is the id of the task that a completed "post" has launched.
func followUpOf(task *rest.Task) string { return string(bytes.Trim(task.Result, `"`)) }
