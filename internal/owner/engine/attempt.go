package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/exporter"
	"github.com/taskcenter-go/taskcenter/internal/owner/importer"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A task that this worker declines is dispatched again after this delay.
const declineDelay = 500 * time.Millisecond

// attempt is one worker's hold on a task, from its claim until it is released.
type attempt struct {
	*host
	def     *registry.Definition
	claim   store.Claim
	started time.Time
	// renewed is when the lease was last known to be extended. Like all times here
	// it has a monotonic reading, so a step of the wall clock changes nothing.
	renewed atomic.Pointer[time.Time]
	// yield is the dispatcher's reason for the task to give up its slot, if it has one.
	yield atomic.Pointer[error]

	// stopNow cancels the handler's context. stopSoon cancels stopping, which asks it
	// to stop at a checkpoint. alive ends when the attempt is over.
	stopNow, stopSoon context.CancelCauseFunc
	stopping, alive   context.Context
	clearSuspicion    func()
	completing        func()

	// saving makes saves take turns, each up to its COMMIT, and guards the fields below.
	saving     sync.Mutex
	run        *store.Run
	checkpoint store.Checkpoint
	// stepsApart is set once steps are stored in table tasks.steps.
	stepsApart bool
	lastEvent  time.Time
	// unreported is set while the last save sent no event.
	unreported bool
	speed      speedometer
	timeBefore time.Duration

	transactor transactor
	steps      stepState
}

// Execute runs the task of a queue message, unless the message is stale, until
// the task ends or is handed back. It ignores ctx's cancellation, because
// asynq cancels that whenever it loses Redis.
//
// It calls completing, maybe more than once, when the handler has succeeded and
// only the task's end is left to save. The next task need not wait for that.
func (e *Engine) Execute(ctx context.Context, message wire.Dispatch, completing func()) error {
	ctx = context.WithoutCancel(ctx)
	loading, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	run, err := e.LoadDispatched(loading, message)
	if errors.Is(err, store.ErrNotFound) || (err == nil && run.Dispatch != message.Number) {
		return nil
	}
	if err == nil {
		_, err = e.execute(ctx, run, false, completing)
	}
	return err
}

// RunNow runs a task that waits for a worker without going through a queue, and
// returns it as it then stands.
func (e *Engine) RunNow(ctx context.Context, id string) (tasks.Task, error) {
	run, err := e.Load(ctx, e.Control, id)
	if err == nil {
		_, err = e.execute(ctx, run, true, func() {})
	}
	if err == nil {
		run, err = e.Load(ctx, e.Control, id)
	}
	if err != nil {
		return tasks.Task{}, err
	}
	return run.Task, nil
}

// execute returns the run as it left it, or nil where it could not claim it.
func (e *Engine) execute(ctx context.Context, run *store.Run, inline bool, completing func()) (*store.Run, error) {
	claiming, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgres.QueryTimeout)
	defer cancel()
	a := e.newAttempt(run)
	if a == nil {
		_, err := store.Withdraw(claiming, e.Control, []wire.Dispatch{{TaskID: run.ID, Number: run.Dispatch}}, declineDelay)
		return nil, err
	}
	defer e.running.Done()
	defer a.clearSuspicion()
	if err := a.takeClaim(claiming, run, inline); err != nil {
		if errors.Is(err, lifecycle.ErrNoChange) {
			err = nil
		}
		return nil, err
	}

	working, stopNow := context.WithCancelCause(telemetry.TaskContext(context.WithoutCancel(ctx), a.task, run.TraceParent))
	defer stopNow(errs.Finished)
	a.stopNow, a.completing = stopNow, completing
	a.stopping, a.stopSoon = context.WithCancelCause(working)
	alive, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	a.alive = alive
	defer e.track(a)()
	defer context.AfterFunc(ctx, func() { stopNow(errs.Drained) })()
	timeout := time.AfterFunc(a.def.Policy.Timeout-a.timeBefore, func() { stopNow(&tasks.Failure{Code: "timeout", Message: ranTooLong.With(a.def.Policy.Timeout)}) })
	defer timeout.Stop()

	result, err := supervise.Call(working, supervise.Grace, a.Logger, func() (result outcome, err error) {
		err = telemetry.Traced(working, "task "+a.task.Definition, a.task, func(ctx context.Context) (err error) {
			result, err = a.work(ctx)
			return err
		})
		return result, err
	})
	if err == nil {
		err = a.intercept(false)
	}
	return a.finish(working, result, err)
}

// newAttempt returns nil where the task is better left to another worker.
func (e *Engine) newAttempt(run *store.Run) *attempt {
	def := e.Definitions[run.Definition]
	e.mu.Lock()
	defer e.mu.Unlock()
	if def == nil || e.draining {
		return nil
	}
	a := &attempt{host: e.newHost(run.Task), def: def, clearSuspicion: func() {}}
	a.transactor = perBatch{a}
	if run.Crashes >= lifecycle.SuspectCrashes {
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

func (a *attempt) takeClaim(ctx context.Context, run *store.Run, inline bool) (err error) {
	// These would lose their work, or fail, if they had to give up their slot.
	allOrNothing := run.Options.DryRun || a.def.Entry.Atomic || a.def.AtMostOnce()
	a.started = time.Now()
	a.run, err = a.engine.Update(ctx, a.engine.Grouped, run, func(ed *lifecycle.Edit) error {
		if !inline && ed.Dispatch != run.Dispatch {
			return lifecycle.ErrNoChange
		}
		ed.Interruptible = !inline && !allOrNothing
		// A false alarm would fail a task that is AtMostOnce, so only its lease counts.
		if !a.def.AtMostOnce() {
			ed.WorkerLock = a.engine.workerLock.held.Load()
		}
		return ed.Claim(a.engine.Config.Lease)
	})
	if err != nil {
		return err
	}
	a.claim = store.Claim{TaskID: a.run.ID, Epoch: a.run.Epoch}
	a.timeBefore, a.lastEvent = a.run.TimeHeld, a.started
	a.renewed.Store(&a.started)
	return nil
}

// track lists the attempt for the engine's loops, until untrack is called.
func (e *Engine) track(a *attempt) (untrack func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.attempts[a.claim] = a
	e.Metrics.Running.Inc()
	if e.draining {
		a.drain()
	}
	return func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.attempts, a.claim)
		e.Metrics.Running.Dec()
	}
}

// drain asks for the task back, unless stopping would fail it.
func (a *attempt) drain() {
	if !a.def.AtMostOnce() {
		a.stopSoon(errs.Drained)
	}
}

func (a *attempt) work(ctx context.Context) (result outcome, err error) {
	a.saving.Lock()
	a.checkpoint, err = a.run.DecodeCheckpoint()
	a.saving.Unlock()
	if err != nil {
		return result, err
	}
	handlers, err := a.def.Bind(a.task, a)
	if err != nil {
		return result, errs.Misuse("invalid_params", err)
	}
	e := a.engine
	job := txn.Job{Attempt: a, Task: a.task, Epoch: a.claim.Epoch, Def: a.def, Handlers: handlers, Config: &e.Config, Files: e.files, Memory: e.memory, DB: e.Control}
	switch {
	case a.def.Import != nil:
		result.file, err = importer.Run(ctx, job)
	case a.def.Export != nil:
		result.file, err = exporter.Run(ctx, job)
	default:
		result, err = a.runProcess(ctx, handlers)
	}
	if run := a.Run(); err == nil && run.Changes != nil {
		result.changes, err = importer.WriteChanges(ctx, e.Control, e.files, run)
	}
	return result, err
}
