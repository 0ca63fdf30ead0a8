// Package worker runs an owner service's tasks.
package worker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/checks"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/outbox"
	"github.com/taskcenter-go/taskcenter/internal/owner/dispatch"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/schedules"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/table"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// Tasks launched in an owner's transaction, and those whose delay is over,
	// are found by polling.
	pollEvery = 400 * time.Millisecond
	// Under load, dispatching waits this long for more to do in one pass.
	dispatchGather = 15 * time.Millisecond
	treeGather     = 50 * time.Millisecond
	recoverEvery   = 700 * time.Millisecond
	expireEvery    = time.Minute
)

// Worker runs the tasks of one service. Any number may run at once, with no leader.
type Worker struct {
	id      string
	started time.Time
	engine  *engine.Engine
	bus     *bus.Bus
	// redis is asynq's: blocked stream reads must not starve its heartbeat.
	redis      *redis.Client
	relay      outbox.Relay
	dispatcher *dispatch.Dispatcher
	schedules  *schedules.Declared
}

// Run is [New] followed by [Worker.Run].
func Run(ctx context.Context, config tasks.Config, service tasks.Service) error {
	w, err := New(ctx, config, service)
	if err != nil {
		return err
	}
	return w.Run(ctx)
}

// New checks the service's definitions and the configuration, connects to
// Postgres and, unless told not to, migrates schema tasks.
func New(ctx context.Context, config tasks.Config, service tasks.Service) (*Worker, error) {
	service, err := table.Expand(ctx, config, service)
	if err != nil {
		return nil, err
	}
	e, err := engine.New(ctx, config, service)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	w := &Worker{id: fmt.Sprintf("%s:%d:%.8s", host, os.Getpid(), uuid.NewString()), started: time.Now().UTC(), engine: e}
	if w.schedules, err = schedules.New(service.Schedules, e.Definitions); err != nil {
		e.Close()
		return nil, err
	}
	if w.bus, err = bus.Open(e.Config.RedisURL); err == nil {
		w.redis, err = bus.NewClient(e.Config.RedisURL)
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	w.relay = outbox.Relay{Pool: e.Control, Bus: w.bus, Service: service.Name}
	w.dispatcher = dispatch.New(e.Runs, dispatch.NewQueue(w.redis, service.Name), e.AskToYield)
	return w, nil
}

// Run works until ctx ends. It then lets each task commit its batch, hands the
// tasks back for other workers to go on with, and disconnects. It rides out
// outages of Postgres, Redis and the object store. Call it once.
func (w *Worker) Run(ctx context.Context) error {
	e := w.engine
	defer w.Close()
	stopMetrics, err := serveMetrics(ctx, e)
	if err != nil {
		return err
	}
	defer stopMetrics()
	defer e.HoldWorkerLock(ctx)()
	server, err := startServer(w.redis, e)
	if err != nil {
		return err
	}

	// Events have to flow while tasks drain, so the relay outlives ctx.
	stopRelay := w.relay.Start(ctx, e.Logger, e.EventAdded)
	var loops sync.WaitGroup
	w.startLoops(ctx, &loops)
	e.Logger.InfoContext(ctx, "the worker is running", "worker_id", w.id, "concurrency", e.Config.Concurrency)
	<-ctx.Done()

	// No new work comes in before the held work goes back; asynq's Shutdown is
	// last, because it would give up on a handler without waiting for it.
	loops.Go(server.Stop)
	e.Drain()
	w.awaitLoops(ctx, &loops)
	stopRelay()
	w.leave(ctx)
	server.Shutdown()
	e.Logger.InfoContext(ctx, "the worker has stopped", "worker_id", w.id)
	return nil
}

// Close releases the connections of a Worker that is not going to run.
// [Worker.Run] does so by itself.
func (w *Worker) Close() {
	w.engine.Close()
	_ = w.bus.Close()
	_ = w.redis.Close()
}

// awaitLoops gives up on a loop in which the owner's code hangs: a hook, or an
// export's Page at its launch. Another worker does that work again.
func (w *Worker) awaitLoops(ctx context.Context, loops *sync.WaitGroup) {
	ended := make(chan struct{})
	go func() { loops.Wait(); close(ended) }()
	select {
	case <-ended:
	case <-time.After(postgres.QueryTimeout):
		w.engine.Logger.WarnContext(ctx, "a command or a hook has not returned; the worker stops without it")
	}
}

func (w *Worker) startLoops(ctx context.Context, loops *sync.WaitGroup) {
	e := w.engine
	start := func(l loop.Loop, pass func(context.Context) error) {
		l.Logger = e.Logger
		loops.Go(func() { l.Run(ctx, pass) })
	}
	start(loop.Loop{Name: "dispatch", Every: pollEvery, Wake: e.BacklogChanged, MinDelay: dispatchGather}, w.dispatcher.Pass)
	start(loop.Loop{Name: "the heartbeat", Every: bus.HeartbeatEvery}, w.beat)
	start(loop.Loop{Name: "lease recovery", Every: min(recoverEvery, e.Config.Lease/4)}, uncounted(e.RecoverLeases))
	start(loop.Loop{Name: "the sweep", Every: e.Config.SweepEvery}, w.sweep)
	start(loop.Loop{Name: "cleanup", Every: pollEvery, Wake: e.TaskEnded, MinDelay: dispatchGather}, e.RunCleanups)
	start(loop.Loop{Name: "child tasks", Every: pollEvery, Wake: e.TreeChanged, MinDelay: treeGather}, e.AdvanceParents)
	start(loop.Loop{Name: "retention", Every: expireEvery}, uncounted(e.Expire))
	loops.Go(func() { w.checkRedis(ctx) })
	start(loop.Loop{Name: "listing the actors of schedules", Every: schedules.ListEvery}, func(ctx context.Context) error {
		return w.schedules.ListActors(ctx, e.HandlersPool())
	})
	loops.Go(func() { w.readControlMessages(ctx) })
	loops.Go(func() {
		w.bus.Listen(ctx, dispatch.WakeTopic(e.Service.Name), e.BacklogChanged.Raise, func([]byte) { e.BacklogChanged.Raise() })
	})
}

// checkRedis names a missing right at start. Without channels, for one, a worker
// would only be slower, with no error to say why.
func (w *Worker) checkRedis(ctx context.Context) {
	for _, result := range checks.Run(ctx, postgres.QueryTimeout, checks.Redis(w.bus)) {
		if result.Err != nil && ctx.Err() == nil {
			w.engine.Logger.WarnContext(ctx, "Redis fails its check", "error", result.Err, "advice", result.Problem.Detail.String())
		}
	}
}

func uncounted(pass func(context.Context) (int, error)) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := pass(ctx)
		return err
	}
}

func (w *Worker) beat(ctx context.Context) error {
	e := w.engine
	measuring, cancel := context.WithTimeout(ctx, bus.HeartbeatEvery)
	defer cancel()
	health, err := store.Health(measuring, e.Control, e.Service.Name, e.Config.StalledAfter)
	declared, offerErr := w.schedules.Offer(ctx, w.bus.OfferSchedules)
	return errors.Join(err, offerErr, w.bus.Beat(ctx, wire.Heartbeat{
		Service: e.Service.Name, WorkerID: w.id, StartedAt: w.started,
		Concurrency: e.Config.Concurrency, Running: e.Running(), Definitions: e.Definitions.Catalog(), Health: health,
		Problems: e.Problems(), Schedules: declared,
	}))
}

// leave is best effort: the heartbeat runs out, and the others poll.
func (w *Worker) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = w.bus.Broadcast(ctx, dispatch.WakeTopic(w.engine.Service.Name), nil)
	_ = w.bus.Leave(ctx, w.id)
}
