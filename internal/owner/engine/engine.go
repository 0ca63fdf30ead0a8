// Package engine launches, claims and runs tasks, and applies commands to them.
// It knows Postgres and files, and nothing of Redis: whoever owns an Engine
// carries its events away and tells it which task to run.
package engine

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// ControlTimeout bounds a bookkeeping call, so that a frozen process's row lock
// or a dead connection cannot hold up a loop.
const ControlTimeout = 5 * time.Second

// Engine runs one service's tasks.
type Engine struct {
	Config  tasks.Config
	Service tasks.Service
	Logger  *slog.Logger
	// Control is for leases, commands and the relay. Handlers never get its
	// connections, so they cannot use them up.
	Control *pgxpool.Pool
	Metrics *Metrics
	// These are raised after a commit that added to the outbox, that made a task
	// ready or freed a slot, and that ended a task.
	EventAdded, BacklogChanged, TaskEnded loop.Signal
	// Intercept, where a test sets it, is called around each checkpoint's
	// commit. An error interrupts the task there, at no cost to it.
	Intercept func(committed bool) error

	definitions map[string]*definition
	expireAt    *time.Time
	work        *pgxpool.Pool
	// grouped is Control for the statements that every task needs.
	grouped     *store.Group
	files       blob.Store
	inlineSlots chan struct{}
	keyWaits    *semaphore.Weighted
	// suspectSlot is held by the one task here that may be killing its workers.
	suspectSlot chan struct{}
	shares      atomic.Pointer[[]store.Share]
	watchNow    loop.Signal
	// blindUntil delays takeovers after this process lost sight of Postgres.
	blindUntil atomic.Int64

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
	if config.Logger == nil {
		config.Logger = slog.Default()
	}
	definitions, err := register(service, config)
	if err != nil {
		return nil, err
	}
	e := &Engine{
		Config: config, Service: service, Logger: config.Logger.With("service", service.Name), Metrics: newMetrics(service.Name),
		EventAdded: loop.NewSignal(), BacklogChanged: loop.NewSignal(), TaskEnded: loop.NewSignal(), watchNow: loop.NewSignal(),
		definitions: definitions, attempts: map[store.Claim]*attempt{},
		inlineSlots: make(chan struct{}, config.InlineConcurrency), suspectSlot: make(chan struct{}, 1),
		keyWaits: semaphore.NewWeighted(controlConns / 2),
	}
	if e.expireAt, err = parseExpireAt(config.ExpireAt); err != nil {
		return nil, err
	}
	if err := e.connect(ctx); err != nil {
		e.disconnect()
		return nil, err
	}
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
	impatience := time.AfterFunc(e.Config.DrainTimeout, func() {
		for _, a := range e.held() {
			a.stopNow(errDrained)
		}
	})
	defer impatience.Stop()
	e.running.Wait()
}

// Close drains, then disconnects.
func (e *Engine) Close() {
	e.Drain()
	e.stopLoops()
	e.loops.Wait()
	e.disconnect()
}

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

func (e *Engine) load(ctx context.Context, db store.RowQuerier, id string) (*store.Run, error) {
	return store.Load(ctx, db, e.Service.Name, id)
}
