package importer

import (
	"context"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// importAtomically runs an atomic import or a dry run, each attempt from the start.
func (im *importer) importAtomically(ctx context.Context) error {
	if err := im.Save(ctx, txn.Advance{Move: im.startOver, DeleteRows: true, Provisional: true}); err != nil {
		return err
	}
	finish := func(c *store.Checkpoint, ed *lifecycle.Edit) {
		c.Finished, ed.Provisional, ed.NoCancel = true, false, true
	}
	return im.Atomically(ctx, func() error {
		if err := im.importPhases(ctx); err != nil {
			return err
		}
		if rejected := im.Run().Progress.Rejected; rejected > 0 && im.Def.Import.Atomic {
			return &tasks.Failure{Code: followup.CodeRowsRejected, Message: allOrNothing.With(rejected)}
		}
		return nil
	}, txn.Advance{Move: finish})
}

func (im *importer) startOver(c *store.Checkpoint, ed *lifecycle.Edit) {
	c.Steps, c.Ranges = nil, im.splitRanges(c.Plan)
	ed.Progress.Succeeded, ed.Progress.Rejected, ed.Progress.RolledBack, ed.Counts = 0, 0, 0, nil
	ed.ListedErrors, ed.RowsSince, ed.Changes = 0, ed.Seq+1, nil
	// A dry run keeps the counts that the real run would have had.
	ed.Provisional = im.Def.Import.Atomic
}
