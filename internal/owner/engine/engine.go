// Package engine claims tasks, runs them under a lease, commits their work and
// applies commands to them. It knows Postgres and files, and nothing of Redis:
// its caller relays the events and tells it which task to run.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/runs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Engine runs one service's tasks.
type Engine struct {
	*runs.Runs
	Launcher *launch.Launcher
	Metrics  *telemetry.Metrics
	// Intercept, where a test sets it, is called around each checkpoint's
	// commit. An error interrupts the task there, at no cost to it.
	Intercept func(committed bool) error

	transactions *txn.Pool
	files        files.Store
	memory       *txn.Memory
	problems     problems
	expireAt     *time.Time
	// suspectSlot is held by the one task here that may be crashing its workers.
	suspectSlot chan struct{}
	watchNow    loop.Signal
	// lastOutage is when this process last failed to reach Postgres to look for lapsed leases.
	lastOutage atomic.Pointer[time.Time]
	workerLock workerLock

	mu       sync.Mutex
	attempts map[store.Claim]*attempt
	draining bool
	running  sync.WaitGroup

	stopLoops context.CancelFunc
	loops     sync.WaitGroup
}

// New checks the service and the configuration, connects and migrates.
func New(ctx context.Context, config tasks.Config, service tasks.Service) (*Engine, error) {
	if err := settings.Fill(&config); err != nil {
		return nil, err
	}
	config.Logger = cmp.Or(config.Logger, slog.Default())
	definitions, err := registry.New(service, config)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		Metrics: telemetry.NewMetrics(service.Name), attempts: map[store.Claim]*attempt{},
		suspectSlot: make(chan struct{}, 1), watchNow: loop.NewSignal(),
		memory: txn.NewMemory(config.MemoryBytes), problems: problems{byTask: map[string]problem{}},
	}
	if e.expireAt, err = parseExpireAt(config.ExpireAt); err != nil {
		return nil, err
	}
	control, work, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	e.Runs = runs.New(config, service, definitions, control)
	if e.files.Store, err = blob.Open(ctx, config.BlobURL); err == nil {
		e.transactions, err = txn.NewPool(ctx, work, service, definitions, e.Logger)
	}
	if err != nil {
		control.Close()
		return nil, err
	}
	e.Launcher = &launch.Launcher{Runs: e.Runs, Files: e.files, CountRows: e.countRows, InlineSlots: make(chan struct{}, config.InlineConcurrency)}
	e.transactions.Launch = e.Launcher.LaunchIn
	e.transactions.Launched = func() { e.EventAdded.Raise(); e.BacklogChanged.Raise() }

	ctx, e.stopLoops = context.WithCancel(context.WithoutCancel(ctx))
	e.loops.Go(func() {
		loop.Loop{Name: "lease renewal", Logger: e.Logger, Every: config.Lease / 15}.Run(ctx, e.renewLeases)
	})
	e.loops.Go(func() {
		loop.Loop{Name: "task watch", Logger: e.Logger, Every: watchEvery, Wake: e.watchNow}.Run(ctx, e.watch)
	})
	return e, nil
}

// Drain refuses further claims, has each running task commit its batch and hand
// itself back, and returns when all have.
func (e *Engine) Drain() {
	e.mu.Lock()
	e.draining = true
	e.mu.Unlock()
	for _, a := range e.held() {
		a.drain()
	}
	deadline := time.AfterFunc(e.Config.DrainTimeout, func() {
		for _, a := range e.held() {
			a.stopNow(errs.Drained)
		}
	})
	defer deadline.Stop()
	e.running.Wait()
}

// Close drains, then disconnects.
func (e *Engine) Close() {
	e.Drain()
	e.stopLoops()
	e.loops.Wait()
	e.transactions.Close()
	e.Control.Close()
}

// HandlersPool is for the owner's code that runs outside any task.
func (e *Engine) HandlersPool() *pgxpool.Pool { return e.transactions.Conns() }

// Running counts the tasks that this engine holds.
func (e *Engine) Running() int { return len(e.held()) }

func (e *Engine) held() []*attempt {
	e.mu.Lock()
	defer e.mu.Unlock()
	held := make([]*attempt, 0, len(e.attempts))
	for _, a := range e.attempts {
		held = append(held, a)
	}
	return held
}

func (e *Engine) isDraining() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.draining
}
