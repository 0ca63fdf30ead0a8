package engine

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/runs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// An event that carries nothing but progress is sent at most this often.
	progressEvery = 250 * time.Millisecond
	commitTimeout = 30 * time.Second
	// A checkpoint larger than this is not written again for each further step.
	largeCheckpointBytes = 8 << 10
)

// commit stores an advance in tx, behind the fence, and commits.
func (a *attempt) commit(ctx context.Context, tx *txn.Tx, effects txn.Effects, advance txn.Advance) error {
	// Not to be cancelled halfway, which would leave the outcome in doubt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), commitTimeout)
	defer cancel()
	late, err := a.storeRejected(ctx, tx.OwnConn(), effects, advance)
	if err != nil {
		return err
	}
	// The changes are compressed while they are counted and the checkpoint is saved.
	packed := make(chan []byte, 1)
	if len(effects.Changes) > 0 {
		go func() { packed <- changes.Compress(effects.Changes) }()
	}

	a.saving.Lock()
	defer a.saving.Unlock()
	var next store.Checkpoint
	saved, err := a.save(ctx, tx.OwnConn(), func(ed *lifecycle.Edit) (err error) {
		if ed.PendingCommand == tasks.CommandCancel {
			return errs.Cancelled
		}
		if next, err = a.moveCheckpoint(ed, advance); err != nil {
			return err
		}
		ed.CheckpointNo++
		ed.Children += effects.Children
		if ed.Progressed = true; !advance.Provisional {
			ed.Failures, ed.Crashes, ed.Outages = 0, 0, 0
		}
		ed.CountRows(advance.Batch, advance.Rejected, late)
		return errors.Join(ed.AddCounts(effects.Counts), ed.AddChanges(effects.Changes))
	})
	if err == nil && len(effects.Changes) > 0 {
		// After the fence, which makes the checkpoint's number this transaction's alone.
		err = errs.MarkOutage(store.AddChanges(ctx, tx.OwnConn(), a.task.ID, saved.CheckpointNo, <-packed))
	}
	if err == nil {
		err = a.intercept(false)
	}
	if err == nil {
		err = tx.Commit(ctx)
	}
	if err != nil {
		return err
	}
	maps.Copy(next.Steps, saved.Steps)
	a.checkpoint, a.stepsApart = next, a.stepsApart || saved.Steps != nil
	a.adopt(saved)
	a.engine.Metrics.ObserveBatch(a.task.Definition, advance.Batch)
	return nil
}

// storeRejected returns the rows that a step has rejected for the first time.
func (a *attempt) storeRejected(ctx context.Context, db postgres.DB, effects txn.Effects, advance txn.Advance) (late []tasks.RowError, err error) {
	if len(effects.RejectedLate) > 0 && a.steps.checkRejected == nil {
		return nil, errs.Misuse("misplaced_call", errors.New("RejectRow is for the After steps of an import without groups"))
	}
	if advance.DeleteRows {
		err = store.DeleteRows(ctx, db, a.task.ID)
	}
	if err == nil {
		late, err = store.AddRejectedLate(ctx, db, a.task.ID, effects.RejectedLate)
	}
	if err == nil {
		err = store.AddRejected(ctx, db, a.task.ID, advance.Rejected)
	}
	return late, errs.MarkOutage(err)
}

// moveCheckpoint puts the advance into the edit, and returns the next checkpoint.
// Steps that it stores apart from the checkpoint are left for the caller to add.
func (a *attempt) moveCheckpoint(ed *lifecycle.Edit, advance txn.Advance) (next store.Checkpoint, err error) {
	// An attempt's first step writes it whole, which merges what earlier attempts stored apart.
	large := a.steps.committed && len(ed.Checkpoint) > largeCheckpointBytes
	if advance.Steps != nil && (large || a.stepsApart) {
		ed.Steps = advance.Steps
		return a.checkpoint, nil
	}
	next = a.checkpoint.Clone()
	if maps.Copy(next.Steps, advance.Steps); advance.Move != nil {
		advance.Move(&next, ed)
	}
	ed.Checkpointed = true
	ed.Checkpoint, err = next.Encode()
	return next, err
}

// pendingSave is a save whose transaction has yet to commit.
type pendingSave struct {
	*lifecycle.Edit
	notes notes
	began time.Time
}

// save changes the run behind the fence: the epoch, and the checkpoint that the
// work started from. The epoch alone would repeat a batch whose COMMIT landed
// without an answer. The caller holds a.saving, and calls adopt once committed.
func (a *attempt) save(ctx context.Context, db postgres.RowQuerier, change runs.Change) (saved pendingSave, err error) {
	saved.notes, saved.began = a.peekNotes(), time.Now()
	saved.Edit, err = a.engine.Save(ctx, db, a.run, func(ed *lifecycle.Edit) error {
		if ed.Epoch != a.claim.Epoch {
			return errs.Lost
		}
		if ed.CheckpointNo != a.run.CheckpointNo {
			return errs.Outage
		}
		saved.notes.applyTo(ed)
		if err := change(ed); err != nil {
			return err
		}
		ed.Place, ed.Delay, ed.TimeHeld = store.Hold, a.engine.Config.Lease, a.timeHeld()
		ed.Progress.PerSecond = a.speed.at(saved.began, ed.Progress.Processed())
		news := len(ed.Event.Logs)+len(ed.Event.Batches)+len(ed.Event.Errors) > 0 || ed.NoCancel != a.run.NoCancel
		ed.Quiet = !news && saved.began.Sub(a.lastEvent) < progressEvery
		return nil
	})
	return saved, errs.MarkOutage(err)
}

func (a *attempt) adopt(saved pendingSave) {
	a.run, a.unreported = saved.Run, saved.Quiet
	a.dropNotes(saved.notes)
	a.renewed.Store(&saved.began)
	if !saved.Quiet {
		a.lastEvent = saved.began
		a.engine.EventAdded.Raise()
	}
	a.obey(saved.PendingCommand)
}

// saveNow is a save outside any transaction. The caller holds a.saving.
func (a *attempt) saveNow(ctx context.Context, change runs.Change) error {
	saved, err := a.save(ctx, a.engine.Control, change)
	if err == nil {
		a.adopt(saved)
	}
	return err
}

// reportProgress sends the notes that handlers make between checkpoints.
func (a *attempt) reportProgress(ctx context.Context) error {
	// A save that is under way carries it.
	if !a.saving.TryLock() {
		return nil
	}
	defer a.saving.Unlock()
	if notes := a.peekNotes(); (notes.changes == notes.saved && !a.unreported) || time.Since(a.lastEvent) < progressEvery {
		return nil
	}
	if err := a.saveNow(ctx, func(*lifecycle.Edit) error { return nil }); !errs.IsInterruption(err) {
		return err
	}
	return nil
}

func (a *attempt) intercept(committed bool) error {
	if hook := a.engine.Intercept; hook != nil && hook(committed) != nil {
		return errs.Drained
	}
	return nil
}
