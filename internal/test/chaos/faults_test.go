package chaos

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

// landingTime is how long a fault waits for something to hit.
const landingTime = 5 * time.Second

// fault breaks something and, before it returns, mends it. It reports whether it
// hit anything; only then is it counted.
type fault struct {
	name   string
	inject func(*injection) bool
}

var (
	freezeInTransaction = fault{"worker frozen in mid-transaction", freezeHandler}
	loseCommitAnswers   = fault{"answer to COMMIT lost", catchCommits(answerOf, false)}
)

// lane is faults that take turns.
type lane struct {
	// rest is the longest pause before each.
	rest   time.Duration
	faults []fault
}

// everyFault is in lanes, which overlap. One whose faults stop all work rests longest.
var everyFault = []lane{{1500 * time.Millisecond, []fault{
	{"worker killed", func(in *injection) bool { return kill(pick(in.rng, in.workers[1:])) }},
	{"worker killed long before its lease lapses", func(in *injection) bool { return kill(in.workers[0]) }},
	{"center killed", func(in *injection) bool { return kill(pick(in.rng, in.centers)) }},
	freezeInTransaction,
	{"worker or center frozen", func(in *injection) bool { return freeze(pick(in.rng, in.nodes)) }},
	{"rolling restart", restartAll},
}}, {4 * time.Second, []fault{
	{"Redis flushed", func(in *injection) bool { return in.streams.FlushAll(in.t.Context()).Err() == nil }},
	{"Redis restarted", func(in *injection) bool { return restartRedis(in, 0) }},
	{"Redis restored to an older snapshot", func(in *injection) bool { return restartRedis(in, 2*time.Second) }},
	{"Postgres stopped in immediate mode", func(in *injection) bool { return crash(in, in.postgres) }},
	{"MinIO down", func(in *injection) bool { return in.minio != nil && crash(in, in.minio) }},
}}, {500 * time.Millisecond, []fault{
	{"connections cut", cutConnections},
	{"a live worker's advisory lock lost", cutWorkerLock},
	{"connections delayed", poison("latency", `{"latency": 200, "jitter": 200}`)},
	{"connections silent, then cut", poison("timeout", `{"timeout": 0}`)},
}}, {2 * time.Second, []fault{
	{"COMMIT lost", catchCommits(commitOf, false)},
	{"COMMIT delayed past the lease", catchCommits(commitOf, true)},
	loseCommitAnswers,
}}, {200 * time.Millisecond, []fault{
	{"events doubled", tamper(eventStream, doubled)},
	{"events reordered", tamper(eventStream, reordered)},
	{"events undecodable", tamper(eventStream, withGarbledEvents)},
}}, {200 * time.Millisecond, []fault{
	{"commands doubled", tamper(commandStream, doubled)},
	{"commands reordered", tamper(commandStream, reordered)},
	{"commands undecodable", tamper(commandStream, garbledCommands)},
}}, {time.Second, []fault{
	{"handler returns an error", trap("error")},
	{"handler fails its task", trap("fail")},
	{"handler panics", trap("panic")},
}}, {10 * time.Second, []fault{
	{"handler hangs", trap("hang")},
	{"handler kills its process", trap("kill")},
}}}

// injection is what a fault works with.
type injection struct {
	*cluster
	rng *rand.Rand
}

// hold lets a fault last for a random time.
func (in *injection) hold(least, most time.Duration) {
	time.Sleep(least + time.Duration(in.rng.Int64N(int64(most-least)+1)))
}

// letWorkGoOn rests, and if no task has got further meanwhile, waits for one to.
func (in *injection) letWorkGoOn(rest time.Duration) {
	before := in.progress.Load()
	in.hold(rest/4, rest)
	within(landingTime, func() bool { return in.progress.Load() > before })
}

func (in *injection) must(err error) {
	if err != nil {
		in.t.Errorf("a fault could not be made or mended: %v", err)
	}
}

func kill(n *node) bool {
	n.running().Kill()
	return true
}

func freeze(n *node) bool {
	process := n.running()
	process.Signal(syscall.SIGSTOP)
	time.Sleep(n.lease + lease)
	process.Signal(syscall.SIGCONT)
	return true
}

func freezeHandler(in *injection) bool {
	pid := in.spring("freeze")
	for _, worker := range in.workers {
		if worker.process.Load().PID() == pid {
			return freeze(worker)
		}
	}
	return false
}

func restartAll(in *injection) bool {
	for _, n := range in.nodes {
		process := n.running()
		process.Signal(syscall.SIGTERM)
		// A worker with a hung handler takes longer, and is not waited for.
		within(2*time.Second, func() bool { return n.process.Load() != process })
		in.terminated = append(in.terminated, process)
	}
	return true
}

func crash(in *injection, server interface {
	Crash()
	Start(context.Context) error
},
) bool {
	server.Crash()
	in.hold(0, lease+time.Second/2)
	in.must(server.Start(in.t.Context()))
	return true
}

// restartRedis brings Redis back with the data that it had age before it stopped.
func restartRedis(in *injection, age time.Duration) bool {
	in.must(in.streams.Save(in.t.Context()).Err())
	time.Sleep(age)
	return crash(in, in.redis)
}

func trap(name string) func(*injection) bool {
	return func(in *injection) bool { return in.spring(name) != 0 }
}

// spring sets one of the ledger's traps, and returns the id of the process that
// sprang it, or 0.
func (in *injection) spring(name string) int {
	path := filepath.Join(in.traps, name)
	in.must(os.WriteFile(path, nil, 0o600))
	within(landingTime, func() bool { _, err := os.Stat(path); return err != nil })
	if os.Remove(path) == nil {
		return 0
	}
	sprung, err := filepath.Glob(path + ".*")
	in.must(err)
	in.must(os.Remove(sprung[0]))
	pid, err := strconv.Atoi(filepath.Ext(sprung[0])[1:])
	in.must(err)
	return pid
}

// within polls until the condition holds or the time is up.
func within(limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); !condition(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func pick[T any](rng *rand.Rand, from []T) T { return from[rng.IntN(len(from))] }

func shuffled[T any](rng *rand.Rand, items []T) []T {
	mixed := make([]T, len(items))
	for i, j := range rng.Perm(len(items)) {
		mixed[i] = items[j]
	}
	return mixed
}
