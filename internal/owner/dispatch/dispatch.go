package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	// A tenant whose message has waited this long is let past those with more slots.
	overtakeAfter = 250 * time.Millisecond
	overtakeEvery = 250 * time.Millisecond
)

// Dispatcher moves ready tasks from the backlog into the queue. It is for one
// goroutine.
type Dispatcher struct {
	Engine *engine.Engine
	Queue  *Queue

	turns        turns
	nextOvertake time.Time
}

// Pass dispatches what each tenant's share and each definition's caps allow.
func (d *Dispatcher) Pass(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, engine.ControlTimeout)
	defer cancel()
	e := d.Engine
	var shares []store.Share
	var chosen map[string]string
	var messages []wire.Dispatch
	err := store.InShortTx(ctx, e.Control, func(tx pgx.Tx) (err error) {
		if err := store.LockDispatch(ctx, tx, e.Service.Name); err != nil {
			return err
		}
		if shares, err = store.Shares(ctx, tx, e.Service.Name); err != nil {
			return err
		}
		backlog, err := store.Backlog(ctx, tx, e.Service.Name, e.Config.TenantQueue, shares)
		if err != nil {
			return err
		}
		var ids []string
		if ids, chosen = d.turns.choose(backlog, shares, e.Config.TenantQueue, e.Policy); len(ids) > 0 {
			messages, err = store.MarkDispatched(ctx, tx, ids)
		}
		return err
	})
	if err != nil {
		return err
	}
	// After the commit, or a quick worker would take the message for a stale one.
	for i, message := range messages {
		policy, _ := e.Policy(chosen[message.TaskID])
		if err := d.Queue.enqueue(ctx, chosen[message.TaskID], message, policy.Timeout); err != nil {
			return errors.Join(err, d.takeBack(ctx, messages[i:]))
		}
	}
	return d.letOvertake(ctx, shares)
}

func (d *Dispatcher) takeBack(ctx context.Context, messages []wire.Dispatch) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), engine.ControlTimeout)
	defer cancel()
	_, err := store.Withdraw(ctx, d.Engine.Control, messages, 0)
	return err
}

// letOvertake sends a tenant's messages to the back of the queue where they
// stand before that of a tenant with fewer slots.
func (d *Dispatcher) letOvertake(ctx context.Context, shares []store.Share) error {
	if time.Now().Before(d.nextOvertake) {
		return nil
	}
	e := d.Engine
	for tenant, age := range overtaken(shares) {
		d.nextOvertake = time.Now().Add(overtakeEvery)
		ahead, err := store.Queued(ctx, e.Control, e.Service.Name, tenant, age, e.Config.TenantQueue)
		if err != nil {
			return err
		}
		if _, err := store.Withdraw(ctx, e.Control, ahead, 0); err != nil {
			return err
		}
		e.BacklogChanged.Raise()
	}
	return nil
}
