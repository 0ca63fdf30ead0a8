package engine_test

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var idle = process{Name: "idle", Run: func(context.Context, *run) (any, error) { return nil, nil }}

// unclosable stays open as the socket of a frozen process does.
type unclosable struct{ net.Conn }

func (unclosable) Close() error { return nil }

func TestPostgresEndsTheTransactionOfAFrozenHook(t *testing.T) {
	g := newGate()
	config := tasks.Config{ConfigurePool: func(pool *pgxpool.Config) {
		pool.ConnConfig.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(ctx, network, address)
			return unclosable{conn}, err
		}
	}}
	r := newRig(t, config, tasks.Service{Definitions: []tasks.Definition{idle}, OnEnd: func(ctx context.Context, tx *tasks.Tx, _ tasks.Task) error {
		_, err := tx.Exec(ctx, `LOCK seen`)
		g.pass()
		return err
	}})
	defer close(g.open)
	r.run(idle.With(none))
	// The deadline stands in for the minute that a hook gets.
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	go func() { _ = r.RunCleanups(ctx) }()
	receive(t, g.reached)
	r.exec(`SET lock_timeout = '30s'; TRUNCATE seen`)
}

func TestASlowHookRunsOnceAndHoldsUpNoOther(t *testing.T) {
	g := newGate()
	var calls atomic.Int32
	service := tasks.Service{Definitions: []tasks.Definition{idle}, OnEnd: func(context.Context, *tasks.Tx, tasks.Task) error {
		if calls.Add(1) == 1 {
			g.pass()
		}
		return nil
	}}
	r := newRig(t, tasks.Config{}, service)
	r.run(idle.With(none))
	r.run(idle.With(none))
	config := r.Config
	config.Lease = 2 * time.Second
	slow, done := r.with(config, service), make(chan error, 1)
	go func() { done <- slow.RunCleanups(t.Context()) }()
	receive(t, g.reached)
	firstReservation := r.list(`SELECT due_at FROM tasks.endings ORDER BY id LIMIT 1`)
	testenv.Eventually(t, "the first reservation to run out", func() bool { return r.list(`SELECT now() > '`+firstReservation+`'`) == "true" })

	r.must(r.RunCleanups(t.Context()))
	r.want("jobs left while the first runs", r.list(`SELECT count(*) FROM tasks.endings`), "1")
	close(g.open)
	r.must(receive(t, done))
	r.want("calls", calls.Load(), int32(2))
}

func TestAFailingHookShowsInTheLogAndInHealthUntilItsTaskExpires(t *testing.T) {
	def := idle
	def.Policy.Retention = 1
	r := newRig(t, tasks.Config{ExpireAt: "always", Attempts: 2, RetryDelay: time.Minute}, tasks.Service{
		Definitions: []tasks.Definition{def},
		OnEnd:       func(context.Context, *tasks.Tx, tasks.Task) error { return errors.New("the mail server is down") },
	})
	id := r.run(def.With(none)).ID
	tryAgain := func() int {
		r.exec(`UPDATE tasks.endings SET due_at = now()`)
		r.must(r.RunCleanups(t.Context()))
		health, err := store.Health(t.Context(), r.pool, "test", time.Hour)
		r.must(err)
		return health.FailingCleanups
	}
	r.want("failing", []int{tryAgain(), tryAgain(), tryAgain()}, []int{1, 1, 1})
	var warnings int
	for _, event := range r.events(id) {
		for _, line := range event.Logs {
			if line.Level == "warn" {
				warnings++
			}
		}
	}
	r.want("warnings in the log", warnings, 1)
	_, err := r.Expire(t.Context())
	r.must(err)
	r.want("after the task expired", []any{tryAgain(), r.list(`SELECT count(*) FROM tasks.endings`)}, []any{0, "0"})
}

func TestAbandonedHandlersDoNotUseUpThePool(t *testing.T) {
	thaw := make(chan struct{})
	hung := numbers{Name: "hung", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		err := see(ctx, tx, row.N)
		<-thaw
		return err
	}}
	sound := numbers{Name: "sound", Row: seeRow, Policy: tasks.Policy{Timeout: 20 * time.Second}}
	oneConnection := tasks.Config{ConfigurePool: func(pool *pgxpool.Config) { pool.MaxConns = 1 }}
	r := newRig(t, oneConnection, tasks.Service{Definitions: []tasks.Definition{hung, sound}})
	defer close(thaw)
	id := r.queue(hung.With(none, upTo(1))).ID
	done := r.start(id)
	testenv.Eventually(t, "the handler's write", func() bool {
		return r.list(`SELECT count(*) FROM pg_locks WHERE relation = 'seen'::regclass AND mode = 'RowExclusiveLock'
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`) == "1"
	})
	_, err := r.command(tasks.CommandCancel, id)
	r.must(err)
	r.want("the hung task", outcome(receive(t, done)), "CANCELLED")
	r.want("the next task", []any{outcome(r.run(sound.With(none, upTo(2)))), r.seen()}, []any{"COMPLETED", "1 2"})
}

func TestOldTombstonesGoAndTheirLaunchesStayRefused(t *testing.T) {
	r := newRig(t, tasks.Config{ExpireAt: "always"}, tasks.Service{Definitions: []tasks.Definition{idle}})
	late := newCommand(tasks.CommandLaunch, "", ana)
	late.Launch, late.RequestedAt = &wire.Launch{Definition: "idle"}, time.Now().AddDate(0, 0, -92)
	r.exec(`INSERT INTO tasks.tombstones VALUES ($1, now() - interval '91 days'), (gen_random_uuid(), now() - interval '89 days')`, late.ID)
	_, err := r.Expire(t.Context())
	r.must(err)
	r.must(r.Accept(t.Context(), []wire.Command{late}))
	r.want("tombstones, answer and tasks",
		[]string{r.list(`SELECT count(*) FROM tasks.tombstones`), r.answers(late.ID), r.list(`SELECT count(*) FROM tasks.runs`)},
		[]string{"1", "launch:not_found", "0"})
}

func TestAnImportThatFailsAgainKeepsOnlyItsLastRejectedRowsFile(t *testing.T) {
	def := numbers{Name: "rows", Atomic: true, Row: func(context.Context, *run, *tasks.Tx, number) error { return tasks.Reject("no") }}
	r := rigOf(t, def)
	id := r.run(def.With(none, upTo(2))).ID
	r.obeyed(tasks.CommandRetry, id)
	task := r.finish(id)
	r.must(r.RunCleanups(t.Context()))
	r.want("files", r.files(), []string{task.ResultFile.Key, task.Source.Key})
}
