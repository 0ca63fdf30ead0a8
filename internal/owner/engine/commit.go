package engine

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// An event that carries nothing but progress is sent at most this often.
	progressEvery  = 250 * time.Millisecond
	commitTimeout  = 30 * time.Second
	collisionDelay = 50 * time.Millisecond
	maxNamedCounts = 100
)

// advance is what one transaction adds to its task.
type advance struct {
	// move updates the checkpoint, and whatever else of the run goes with it.
	move     func(*checkpoint, *edit)
	rejected []tasks.RowError
	batch    *wire.Batch
	// forgetRows drops the rejected rows and batches so far.
	forgetRows bool
}

// transact runs work in a transaction that commits with the checkpoint that work
// returns. After a deadlock it runs work again.
func (a *attempt) transact(ctx context.Context, work func(context.Context, *transaction) (advance, error)) error {
	for {
		if err := context.Cause(a.soon); err != nil {
			return err
		}
		err := traced(ctx, "batch", a.task, func(ctx context.Context) error {
			if a.whole != nil {
				return a.transactInWhole(ctx, work)
			}
			tx, err := a.engine.begin(ctx, a.task, &a.claim)
			if err != nil {
				return err
			}
			defer tx.close(ctx)
			step, err := work(ctx, tx)
			if err != nil {
				return err
			}
			return a.commit(ctx, tx, step)
		})
		// An atomic import keeps the locks of its earlier batches, so it starts over.
		if !isCollision(err) || a.whole != nil {
			return err
		}
		loop.Rest(ctx, rand.N(collisionDelay), nil)
	}
}

// commit ends a transaction with the bookkeeping and the fence.
func (a *attempt) commit(ctx context.Context, tx *transaction, step advance) error {
	if err := tx.leaveTenant(ctx); err != nil {
		return err
	}
	if err := a.record(ctx, tx, tx.effects, step, true); err != nil {
		return err
	}
	a.clearSuspicion()
	tx.committed(ctx)
	return a.intercept(true)
}

// recordAside stores a step in a transaction that the owner has no part in.
func (a *attempt) recordAside(ctx context.Context, caused effects, step advance, durable bool) error {
	tx, err := a.engine.open(ctx, a.task, &a.claim)
	if err != nil {
		return err
	}
	defer tx.close(ctx)
	if step.forgetRows {
		if err := store.ForgetRows(ctx, tx.conn(), a.task.ID); err != nil {
			return outage(err)
		}
	}
	return a.record(ctx, tx, caused, step, durable)
}

// record stores a step in tx, and commits. Only a durable step counts as
// progress: the others are those of an atomic import, which a crash undoes.
func (a *attempt) record(ctx context.Context, tx *transaction, caused effects, step advance, durable bool) error {
	// Not to be cancelled halfway, which would leave the outcome in doubt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	if len(caused.rejectedLate) > 0 && !a.steps.mayRejectRows {
		return fault("misplaced_call", errors.New("RejectRow is for the After steps of an import without groups"))
	}
	late, err := store.AddRejected(ctx, tx.conn(), a.task.ID, caused.rejectedLate)
	if err == nil {
		_, err = store.AddRejected(ctx, tx.conn(), a.task.ID, step.rejected)
	}
	if err != nil {
		return outage(err)
	}

	a.saving.Lock()
	defer a.saving.Unlock()
	var next checkpoint
	ed, notes, err := a.save(ctx, tx.conn(), func(ed *edit) (err error) {
		if ed.PendingCommand == tasks.CommandCancel {
			return errCancelled
		}
		next = a.checkpoint.clone()
		step.move(&next, ed)
		if ed.Checkpoint, err = wire.Encode(&next); err != nil {
			return err
		}
		ed.CheckpointNo++
		ed.Checkpointed, ed.Progressed = true, true
		if durable {
			ed.Failures, ed.Crashes, ed.Outages = 0, 0, 0
		}
		ed.countRows(step, late)
		return ed.addCounts(caused.counts)
	})
	if err == nil {
		err = a.intercept(false)
	}
	if err == nil {
		err = tx.commit(ctx)
	}
	if err != nil {
		return err
	}
	a.checkpoint = next
	a.adopt(ed, notes)
	a.engine.Metrics.observe(a.task.Definition, step.batch)
	return nil
}

// save changes the run behind the fence: the epoch, and the checkpoint that the
// work started from. The epoch alone would repeat a batch whose COMMIT landed
// without an answer. The caller holds a.saving, and calls adopt once committed.
func (a *attempt) save(ctx context.Context, db store.RowQuerier, change func(*edit) error) (*edit, notes, error) {
	notes := a.peekNotes()
	ed, err := a.engine.update(ctx, db, a.run, func(ed *edit) error {
		if ed.Epoch != a.claim.Epoch {
			return errLost
		}
		if ed.CheckpointNo != a.run.CheckpointNo {
			return errOutage
		}
		notes.applyTo(ed)
		if err := change(ed); err != nil {
			return err
		}
		ed.Place, ed.Delay, ed.TimeHeld = store.Hold, a.engine.Config.Lease, a.timeHeld()
		ed.Progress.PerSecond = a.speed.at(ed.now, ed.Progress.Processed())
		news := len(ed.event.Logs)+len(ed.event.Batches)+len(ed.event.Errors) > 0 || ed.NoCancel != a.run.NoCancel
		ed.quiet = !news && ed.now.Sub(a.lastEvent) < progressEvery
		return nil
	})
	return ed, notes, outage(err)
}

func (a *attempt) adopt(ed *edit, saved notes) {
	a.run, a.unreported = ed.Run, ed.quiet
	a.dropNotes(saved)
	a.renewed.Store(ed.now.UnixNano())
	if !ed.quiet {
		a.lastEvent = ed.now
		a.engine.EventAdded.Raise()
	}
	a.heed(ed.PendingCommand)
}

// saveNow is a save outside any transaction. The caller holds a.saving.
func (a *attempt) saveNow(ctx context.Context, change func(*edit) error) error {
	ed, notes, err := a.save(ctx, a.engine.Control, change)
	if err == nil {
		a.adopt(ed, notes)
	}
	return err
}

// reportProgress sends what handlers have said between checkpoints.
func (a *attempt) reportProgress(ctx context.Context) error {
	// A save that is under way carries it.
	if !a.saving.TryLock() {
		return nil
	}
	defer a.saving.Unlock()
	if notes := a.peekNotes(); (notes.changes == notes.saved && !a.unreported) || time.Since(a.lastEvent) < progressEvery {
		return nil
	}
	if err := a.saveNow(ctx, func(*edit) error { return nil }); !isInterruption(err) {
		return err
	}
	return nil
}

func (a *attempt) intercept(committed bool) error {
	if hook := a.engine.Intercept; hook != nil && hook(committed) != nil {
		return errDrained
	}
	return nil
}

func (ed *edit) countRows(step advance, late []tasks.RowError) {
	ed.Progress.Succeeded -= int64(len(late))
	ed.Progress.Rejected += int64(len(late))
	if batch := step.batch; batch != nil {
		ed.Progress.Succeeded += batch.Succeeded
		ed.Progress.Rejected += batch.Rejected
		ed.event.Batches = []wire.Batch{*batch}
	}
	for _, rejected := range [...][]tasks.RowError{step.rejected, late} {
		listed := rejected[:min(len(rejected), wire.MaxListedErrors-ed.ListedErrors)]
		ed.event.Errors = append(ed.event.Errors, listed...)
		ed.ListedErrors += len(listed)
	}
}

func (ed *edit) addCounts(counts []namedCount) error {
	if len(counts) > 0 && ed.Counts == nil {
		ed.Counts = map[string]int64{}
	}
	for _, count := range counts {
		ed.Counts[count.name] += count.n
	}
	if len(ed.Counts) > maxNamedCounts {
		return fault("too_many_counts", errors.New("a task can have 100 named counts"))
	}
	return nil
}

func newBatch(began time.Time, firstRow, lastRow, succeeded, rejected int64) *wire.Batch {
	return &wire.Batch{
		FirstRow: firstRow, LastRow: lastRow, Succeeded: succeeded, Rejected: rejected,
		Millis: time.Since(began).Milliseconds(), At: time.Now().UTC(),
	}
}
