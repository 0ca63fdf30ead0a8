package e2e

import (
	"strconv"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// An hour's outage is 60 periods after which an event may be published again. Here
// the period is short, and the center is down for as many sweeps.
func TestCenterThatWasDownCatchesUpWithNoFlood(t *testing.T) {
	t.Parallel()
	const rows, sweeps, stream = 1000, 60, "taskcenter:events"
	at := newServers(t)
	s := at.start(t, smallBatches, "TASKS_REPUBLISH_AFTER=100ms", "TASKS_SWEEP_EVERY=100ms")
	redis, err := bus.NewClient(at.redis)
	s.check(err)
	defer redis.Close()
	s.startWorker(ledger)
	g := s.closeGate(ledger, 1)
	id := s.launchImport(ledger, rows)
	g.awaitArrival(1)

	s.center.Kill()
	g.open()
	s.awaitSQL(`SELECT status = 'COMPLETED_WITH_ERRORS' AND NOT EXISTS (SELECT FROM tasks.outbox WHERE published_at IS NULL) FROM tasks.runs`)
	// A sweep looks up each overdue entry with one XRANGE, which nothing else sends.
	waiting, err := redis.XLen(t.Context(), stream).Result()
	s.check(err)
	s.check(redis.ConfigResetStat(t.Context()).Err())
	testenv.Eventually(t, "the sweeps", func() bool {
		calls, _, _ := strings.Cut(redis.InfoMap(t.Context(), "commandstats").Item("Commandstats", "cmdstat_xrange"), ",")
		count, _ := strconv.Atoi(strings.TrimPrefix(calls, "calls="))
		return count >= sweeps*int(waiting)
	})
	// So does the sweep that a center asks for.
	b, err := bus.Open(at.redis)
	s.check(err)
	defer b.Close()
	_, err = b.Control(ledger.service).Publish(t.Context(), wire.ControlMessage{Sweep: "reply"})
	s.check(err)
	s.check(b.AwaitReply(t.Context(), "reply", &wire.SweepReport{}))
	entries, err := redis.XRange(t.Context(), stream, "-", "+").Result()
	s.check(err)
	published := map[string]bool{}
	for _, entry := range entries {
		delete(entry.Values, "service")
		for key := range entry.Values {
			if published[key] {
				t.Fatalf("event %s is in the stream more than once", key)
			}
			published[key] = true
		}
	}
	if len(published) < rows/100 {
		t.Fatalf("only %d events wait, fewer than there were batches", len(published))
	}

	s.startCenter()
	s.expectRows(ledger, rows, s.await(id, tasks.StatusCompletedWithErrors))
	s.awaitSQL(`SELECT count(*) = 0 FROM tasks.outbox`)
	s.awaitSQL(`SELECT (SELECT count(*) FROM center.details WHERE kind = 'batch') = count(*) FROM tasks.batches`)
	testenv.Eventually(t, "the stream to empty", func() bool { return redis.XLen(t.Context(), stream).Val() == 0 })
}
