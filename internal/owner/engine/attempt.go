package engine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// A task that was there for this many crashes in a row may be their cause.
	suspectCrashes = 2
	declineDelay   = 500 * time.Millisecond
)

// attempt is one holding of a task, from claim to settlement.
type attempt struct {
	*host
	def      *definition
	handlers *seam.Handlers
	claim    store.Claim
	inline   bool
	started  time.Time
	// renewed is when the lease was last known to be extended, in Unix nanoseconds.
	renewed atomic.Int64

	// stopNow cancels the handler. stopSoon asks it to stop at a checkpoint, and
	// cancels soon: the context of work that can be dropped at no loss.
	stopNow, stopSoon context.CancelCauseFunc
	soon              context.Context //nolint:containedctx // A signal that outlives any one call.
	clearSuspicion    func()

	// saving makes saves take turns, each up to its COMMIT, and guards the rest.
	saving     sync.Mutex
	run        *store.Run
	checkpoint checkpoint
	lastEvent  time.Time
	// unreported is set while the last save sent no event.
	unreported bool
	speed      speedometer
	timeBefore time.Duration

	// whole is the one transaction of an atomic import or a dry run.
	whole *transaction
	steps stepState
}

// Execute runs the task of a queue message, unless the message is stale, until
// the task ends or is handed back. It does not heed ctx's cancellation: the
// queue's view of a task's life is not ours.
func (e *Engine) Execute(ctx context.Context, message wire.Dispatch) error {
	ctx = context.WithoutCancel(ctx)
	loading, cancel := context.WithTimeout(ctx, ControlTimeout)
	defer cancel()
	run, err := e.load(loading, e.grouped, message.TaskID)
	if errors.Is(err, store.ErrNotFound) || (err == nil && run.Dispatch != message.Number) {
		return nil
	}
	if err == nil {
		_, err = e.execute(ctx, run, false)
	}
	return err
}

// RunNow runs a task that waits for a worker without going through a queue, and
// returns it as it then stands.
func (e *Engine) RunNow(ctx context.Context, id string) (tasks.Task, error) {
	run, err := e.load(ctx, e.Control, id)
	if err == nil {
		_, err = e.execute(ctx, run, true)
	}
	if err == nil {
		run, err = e.load(ctx, e.Control, id)
	}
	if err != nil {
		return tasks.Task{}, err
	}
	return run.Task, nil
}

// execute returns the run as it left it, or nil where it could not claim it.
func (e *Engine) execute(ctx context.Context, run *store.Run, inline bool) (*store.Run, error) {
	claiming, cancel := context.WithTimeout(context.WithoutCancel(ctx), ControlTimeout)
	defer cancel()
	a := e.admitAttempt(run, inline)
	if a == nil {
		_, err := store.Withdraw(claiming, e.Control, []wire.Dispatch{{TaskID: run.ID, Number: run.Dispatch}}, declineDelay)
		return nil, err
	}
	defer e.running.Done()
	defer a.clearSuspicion()
	if err := a.takeClaim(claiming, run); err != nil {
		if errors.Is(err, errNoChange) {
			err = nil
		}
		return nil, err
	}

	working, stopNow := context.WithCancelCause(taskContext(context.WithoutCancel(ctx), a.task, run.TraceParent))
	defer stopNow(errSettled)
	a.stopNow = stopNow
	a.soon, a.stopSoon = context.WithCancelCause(working)
	defer e.track(a)()
	defer context.AfterFunc(ctx, func() { stopNow(errDrained) })()
	timeout := time.AfterFunc(a.def.policy.Timeout-a.timeBefore, func() { stopNow(timedOut(a.def.policy.Timeout)) })
	defer timeout.Stop()

	result, err := supervised(working, abandonAfter, a.Logger, func() (result outcome, err error) {
		err = traced(working, "task "+a.task.Definition, a.task, func(ctx context.Context) (err error) {
			result, err = a.work(ctx)
			return err
		})
		return result, err
	})
	if err == nil {
		err = a.intercept(false)
	}
	return a.settle(working, result, err)
}

// admitAttempt returns nil where the task is better left to another worker.
func (e *Engine) admitAttempt(run *store.Run, inline bool) *attempt {
	def := e.definitions[run.Definition]
	e.mu.Lock()
	defer e.mu.Unlock()
	if def == nil || e.draining {
		return nil
	}
	a := &attempt{host: e.newHost(run.Task), def: def, inline: inline, clearSuspicion: func() {}}
	if run.Crashes >= suspectCrashes {
		// Suspects never share a worker, so only the guilty one goes on crashing.
		select {
		case e.suspectSlot <- struct{}{}:
			a.clearSuspicion = sync.OnceFunc(func() { <-e.suspectSlot })
		default:
			return nil
		}
	}
	e.running.Add(1)
	return a
}

func (a *attempt) takeClaim(ctx context.Context, run *store.Run) (err error) {
	a.started = time.Now()
	a.run, err = a.engine.updateVia(ctx, a.engine.grouped, run, func(ed *edit) error {
		wanted := ed.Status == tasks.StatusPending || ed.Status == tasks.StatusRunning
		if !wanted || ed.Held || (!a.inline && ed.Dispatch != run.Dispatch) {
			return errNoChange
		}
		ed.Epoch++
		ed.Held, ed.Place, ed.Delay = true, store.Hold, a.engine.Config.Lease
		// A task that goes round in an outage has to show as stalled.
		ed.Progressed = ed.Outages == 0
		if ed.Status == tasks.StatusPending {
			ed.become(tasks.StatusRunning, slog.LevelInfo, started)
		}
		if ed.StartedAt.IsZero() {
			ed.StartedAt = ed.now
		}
		return nil
	})
	if err != nil {
		return err
	}
	a.claim = store.Claim{TaskID: a.run.ID, Epoch: a.run.Epoch}
	a.timeBefore, a.lastEvent = a.run.TimeHeld, a.started
	a.renewed.Store(a.started.UnixNano())
	return nil
}

// track lists the attempt for the engine's loops, until untrack is called.
func (e *Engine) track(a *attempt) (untrack func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.attempts[a.claim] = a
	e.Metrics.running.Inc()
	if e.draining {
		a.drain()
	}
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.attempts, a.claim)
		e.Metrics.running.Dec()
	}
}

// lastRun is the run as last saved. It must not be changed.
func (a *attempt) lastRun() *store.Run {
	a.saving.Lock()
	defer a.saving.Unlock()
	return a.run
}

// drain asks for the task back, unless stopping would fail it.
func (a *attempt) drain() {
	if !a.def.atMostOnce() {
		a.stopSoon(errDrained)
	}
}

func (a *attempt) work(ctx context.Context) (result outcome, err error) {
	if err := a.restoreCheckpoint(); err != nil {
		return result, err
	}
	if a.handlers, err = a.def.Bind(a.task, a); err != nil {
		return result, fault("invalid_params", err)
	}
	switch {
	case a.def.Import != nil:
		return a.runImport(ctx)
	case a.def.Export != nil:
		return a.runExport(ctx)
	}
	return a.runProcess(ctx)
}
