// Package dispatch moves tasks from the backlog in Postgres into the asynq queue,
// fairly among tenants, and dispatches again those whose message was lost.
package dispatch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/runs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// WakeTopic is where a service's workers hear that its backlog has grown.
func WakeTopic(service string) string { return "wake:" + service }

// Dispatcher carries out the planner's plans.
type Dispatcher struct {
	runs    *runs.Runs
	queue   *Queue
	planner planner
	// askToYield tells this worker's attempts which of them must yield.
	askToYield func(map[store.Claim]error)
}

// New returns a dispatcher for the definitions that r knows.
func New(r *runs.Runs, queue *Queue, askToYield func(map[store.Claim]error)) *Dispatcher {
	policies := map[string]tasks.Policy{}
	for name, def := range r.Definitions {
		policies[name] = def.Policy
	}
	return &Dispatcher{
		runs: r, queue: queue, askToYield: askToYield,
		planner: planner{tenantQueue: r.Config.TenantQueue, timeSlice: r.Config.TimeSlice, policies: policies},
	}
}

// Pass makes one plan and carries it out. Only one goroutine may call it.
func (d *Dispatcher) Pass(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	var next plan
	var messages []store.Dispatched
	definitionOf := map[string]string{}
	err := postgres.InShortTx(ctx, d.runs.Control, func(tx pgx.Tx) error {
		state, err := d.lockAndRead(ctx, tx)
		if err != nil {
			return err
		}
		next = d.planner.plan(state)
		ids := make([]string, len(next.enqueue))
		for i, task := range next.enqueue {
			ids[i], definitionOf[task.TaskID] = task.TaskID, task.Definition
		}
		if len(ids) > 0 {
			messages, err = store.MarkDispatched(ctx, tx, ids)
		}
		return err
	})
	if d.askToYield(next.yield); err != nil {
		return err
	}
	d.runs.Remember(messages)
	queued := make([]outgoing, len(messages))
	for i, message := range messages {
		definition := definitionOf[message.TaskID]
		queued[i] = outgoing{message.Dispatch, definition, d.planner.policies[definition].Timeout}
	}
	// After the commit, or a quick worker would take the message for a stale one.
	if sent, err := d.queue.enqueue(ctx, queued); err != nil {
		return errors.Join(err, d.takeBack(ctx, messages[sent:]))
	}
	return d.sendBack(ctx, next.sendBack)
}

func (d *Dispatcher) lockAndRead(ctx context.Context, tx pgx.Tx) (s snapshot, err error) {
	service := d.runs.Service.Name
	if err := store.LockDispatch(ctx, tx, service); err != nil {
		return s, err
	}
	if s.usage, err = store.TenantUsage(ctx, tx, service); err != nil {
		return s, err
	}
	if slices.ContainsFunc(s.usage, func(used store.Usage) bool { return used.Waited >= crowdedAfter }) {
		if s.interruptible, err = store.ListInterruptible(ctx, tx, service); err != nil {
			return s, err
		}
	}
	s.backlog, err = store.Backlog(ctx, tx, service, d.planner.tenantQueue, s.usage)
	s.now = time.Now()
	return s, err
}

func (d *Dispatcher) takeBack(ctx context.Context, unsent []store.Dispatched) error {
	messages := make([]wire.Dispatch, len(unsent))
	for i, message := range unsent {
		messages[i] = message.Dispatch
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), postgres.QueryTimeout)
	defer cancel()
	_, err := store.Withdraw(ctx, d.runs.Control, messages, 0)
	return err
}

func (d *Dispatcher) sendBack(ctx context.Context, ages map[string]time.Duration) error {
	r := d.runs
	for tenant, age := range ages {
		ahead, err := store.Queued(ctx, r.Control, r.Service.Name, tenant, age, r.Config.TenantQueue)
		if err != nil {
			return err
		}
		if _, err := store.Withdraw(ctx, r.Control, ahead, 0); err != nil {
			return err
		}
		r.BacklogChanged.Raise()
	}
	return nil
}
