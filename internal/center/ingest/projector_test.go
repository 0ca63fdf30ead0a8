package ingest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	random "math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/db"
	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var ana = tasks.Actor{Tenant: "acme", ID: "ana"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t testing.TB, url string) *pgxpool.Pool {
	pool := must(store.Connect(t.Context(), url))
	t.Cleanup(pool.Close)
	return pool
}

func newProjector(t testing.TB, pool *pgxpool.Pool) *Projector {
	must(0, db.MigrateCenter(t.Context(), pool))
	b := must(bus.Open(testenv.Redis(t)))
	t.Cleanup(func() { _ = b.Close() })
	return New(Config{
		Store: store.New(pool), Bus: b, Announce: func(context.Context, ...store.Change) {},
		Retries: 4, RetryDelay: time.Millisecond, Logger: slog.New(slog.DiscardHandler),
	})
}

func run(t testing.TB, p *Projector) {
	var running sync.WaitGroup
	running.Go(func() { p.Run(t.Context()) })
	running.Go(func() { p.RunRetries(t.Context()) })
	t.Cleanup(running.Wait)
}

// life is a task's events, from its launch to its end.
func life(actor tasks.Actor, statuses ...tasks.Status) []*wire.Event {
	id := uuid.Must(uuid.NewV7()).String()
	events := make([]*wire.Event, len(statuses))
	for i, status := range statuses {
		events[i] = &wire.Event{
			TaskID: id, Seq: int64(i + 1), At: time.Now(),
			Task: &tasks.Task{
				ID: id, Service: "budget", Definition: "lines.import", Kind: tasks.KindImport, Actor: actor, Status: status, CreatedAt: time.Now(),
				Title: tasks.Text{"en": "Import lines", "es": "Importar líneas", "ru": "Импорт строк"},
			},
			Logs: []wire.LogLine{{Level: "info", Message: tasks.Text{"en": fmt.Sprint(i + 1)}, Status: status}},
		}
	}
	events[0].Answers = []wire.Answer{{CommandID: id, Command: tasks.CommandLaunch, ByID: actor.ID}}
	return events
}

func encode(events ...*wire.Event) []bus.Event {
	encoded := make([]bus.Event, len(events))
	for i, event := range events {
		encoded[i] = bus.Event{Key: rand.Text(), Payload: must(wire.Encode(event))}
	}
	return encoded
}

func drained(t testing.TB, p *Projector) {
	testenv.Eventually(t, "the stream is empty", func() bool { return must(p.Bus.Events().Lag(t.Context())) == 0 })
}

// Replicas project the same events at once, each in an order of its own, while
// commands are asked and published and counts are folded. A deadlock is an error.
func TestAnyOrderOnAnyReplica(t *testing.T) {
	t.Parallel()
	const taskCount, replicas = 60, 3
	p, ctx := newProjector(t, connect(t, testenv.Postgres(t))), t.Context()
	var events []*wire.Event
	var ids []string
	var asked []wire.Command
	for range taskCount {
		story := life(ana, "PENDING", "RUNNING", "PAUSED", "RUNNING", "FAILED", "PENDING", "COMPLETED")
		id := story[0].TaskID
		pause := wire.Command{ID: uuid.NewString(), TaskID: id, Command: tasks.CommandPause, By: ana}
		story[2].Answers = []wire.Answer{{CommandID: pause.ID, Command: pause.Command}}
		story[1].Errors, story[6].Errors, story[6].RowsSince = []tasks.RowError{{Row: 1}}, []tasks.RowError{{Row: 2}}, 6
		must(0, p.Store.Launch(ctx, store.Launch{
			Task: story[0].Task, Command: wire.Command{ID: id, TaskID: id, Command: tasks.CommandLaunch, By: ana}, MaxUnfinished: taskCount,
		}))
		must(p.Store.AddCommand(ctx, pause))
		events = append(append(events, story...), &wire.Event{TaskID: id, Answers: story[2].Answers})
		ids, asked = append(ids, id), append(asked, pause)
	}
	encoded := encode(events...)

	var group errgroup.Group
	for replica := range uint64(replicas) {
		group.Go(func() error {
			order := slices.Clone(encoded)
			random.New(random.NewPCG(replica, 1)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			for batch := range slices.Chunk(order, 40) {
				if err := p.consume(ctx, []bus.EventEntry{{ID: "1-1", Service: "budget", Events: batch}}); err != nil {
					return err
				}
				must(0, p.Store.CompactCounts(ctx))
				must(p.Store.ClaimDue(ctx, taskCount, 0, 0))
				deliveries := make([]store.Delivery, len(asked))
				for i, command := range slices.Backward(asked) {
					deliveries[i] = store.Delivery{TaskID: command.TaskID, CommandID: command.ID, EntryID: "1-1"}
				}
				must(0, p.Store.RecordDeliveries(ctx, deliveries))
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}

	for _, id := range ids {
		task := must(p.Store.Task(ctx, id))
		var lines []string
		for _, line := range must(p.Store.Logs(ctx, id, store.DetailCursor{}, 100)) {
			lines = append(lines, line.Body.Message.String())
		}
		rejected, commands := must(p.Store.Errors(ctx, id)), must(p.Store.Commands(ctx, id, nil, 100))
		if task.Status != tasks.StatusCompleted || task.Asked != "" || strings.Join(lines, "") != "1234567" || len(rejected) != 1 || rejected[0].Body.Row != 2 || len(commands) != 2 {
			t.Fatalf("task %+v has log %q, errors %v and commands %v", task, lines, rejected, commands)
		}
	}
	if left := must(p.Store.Unanswered(ctx, ids)); len(left) > 0 {
		t.Errorf("%d commands are unanswered", len(left))
	}
	if summary := must(p.Store.Summary(ctx, store.Scope{Actor: ana})); summary != (store.Summary{Completed: taskCount}) {
		t.Errorf("the summary is %+v", summary)
	}
}

func TestNoTextPoisonsTheProjection(t *testing.T) {
	t.Parallel()
	p, ctx := newProjector(t, connect(t, testenv.Postgres(t))), t.Context()
	// Random, so that compression cannot fit it into an index entry.
	var long strings.Builder
	for long.Len() < 20_000 {
		long.WriteString(rand.Text())
	}
	for _, odd := range []string{"a\x00b", `\u0000 '"{},\`, long.String()} {
		actor, text := tasks.Actor{Tenant: odd, Company: odd, ID: odd, Name: odd}, tasks.Text{odd: odd}
		event := life(actor, tasks.StatusFailed)[0]
		task := event.Task
		task.Definition, task.Kind, task.Subject, task.Title, task.CreatedAt = odd, tasks.Kind(odd), odd, text, time.Time{}
		task.Source, task.Link, task.Error = &tasks.FileInfo{Key: "_uploads/" + odd, Name: odd}, &tasks.Link{TaskID: odd}, &tasks.Failure{Message: text}
		task.Params = []byte("{\"a\":\"\\u0000 \\ud800 \xff\"}")
		event.Logs[0].Message, event.Errors = text, []tasks.RowError{{Row: -1, Value: odd, Message: text}}
		event.Answers[0].ByName, event.Answers[0].Refusal = odd, &tasks.Refusal{Message: text}
		decoded := decode("budget", encode(event)[0])
		if err := p.project(ctx, []*incoming{decoded}); err != nil || decoded.fault != nil {
			t.Fatalf("%.20q: %v, %v", odd, err, decoded.fault)
		}
		listed := must(p.Store.List(ctx, store.Scope{Actor: actor}, store.Filter{Subject: odd}, 10))
		rejected := must(p.Store.Errors(ctx, task.ID))
		if len(listed) != 1 || listed[0].Subject != odd || len(rejected) != 1 || rejected[0].Body.Value != odd {
			t.Errorf("%.20q does not read back", odd)
		}
	}
	lookalike := tasks.Actor{Tenant: "a\uFFFDb", Company: "a\uFFFDb", ID: "a\uFFFDb"}
	if listed := must(p.Store.List(ctx, store.Scope{Actor: lookalike}, store.Filter{}, 10)); len(listed) != 0 {
		t.Error("a user with a similar name sees the task")
	}
}

func TestBadEventsHoldUpNoOthers(t *testing.T) {
	t.Parallel()
	pool := connect(t, testenv.Postgres(t))
	p, ctx := newProjector(t, pool), t.Context()
	must(pool.Exec(ctx, `ALTER TABLE center.tasks ADD CHECK (definition <> 'refused')`))
	var events []*wire.Event
	spoilers := []func(*wire.Event){
		func(e *wire.Event) { e.Task.Definition = "refused" },
		func(e *wire.Event) { e.TaskID = "x" },
		func(e *wire.Event) { e.Task.ID = uuid.NewString() },
		func(e *wire.Event) { e.Task.Service = "another" },
		func(e *wire.Event) { e.Task.Status = "LOST" },
		func(e *wire.Event) { e.Seq = 0 },
		func(e *wire.Event) { e.Answers[0].CommandID = "" },
	}
	for _, spoil := range spoilers {
		bad := life(ana, tasks.StatusRunning)[0]
		spoil(bad)
		events = append(events, bad, life(ana, tasks.StatusRunning)[0])
	}
	encoded := append(encode(events...), bus.Event{Key: "newer", Payload: []byte(`{"v":2}`)}, bus.Event{Key: "empty"})
	for range 2 {
		must(p.Bus.Events().Publish(ctx, "budget", encoded))
	}
	run(t, p)
	drained(t, p)

	if summary := must(p.Store.Summary(ctx, store.Scope{Actor: ana})); summary.Active != int64(len(spoilers)) {
		t.Errorf("%d of %d good events were projected", summary.Active, len(spoilers))
	}
	testenv.Eventually(t, "each bad event is one dead letter", func() bool {
		return len(must(p.Store.DeadLetters(ctx, "", nil, 100))) == len(spoilers)+2
	})
	orders := p.Bus.Control("budget").Reader()
	var entries []bus.ControlEntry
	testenv.Eventually(t, "an acknowledgement comes", func() bool {
		entries = must(orders.Read(ctx, 10))
		return len(entries) > 0
	})
	if len(entries) != 1 || len(entries[0].Message.Acks) != 2*len(encoded) {
		t.Errorf("one pass over %d events sent %+v", 2*len(encoded), entries)
	}
}

func TestAnOutageIsNotABadEvent(t *testing.T) {
	t.Parallel()
	postgres := testenv.PostgresServer(t)
	pool := connect(t, postgres.URL("postgres"))
	p, ctx := newProjector(t, pool), t.Context()
	postgres.Stop()
	event := life(ana, tasks.StatusRunning)[0]
	entry := bus.EventEntry{Service: "budget", Events: encode(event)}
	entry.ID = must(p.Bus.Events().Publish(ctx, entry.Service, entry.Events))
	if err := p.consume(ctx, []bus.EventEntry{entry}); err == nil || must(p.Bus.Control("budget").Lag(ctx)) != 0 || must(p.Bus.Events().Lag(ctx)) != 1 {
		t.Fatalf("with Postgres down, the error is %v, and the event was acknowledged or removed", err)
	}
	run(t, p)
	must(0, postgres.Start(ctx))
	drained(t, p)

	var failed int
	fresh := connect(t, postgres.URL("postgres"))
	must(0, fresh.QueryRow(ctx, `SELECT count(*) FROM center.failed_events`).Scan(&failed))
	if _, err := store.New(fresh).Task(ctx, event.TaskID); err != nil || failed != 0 {
		t.Errorf("after the outage the task gives %v, and %d events have failed", err, failed)
	}
}

// BenchmarkProjection drains a backlog of short tasks. No two events of a task
// meet in a pass, so none is collapsed.
func BenchmarkProjection(b *testing.B) {
	p := newProjector(b, connect(b, testenv.Postgres(b)))
	stages := make([][]*wire.Event, 3)
	for range b.N {
		for i, event := range life(ana, "PENDING", "RUNNING", "COMPLETED") {
			stages[i] = append(stages[i], event)
		}
	}
	for entry := range slices.Chunk(encode(slices.Concat(stages...)...), 5) {
		must(p.Bus.Events().Publish(b.Context(), "budget", entry))
	}
	b.ResetTimer()
	run(b, p)
	drained(b, p)
	b.ReportMetric(float64(3*b.N)/b.Elapsed().Seconds(), "events/s")
	b.StopTimer()
}
