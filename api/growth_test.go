package api

import (
	"net/http"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A plan that was made for small tables must not outlive them: Postgres looks at
// a table's growth only once a minute, and a burst of launches is faster.
func TestABurstOnAYoungDatabaseScansNoTable(t *testing.T) {
	t.Parallel()
	const burst = 5000
	c := start(t, Config{DatabaseURL: testenv.Postgres(t) + "&pool_max_conns=1"})
	o, user := c.owner(), c.as(ana)
	work := func() tasks.Task {
		task, _ := o.accept(user, closePeriod)
		o.emit(in(tasks.StatusCompleted, task), wire.Event{})
		user.get("tasks/" + task.ID).is(http.StatusOK)
		user.get("tasks?limit=1").is(http.StatusOK)
		return task
	}
	scanned := func() (rows int64) {
		_, err := c.pool.Exec(t.Context(), `SELECT pg_stat_force_next_flush()`)
		must(t, err)
		must(t, c.pool.QueryRow(t.Context(), `SELECT sum(seq_tup_read)::bigint FROM pg_stat_user_tables
			WHERE schemaname = 'center' AND relname IN ('tasks', 'commands')`).Scan(&rows))
		return rows
	}
	model := work()
	_, err := c.pool.Exec(t.Context(), `ALTER TABLE center.tasks SET (autovacuum_enabled = off);
		ALTER TABLE center.commands SET (autovacuum_enabled = off); ANALYZE center.tasks, center.commands`)
	must(t, err)
	// Postgres settles on a plan after five runs.
	for range 6 {
		work()
	}
	c.seed(model, burst, []tasks.Actor{ana})
	_, err = c.pool.Exec(t.Context(), `INSERT INTO center.commands (task_id, id, requested_at, answered_at, service, command, by_id, by_name)
		SELECT id, id, now(), now(), service, 'launch', '', '' FROM center.tasks ON CONFLICT DO NOTHING`)
	must(t, err)

	before := scanned()
	work()
	if rows := scanned() - before; rows >= burst {
		t.Errorf("one task's life scanned %d rows", rows)
	}
}
