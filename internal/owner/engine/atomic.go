package engine

import (
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// importWhole runs an atomic import or a dry run. The owner's writes share one
// transaction; progress and rejected rows are committed beside it, so that they
// can be seen meanwhile and outlive its rollback.
func (a *attempt) importWhole(ctx context.Context) (err error) {
	if err := a.recordAside(ctx, effects{}, advance{move: a.startOver, forgetRows: true}, false); err != nil {
		return err
	}
	if a.whole, err = a.engine.begin(ctx, a.task, &a.claim); err != nil {
		return err
	}
	defer a.whole.close(ctx)
	if err := a.importPhases(ctx); err != nil {
		return err
	}
	if rejected := a.progress().Rejected; rejected > 0 && a.def.Import.Atomic {
		return &tasks.Failure{Code: followup.CodeRowsRejected, Message: allOrNothing.With(rejected)}
	}

	finish := advance{move: func(c *checkpoint, ed *edit) { c.Finished, ed.Provisional, ed.NoCancel = true, false, true }}
	if a.task.Options.DryRun {
		a.whole.close(ctx)
		return a.recordAside(ctx, effects{}, finish, true)
	}
	return a.commit(ctx, a.whole, finish)
}

func (a *attempt) startOver(c *checkpoint, ed *edit) {
	c.Steps, c.Ranges = nil, a.splitRanges(c.Plan)
	ed.Progress.Succeeded, ed.Progress.Rejected, ed.Progress.RolledBack, ed.Counts = 0, 0, 0, nil
	ed.ListedErrors, ed.RowsSince = 0, ed.Seq+1
	// A dry run keeps the counts that the real run would have had.
	ed.Provisional = a.def.Import.Atomic
}

// transactInWhole gives work a savepoint in place of a transaction.
func (a *attempt) transactInWhole(ctx context.Context, work func(context.Context, *transaction) (advance, error)) error {
	tx := a.whole
	if err := tx.exec(ctx, `SAVEPOINT tasks_step; SET CONSTRAINTS ALL DEFERRED`); err != nil {
		return err
	}
	before := tx.effects
	step, err := work(ctx, tx)
	if err == nil {
		err = tx.exec(ctx, `SET CONSTRAINTS ALL IMMEDIATE; RELEASE tasks_step`)
	}
	if err != nil {
		tx.effects = before
		if !tx.conn().IsClosed() && tx.exec(ctx, `ROLLBACK TO tasks_step; RELEASE tasks_step`) != nil {
			return errors.Join(err, errors.New("the transaction cannot go on"))
		}
		return err
	}
	caused := tx.effects
	tx.counts, tx.rejectedLate = nil, nil
	return a.recordAside(ctx, caused, step, false)
}
