package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// lockedWorker runs a task that never ends, on an engine that holds its worker lock
// until kill is called. Its lease outlasts the test.
func lockedWorker(t *testing.T, atMostOnce bool) (r *rig, id string, kill func()) {
	g := newGate()
	def := process{Name: "work", AtMostOnce: atMostOnce, Run: func(ctx context.Context, _ *run) (any, error) {
		g.reached <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	r = newRig(t, tasks.Config{Lease: time.Hour, DrainTimeout: time.Millisecond}, tasks.Service{Definitions: []tasks.Definition{def}})
	kill = r.HoldWorkerLock(t.Context())
	t.Cleanup(kill)
	id = r.queue(def.With(none)).ID
	r.start(id)
	receive(t, g.reached)
	return r, id, kill
}

func (r *rig) lockHolder() string {
	return r.list(`SELECT pid FROM pg_stat_activity WHERE datname = current_database()
		AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock')`)
}

func (r *rig) recovered() int {
	r.t.Helper()
	recovered, err := r.RecoverLeases(r.t.Context())
	r.must(err)
	return recovered
}

func TestATaskIsTakenOverOnceItsWorkersLockStaysFree(t *testing.T) {
	r, id, kill := lockedWorker(t, false)
	holder := r.lockHolder()
	r.exec(`SELECT pg_terminate_backend(` + holder + `, 10000)`)
	r.want("taken at the first look", r.recovered(), 0)
	testenv.Eventually(t, "the lock to be taken again", func() bool { return r.lockHolder() != "" })
	r.want("taken from a worker that reconnected", r.recovered(), 0)

	kill()
	testenv.Eventually(t, "the takeover", func() bool { return r.recovered() == 1 })
	r.want("waiting", r.get(id).Waiting, true)
}

func TestAFreeLockSaysNothingOfSomeTasks(t *testing.T) {
	for name, atMostOnce := range map[string]bool{"at most once": true, "claimed since by a worker with no lock": false} {
		t.Run(name, func(t *testing.T) {
			r, _, kill := lockedWorker(t, atMostOnce)
			if !atMostOnce {
				r.exec(`UPDATE tasks.runs SET epoch = epoch + 2`)
			}
			kill()
			testenv.Eventually(t, "a free lock, on a server that has been up a while", func() bool {
				return r.lockHolder() == "" && r.list(`SELECT now() - pg_postmaster_start_time() > '3s'`) == "true"
			})
			orphans, err := store.Orphans(t.Context(), r.pool, "test", 10)
			r.must(err)
			r.want("orphans", len(orphans), 0)
		})
	}
}
