package api

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func clerk(i int) tasks.Actor { return tasks.Actor{Tenant: ana.Tenant, ID: fmt.Sprint("clerk", i)} }

func reportP95(b *testing.B, took []time.Duration) {
	slices.Sort(took)
	b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
}

// seed copies a projected task, dealing the copies out to the users in turn. One
// in a hundred is running, two have failed, and one was cancelled.
func (c *center) seed(model tasks.Task, count int, users []tasks.Actor) {
	_, err := c.pool.Exec(c.t.Context(), `INSERT INTO center.tasks
			(id, tenant_key, user_key, created_at, finished_at, service, definition, kind, status, search, state)
		SELECT md5($2::int || '.' || i)::uuid, tenant_key, ($3::uuid[])[1 + i % cardinality($3::uuid[])],
			created_at - ($2 - i) * interval '1 second', finished_at, service, definition, kind,
			CASE abs(hashint4(i)) % 100 WHEN 0 THEN 'RUNNING' WHEN 1 THEN 'FAILED' WHEN 2 THEN 'FAILED' WHEN 3 THEN 'CANCELLED' ELSE status END,
			search, state
		FROM (SELECT * FROM center.tasks WHERE id = $1) model, generate_series(1, $2) i`, model.ID, count, each(users, store.UserKey))
	must(c.t, err)
}

// BenchmarkLists has 1,000 users with a million tasks, and one more with 100,000,
// all in one tenant. The tables are analysed but not vacuumed.
func BenchmarkLists(b *testing.B) {
	c := start(b, Config{Logger: slog.New(slog.DiscardHandler)})
	model := c.owner().has(bob, tasks.StatusCompleted)
	clerks := make([]tasks.Actor, 1000)
	for i := range clerks {
		clerks[i] = clerk(i)
	}
	c.seed(model, 1_000_000, clerks)
	c.seed(model, 100_000, []tasks.Actor{ana})
	_, err := c.pool.Exec(b.Context(), `ANALYZE center.tasks, center.tallies`)
	must(b, err)

	const running = "tasks?status=PENDING,RUNNING,PAUSED"
	for _, test := range []struct {
		name  string
		users []tasks.Actor
		paths []string
	}{
		{"list", clerks, []string{"tasks"}},
		{"list of running", clerks, []string{running}},
		{"summary", clerks, []string{"tasks/summary"}},
		{"search with no match", clerks, []string{"tasks?q=nothing"}},
		{"admin's list", []tasks.Actor{admin}, []string{"tasks"}},
		{"admin's summary", []tasks.Actor{admin}, []string{"tasks/summary"}},
		{"first screen of 100,000", []tasks.Actor{ana}, []string{"session", "definitions", "tasks/summary", running, "tasks"}},
		{"search of 100,000 with no match", []tasks.Actor{ana}, []string{"tasks?q=nothing"}},
	} {
		callers := each(test.users, c.as)
		b.Run(test.name, func(b *testing.B) {
			var took []time.Duration
			for b.Loop() {
				user, began := callers[rand.N(len(callers))], time.Now()
				for _, path := range test.paths {
					user.get(path).is(http.StatusOK)
				}
				took = append(took, time.Since(began))
			}
			reportP95(b, took)
		})
	}
}

// BenchmarkStreams times an event from the stream in Redis to its user's client,
// with 2,000 streams open for 1,000 users.
func BenchmarkStreams(b *testing.B) {
	c := start(b, Config{Logger: slog.New(slog.DiscardHandler)})
	feeds := make([][2]*feed, 1000)
	for i := range feeds {
		feeds[i] = [2]*feed{c.as(clerk(i)).listen(""), c.as(clerk(i)).listen("")}
	}
	var took []time.Duration
	for b.Loop() {
		user := rand.N(len(feeds))
		task := newTask(clerk(user), tasks.StatusRunning)
		payload, err := wire.Encode(&wire.Event{TaskID: task.ID, Seq: 1, Task: &task})
		must(b, err)
		began := time.Now()
		_, err = c.bus.Events().Publish(b.Context(), "budget", []bus.Event{{Key: task.ID, Payload: payload}})
		must(b, err)
		for _, feed := range feeds[user] {
			feed.expect("task")
		}
		took = append(took, time.Since(began))
	}
	reportP95(b, took)
}
