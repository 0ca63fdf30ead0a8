package worker_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"go.uber.org/goleak"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Not parallel, so that the other tests' goroutines do not count.
func TestAWorkerAndAClientLeaveNoGoroutine(t *testing.T) {
	r := newRig(t, tasks.Config{MetricsListen: testenv.FreeAddr(t)}, quick)
	r.Close()
	before := goleak.IgnoreCurrent()
	t.Run("work", func(t *testing.T) {
		r := r.again(t)
		r.startWorker()
		r.completes(ana, r.launch(ana, quick))
		testenv.Eventually(t, "the metric", func() bool {
			response, err := http.Get("http://" + r.config.MetricsListen + "/metrics")
			r.must(err)
			defer response.Body.Close()
			metrics, _ := io.ReadAll(response.Body)
			return strings.Contains(string(metrics), `taskcenter_worker_attempts_total{definition="quick",outcome="completed",service="test"} 1`)
		})
	})
	goleak.VerifyNone(t, before)
}

func TestOwnersLinkNoWebFrameworkOrUI(t *testing.T) {
	t.Parallel()
	linked, err := exec.Command("go", "list", "-deps", "./...").Output()
	if err != nil || !strings.Contains(string(linked), "hibiken/asynq\n") {
		t.Fatalf("go list: %v", err)
	}
	for _, unwanted := range []string{"gofiber", "fasthttp", "asynqmon", "taskcenter/dashboard"} {
		if strings.Contains(string(linked), unwanted) {
			t.Errorf("worker links %s", unwanted)
		}
	}
}

func TestALaunchInATransactionFollowsIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, tasks.Config{}, quick)
	r.startWorker()
	ctx, db := t.Context(), stdlib.OpenDBFromPool(r.pool)
	defer db.Close()
	for _, commit := range []bool{false, true} {
		pgxTx, err := r.pool.Begin(ctx)
		r.must(err)
		first, err := r.LaunchTx(ctx, pgxTx, ana, quick.With(none))
		r.must(err)
		sqlTx, err := db.BeginTx(ctx, nil)
		r.must(err)
		keyed := quick.With(none)
		keyed.IdempotencyKey = "once"
		second, err := r.LaunchSQLTx(ctx, sqlTx, ana, keyed)
		r.must(err)
		if !commit {
			r.must(errors.Join(pgxTx.Rollback(ctx), sqlTx.Rollback()))
			continue
		}
		r.must(errors.Join(pgxTx.Commit(ctx), sqlTx.Commit()))
		r.completes(ana, first.ID)
		r.completes(ana, second.ID)
	}
	if tasks := r.count(`tasks.runs`); tasks != 2 {
		t.Errorf("%d tasks are stored", tasks)
	}
}

func TestTheClientCommandsARunningTask(t *testing.T) {
	t.Parallel()
	r := newRig(t, tasks.Config{}, endless)
	r.startWorker()
	ctx, id := t.Context(), r.launch(ana, endless)
	r.untilCount(held, 1)
	_, err := r.Pause(ctx, ana, id)
	r.must(err)
	if task, err := r.Wait(ctx, ana, id); task.Status != tasks.StatusPaused || r.count(held) != 0 {
		t.Fatalf("after the pause it is %s: %v", task.Status, err)
	}
	if _, err := r.Retry(ctx, ana, id); !errors.Is(err, tasks.ErrConflict) {
		t.Errorf("retry of a paused task: %v", err)
	}
	if _, err := r.Resume(ctx, olga, id); !errors.Is(err, tasks.ErrNotFound) {
		t.Errorf("resume by another tenant: %v", err)
	}
	_, err = r.Resume(ctx, ana, id)
	r.must(err)
	r.untilCount(held, 1)
	_, err = r.Cancel(ctx, ana, id)
	r.must(err)
	if task, err := r.Wait(ctx, ana, id); task.Status != tasks.StatusCancelled {
		t.Fatalf("after the cancel it is %s: %v", task.Status, err)
	}
}

func TestAnOldWorkerLeavesANewDefinitionAlone(t *testing.T) {
	t.Parallel()
	newer := quick
	newer.Name = "newer"
	r := newRig(t, tasks.Config{}, quick, newer)
	r.startWorker(quick)
	id := r.launch(ana, newer)
	r.completes(ana, r.launch(ana, quick))
	if status := r.get(id).Status; status != tasks.StatusPending {
		t.Fatalf("it is %s", status)
	}
	r.startWorker()
	r.completes(ana, id)
}

func TestWipingRedisLosesNoTask(t *testing.T) {
	t.Parallel()
	open := make(chan struct{})
	gated := process{Name: "gated", Run: func(context.Context, *run) (any, error) { <-open; return nil, nil }}
	r := newRig(t, tasks.Config{Concurrency: 1, SweepEvery: 200 * time.Millisecond}, gated)
	r.startWorker()
	ids := []string{r.launch(ana, gated), r.launch(ana, gated), r.launch(ana, gated), r.launch(ana, gated)}
	client, err := bus.NewClient(r.config.RedisURL)
	r.must(err)
	defer client.Close()
	testenv.Eventually(t, "messages in the queue", func() bool { return client.LLen(t.Context(), "asynq:{test}:pending").Val() >= 2 })
	r.must(client.FlushAll(t.Context()).Err())
	close(open)
	for _, id := range ids {
		r.completes(ana, id)
	}
}

func TestAnEventStaysUntilAcknowledgedAndIsSentAgainIfLost(t *testing.T) {
	t.Parallel()
	r := newRig(t, tasks.Config{RepublishAfter: 1, SweepEvery: 50 * time.Millisecond}, quick)
	r.startWorker()
	r.completes(ana, r.launch(ana, quick))
	r.untilCount(`tasks.outbox WHERE published_at IS NOT NULL`, 3)
	b, err := bus.Open(r.config.RedisURL)
	r.must(err)
	defer b.Close()
	ctx, reader := t.Context(), b.Events().Reader()

	readAll := func() (keys, entryIDs []string) {
		testenv.Eventually(t, "three events", func() bool {
			entries, err := reader.Read(ctx, 100)
			r.must(err)
			for _, entry := range entries {
				entryIDs = append(entryIDs, entry.ID)
				for _, event := range entry.Events {
					keys = append(keys, event.Key)
				}
			}
			return len(keys) >= 3
		})
		return keys, entryIDs
	}
	keys, entryIDs := readAll()
	if len(keys) != 3 {
		t.Fatalf("the stream holds events %v", keys)
	}

	r.must(b.Events().Done(ctx, entryIDs...))
	keys, _ = readAll()
	_, err = b.Control("test").Publish(ctx, wire.ControlMessage{Acks: keys[1:]})
	r.must(err)
	r.untilCount(`tasks.outbox WHERE id <> `+keys[0], 0)
	if r.count(`tasks.outbox`) != 1 {
		t.Error("an event went without its acknowledgement")
	}
}
