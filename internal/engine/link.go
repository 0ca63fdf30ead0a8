package engine

import (
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/runstore"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// checkLink refuses a launch that cannot follow the task that it names, and
// otherwise completes it from that task.
func (e *Engine) checkLink(ctx context.Context, db runstore.RowQuerier, def *definition, run *runstore.Run) error {
	earlier, err := e.find(ctx, db, run.Link.TaskID, run.Actor)
	kind := run.Link.Kind
	if errors.Is(err, tasks.ErrNotFound) && kind == tasks.LinkCorrection {
		// A correction needs nothing of the earlier task, which may have expired.
		return nil
	}
	switch {
	case err != nil:
		return err
	case earlier.Definition != run.Definition || earlier.Actor.Company != run.Actor.Company:
		return invalid("invalid_link", linkToOther)
	case kind == tasks.LinkCorrection:
		return nil
	case earlier.Expired:
		return conflict("expired", expiredTask.With(statusNames[earlier.Status]))
	}
	// The same file has to read the same, whoever launches it again.
	run.Actor.TimeZone = earlier.Actor.TimeZone
	switch {
	case kind == tasks.LinkForReal && earlier.Options.DryRun && hasCompleted(earlier):
		return nil
	case kind != tasks.LinkRepair:
		return invalid("invalid_link", notADryRun)
	case !earlier.Status.Ended() || earlier.Options.DryRun || def.Import.Atomic:
		return conflict("nothing_to_repair", nothingToRepair)
	}
	if earlier, err = e.lastRepair(ctx, db, earlier, run.Actor); err != nil {
		return err
	}
	if earlier.Progress.Rejected == 0 {
		return conflict("nothing_to_repair", nothingToRepair)
	}
	run.RepairOf = earlier.ID
	return nil
}

func hasCompleted(run *runstore.Run) bool {
	return run.Status == tasks.StatusCompleted || run.Status == tasks.StatusCompletedWithErrors
}

// lastRepair follows an import through its repairs to the rows that are still
// rejected, so that repairing it again commits none twice.
func (e *Engine) lastRepair(ctx context.Context, db runstore.RowQuerier, run *runstore.Run, by tasks.Actor) (*runstore.Run, error) {
	for {
		id, err := runstore.RepairID(ctx, db, run.ID)
		if err != nil || id == "" {
			return run, err
		}
		if run, err = e.load(ctx, db, id); err != nil {
			return nil, err
		}
		if !hasCompleted(run) && run.Status != tasks.StatusCancelled {
			return nil, blockedBy(run, by, conflict("repair_unfinished", repairUnfinished))
		}
	}
}

// blockedBy names the other task in a refusal, if the requester may see it.
func blockedBy(other *runstore.Run, by tasks.Actor, refusal *tasks.Refusal) *tasks.Refusal {
	if by.CanSee(other.Actor) {
		refusal.OtherTaskID = other.ID
	}
	return refusal
}
