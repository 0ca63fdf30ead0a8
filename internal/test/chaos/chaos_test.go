package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9/logging"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

const (
	ledgerPackage = "./internal/test/chaos/ledger"
	// patience is long because it runs out only where a round fails.
	patience = 5 * time.Minute
)

func TestMain(m *testing.M) {
	// go-redis would report each connection that a fault refuses.
	logging.Disable()
	testenv.Main(m)
}

// setting reads a number from the environment.
func setting(t *testing.T, name string, fallback uint64) uint64 {
	if os.Getenv(name) == "" {
		return fallback
	}
	value, err := strconv.ParseUint(os.Getenv(name), 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

func requireLong(t *testing.T) {
	if os.Getenv("TASKS_CHAOS") == "" {
		t.Skip("make chaos runs this")
	}
}

func playClean(t *testing.T, seed uint64, quota int) outcome {
	result := round{seed: seed, ledger: testenv.Binary(t, ledgerPackage), lanes: everyFault, passes: 1, quota: quota, patience: patience}.play(t)
	for _, f := range result.findings {
		t.Errorf("%s: %s", f.breach, f.detail)
	}
	if t.Failed() {
		t.Logf("TASKS_CHAOS_SEED=%d repeats this round; go test -artifacts keeps the processes' logs", seed)
	}
	return result
}

// TestShort tries each fault once.
func TestShort(t *testing.T) {
	result := playClean(t, setting(t, "TASKS_CHAOS_SEED", 1), 0)
	t.Logf("faults:%v\nwork:%v", result.faults, result.work)
	if result.work["rows written"] == 0 {
		t.Error("the round wrote no row, so it showed nothing")
	}
}

// TestLong plays rounds until TASKS_CHAOS_FAULTS faults have landed.
func TestLong(t *testing.T) {
	requireLong(t)
	// Starting a round and checking it take time, in which no fault lands.
	const perRound = 700
	wanted, faults, work := int(setting(t, "TASKS_CHAOS_FAULTS", 500)), tally{}, tally{}
	for seed := setting(t, "TASKS_CHAOS_SEED", rand.Uint64N(1e6)); faults.total() < wanted && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			result := playClean(t, seed, min(perRound, wanted-faults.total()))
			faults.add(result.faults)
			work.add(result.work)
		})
	}
	t.Logf("%d faults:%v\nwork:%v", faults.total(), faults, work)
	for _, needed := range []string{"rows undone", takeoversByLock} {
		if work[needed] == 0 {
			t.Errorf("the run had no %s", needed)
		}
	}
}
