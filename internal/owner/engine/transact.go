package engine

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
)

const (
	collisionDelay = 50 * time.Millisecond
	// After this long a wait for a lock, a task gives up its slot.
	lockTimeout = 3 * time.Second
)

// transactor is one of the two ways to run a batch or a step. Both end in attempt.commit.
type transactor interface {
	transact(ctx context.Context, work txn.Work) error
}

func (a *attempt) scope() txn.Scope {
	scope := txn.Scope{Task: a.task, Claim: &a.claim, Alive: a.alive}
	// A task that cannot be repeated would fail, so it waits.
	if !a.def.AtMostOnce() {
		scope.LockTimeout = lockTimeout
	}
	return scope
}

func (a *attempt) Transact(ctx context.Context, work txn.Work) error {
	if err := context.Cause(a.stopping); err != nil {
		return err
	}
	return telemetry.Traced(ctx, "batch", a.task, func(ctx context.Context) error { return a.transactor.transact(ctx, work) })
}

func (a *attempt) Read(ctx context.Context, read func(*txn.Tx) error) error {
	tx, err := a.engine.transactions.Begin(ctx, a.scope())
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	return read(tx)
}

// perBatch gives each batch its own transaction, and repeats it after a deadlock.
type perBatch struct{ *attempt }

func (p perBatch) transact(ctx context.Context, work txn.Work) error {
	for {
		if err := p.transactOnce(ctx, work); !errs.IsCollision(err) {
			return err
		}
		loop.Sleep(ctx, rand.N(collisionDelay), nil)
		if err := context.Cause(p.stopping); err != nil {
			return err
		}
	}
}

func (p perBatch) transactOnce(ctx context.Context, work txn.Work) error {
	tx, err := p.engine.transactions.Begin(ctx, p.scope())
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	advance, err := work(ctx, tx)
	if err != nil {
		return err
	}
	return p.commitWork(ctx, tx, advance)
}

// oneTransaction gives each batch a savepoint in a transaction that they all share.
// Progress and rejected rows go into separate transactions, so that they can be seen
// meanwhile and outlive a rollback. After a deadlock the whole attempt starts over,
// because the locks of the earlier batches are still held.
type oneTransaction struct {
	*attempt
	tx *txn.Tx
}

func (o oneTransaction) transact(ctx context.Context, work txn.Work) error {
	tx := o.tx
	// Giving up loses all the work so far, so it waits as long as that took.
	if err := tx.LimitLockWaits(ctx, time.Since(o.started).Truncate(time.Second)); err != nil {
		return err
	}
	if err := tx.Exec(ctx, `SAVEPOINT tasks_step; SET CONSTRAINTS ALL DEFERRED`); err != nil {
		return err
	}
	before := tx.Effects
	advance, err := work(ctx, tx)
	if err == nil {
		err = tx.Exec(ctx, `SET CONSTRAINTS ALL IMMEDIATE; RELEASE tasks_step`)
	}
	if err != nil {
		tx.Effects = before
		if !tx.OwnConn().IsClosed() && tx.Exec(ctx, `ROLLBACK TO tasks_step; RELEASE tasks_step`) != nil {
			return errors.Join(err, errors.New("the transaction cannot go on"))
		}
		return err
	}
	effects := tx.Effects
	tx.Counts, tx.RejectedLate, tx.Changes, advance.Provisional = nil, nil, nil, true
	return o.commitSeparately(ctx, effects, advance)
}

func (a *attempt) Atomically(ctx context.Context, work func() error, last txn.Advance) error {
	tx, err := a.engine.transactions.Begin(ctx, a.scope())
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	a.transactor = oneTransaction{a, tx}
	if err := work(); err != nil {
		return err
	}
	if a.task.Options.DryRun {
		tx.Close(ctx)
		return a.Save(ctx, last)
	}
	return a.commitWork(ctx, tx, last)
}

func (a *attempt) Save(ctx context.Context, advance txn.Advance) error {
	return a.commitSeparately(ctx, txn.Effects{}, advance)
}

// commitWork ends a transaction in which the owner's code has run.
func (a *attempt) commitWork(ctx context.Context, tx *txn.Tx, advance txn.Advance) error {
	if err := tx.LeaveTenant(ctx); err != nil {
		return err
	}
	if err := a.commit(ctx, tx, tx.Effects, advance); err != nil {
		return err
	}
	a.clearSuspicion()
	a.engine.problems.note(a.task.ID, nil)
	tx.Committed(ctx)
	return a.intercept(true)
}

func (a *attempt) commitSeparately(ctx context.Context, effects txn.Effects, advance txn.Advance) error {
	tx, err := a.engine.transactions.Open(ctx, a.scope())
	if err != nil {
		return err
	}
	defer tx.Close(ctx)
	return a.commit(ctx, tx, effects, advance)
}
