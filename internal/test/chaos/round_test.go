package chaos

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// round is one run, from empty servers to the checker. Its seed fixes the files,
// the order of the faults and their targets, but not how processes interleave.
type round struct {
	seed   uint64
	ledger string
	lanes  []lane
	// Each lane goes through its faults passes times, and then on until quota have landed in all.
	passes, quota int
	// patience is how long the system gets to come to rest after the last fault.
	patience time.Duration
}

// tally counts what rounds have done.
type tally map[string]int

func (t tally) total() (sum int) {
	for _, count := range t {
		sum += count
	}
	return sum
}

func (t tally) add(other tally) {
	for name, count := range other {
		t[name] += count
	}
}

func (t tally) String() string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&lines, "\n%7d %s", t[name], name)
	}
	return lines.String()
}

type outcome struct {
	faults, work tally
	findings     []finding
}

func (r round) play(t *testing.T) outcome {
	c := startCluster(t, r.ledger, r.seed%2 == 0)
	w := &workload{cluster: c, findings: &findings{}, seed: r.seed}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	var users sync.WaitGroup
	users.Go(func() { w.run(ctx) })

	began := time.Now()
	faults := r.injectFaults(c)
	progress := c.progress.Load()
	w.calm.Store(true)
	calmSince := time.Now()
	defer time.AfterFunc(r.patience, giveUp).Stop()
	users.Wait()
	check := &checker{cluster: c, findings: w.findings, work: tally{}}
	check.stopSchedules(ctx)
	check.awaitRest(ctx)
	t.Logf("seed %d: %d faults in %.0f s, %d launches, progress seen %d times meanwhile, at rest after %.0f s",
		r.seed, faults.total(), calmSince.Sub(began).Seconds(), len(w.jobs), progress, time.Since(calmSince).Seconds())
	check.everything(w.jobs)
	return outcome{faults: faults, work: check.work, findings: w.findings.list}
}

func (r round) injectFaults(c *cluster) tally {
	landed := make([]tally, len(r.lanes))
	var total atomic.Int64
	var lanes sync.WaitGroup
	for i, lane := range r.lanes {
		landed[i] = tally{}
		in := &injection{cluster: c, rng: rand.New(rand.NewPCG(^r.seed, uint64(i)))}
		lanes.Go(func() {
			for pass := 0; ; pass++ {
				for _, f := range shuffled(in.rng, lane.faults) {
					if pass >= r.passes && (total.Load() >= int64(r.quota) || c.t.Failed()) {
						return
					}
					in.letWorkGoOn(lane.rest)
					if f.inject(in) {
						landed[i][f.name]++
						total.Add(1)
					}
				}
			}
		})
	}
	lanes.Wait()
	all := tally{}
	for _, lane := range landed {
		all.add(lane)
	}
	return all
}
