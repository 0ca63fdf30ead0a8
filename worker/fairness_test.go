package worker_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestANewTenantGetsASlotFromOneThatFillsThemAll(t *testing.T) {
	t.Parallel()
	r := newRig(t, tasks.Config{TenantQueue: 8}, endless, quick)
	for range 30 {
		r.launch(ana, endless)
	}
	r.startWorker()
	r.untilCount(held, 2)
	r.untilCount(queued, 8)
	r.completes(olga, r.launch(olga, quick))
	// Had it waited for its turn in the queue, all eight ahead would have started.
	if started := r.count(`tasks.runs WHERE tenant = 'acme' AND status = 'RUNNING'`); started > 8 {
		t.Errorf("%d of the other tenant's tasks started first", started)
	}
}

func TestOneWaitingTenantMakesOneTaskYield(t *testing.T) {
	t.Parallel()
	const slots = 8
	r := newRig(t, tasks.Config{Concurrency: slots, TimeSlice: 20 * time.Second}, endless, quick)
	for range slots {
		r.launch(ana, endless)
	}
	r.startWorker()
	r.untilCount(held, slots)
	r.completes(olga, r.launch(olga, quick))
	// A slow machine may need a second and a third, each a second after the last.
	if yielded := r.count(`tasks.runs WHERE tenant = 'acme' AND epoch > 1`); yielded == 0 || yielded > slots/2 {
		t.Errorf("%d of %d tasks gave up their slot", yielded, slots)
	}
}

func TestALongTaskSharesItsSlotWithItsOwnTenant(t *testing.T) {
	t.Parallel()
	r := newRig(t, tasks.Config{Concurrency: 1, TimeSlice: time.Second}, endless, quick)
	r.startWorker()
	long := r.launch(ana, endless)
	r.untilCount(held, 1)
	r.completes(ana, r.launch(ana, quick))
	rounds := r.get(long).Counts["rounds"]
	testenv.Eventually(t, "the long task to go on", func() bool { return r.get(long).Counts["rounds"] > rounds })
}

func TestCapsHoldAcrossWorkers(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	now, most := map[string]int{}, map[string]int{}
	add := func(tenant string, n int) {
		mu.Lock()
		defer mu.Unlock()
		for _, key := range []string{tenant, "all"} {
			now[key] += n
			most[key] = max(most[key], now[key])
		}
	}
	open := make(chan struct{})
	capped := process{Name: "capped", Policy: tasks.Policy{MaxRunning: 3, MaxRunningPerTenant: 2}, Run: func(_ context.Context, run *run) (any, error) {
		add(run.Actor.Tenant, 1)
		defer add(run.Actor.Tenant, -1)
		<-open
		return nil, nil
	}}
	r := newRig(t, tasks.Config{Concurrency: 4}, capped, quick)
	for _, by := range []tasks.Actor{ana, ana, ana, ana, olga, olga, olga, olga} {
		r.launch(by, capped)
	}
	r.startWorker()
	r.startWorker()
	r.untilCount(held, 3)
	// It passes the capped ones, and proves that dispatch has had its chance at them.
	r.completes(ana, r.launch(ana, quick))
	close(open)
	r.untilCount(`tasks.runs WHERE status = 'COMPLETED'`, 9)
	if most["all"] != 3 || most["acme"] != 2 || most["other"] > 2 {
		t.Errorf("most at once: %v", most)
	}
}
