// Package followup decides which tasks may follow an import, so that no row of
// its file is saved twice or left out unnoticed. It is pure, and the center and
// the owner both apply it.
package followup

import (
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Kinds lists the kinds of link.
var Kinds = []tasks.LinkKind{tasks.LinkForReal, tasks.LinkRepair, tasks.LinkCorrection, tasks.LinkUndo}

// Check decides whether by may launch a task that follows earlier. Where so, it
// returns the task whose rows the new one takes: earlier, or its latest repair.
func (f Family) Check(earlier *tasks.Task, kind tasks.LinkKind, definition *wire.Definition, by tasks.Actor) (*tasks.Task, *tasks.Refusal) {
	// An admin's link across companies would import into the wrong one.
	if earlier.Kind != tasks.KindImport || !earlier.Status.Ended() || earlier.Actor.Company != by.Company || IsUndo(earlier) {
		return nil, cannotLink(kind)
	}
	if kind == tasks.LinkUndo {
		return earlier, f.checkUndo(earlier, definition, by)
	}
	if kind != tasks.LinkForReal && definition.WholeFile {
		return nil, conflict("whole_file_needed", wholeFileNeeded)
	}
	if kind == tasks.LinkRepair || (kind == tasks.LinkCorrection && Unread(earlier) > 0) {
		if last := f.lastRepair(earlier); last != nil {
			if !last.Status.Ended() || last.Status == tasks.StatusFailed {
				return nil, blockedBy(last, by, conflict("repair_unfinished", repairUnfinished))
			}
			earlier = last
		}
	}
	if refusal := checkState(earlier, kind, definition); refusal != nil {
		return nil, refusal
	}
	// A correction is a new file, and its user may correct the rows a few at a time.
	if successor := f.Successor(earlier); successor != nil && kind != tasks.LinkCorrection {
		return nil, Superseded(successor, by)
	}
	return earlier, nil
}

func checkState(earlier *tasks.Task, kind tasks.LinkKind, definition *wire.Definition) *tasks.Refusal {
	hasFile, unread := earlier.Source != nil && !earlier.Expired, Unread(earlier)
	switch {
	case kind == tasks.LinkForReal:
		if !hasFile || !earlier.Options.DryRun || !completed(earlier) {
			return cannotLink(kind)
		}
	case kind == tasks.LinkRepair && (!hasFile || earlier.Options.DryRun || definition.Atomic):
		return cannotLink(kind)
	case definition.FinalSteps && !completed(earlier) && savedRows(earlier):
		// Its rows may be only staged, or only some of them placed.
		if earlier.Status == tasks.StatusFailed && !earlier.Expired {
			return conflict("final_steps_unfinished", retryFirst)
		}
		return conflict("final_steps_unfinished", outcomeUnknown)
	case kind == tasks.LinkRepair:
		if earlier.Progress.Rejected+unread == 0 {
			return conflict("nothing_to_repair", nothingToRepair)
		}
		if unread > 0 && !definition.RepairsUnread {
			return conflict("rows_unread", unreadForGood.With(unread))
		}
	case unread > 0 && (savedRows(earlier) || isRepair(earlier)):
		if !hasFile || !definition.RepairsUnread {
			return conflict("rows_unread", unreadForGood.With(unread))
		}
		return conflict("rows_unread", repairFirst.With(unread))
	}
	return nil
}

// Offered lists the links that are safe and worth a button.
func (f Family) Offered(task *tasks.Task, definition *wire.Definition, by tasks.Actor) []tasks.LinkKind {
	offered := []tasks.LinkKind{}
	if !by.HasRole(definition.Roles...) {
		return offered
	}
	for _, kind := range Kinds {
		needless := kind == tasks.LinkCorrection && task.Progress.Rejected == 0 && task.Status != tasks.StatusFailed
		takenOver := kind != tasks.LinkUndo && f.Successor(task) != nil
		if _, refusal := f.Check(task, kind, definition, by); refusal == nil && !needless && !takenOver {
			offered = append(offered, kind)
		}
	}
	return offered
}

// Unread counts the rows that an ended import never read.
func Unread(task *tasks.Task) int64 {
	// That failure follows the last row, and older workers do not count what it rolled back.
	if task.Kind != tasks.KindImport || IsUndo(task) || !task.Status.Ended() || (task.Error != nil && task.Error.Code == CodeRowsRejected) {
		return 0
	}
	progress := task.Progress
	return max(progress.Total-progress.Processed()-progress.RolledBack, 0)
}

// CodeRowsRejected is the failure of an atomic import that rejected rows.
const CodeRowsRejected = "rows_rejected"

// OthersSaved reports whether an ended import saved every row that it did not reject.
func OthersSaved(task *tasks.Task, definition *wire.Definition) bool {
	switch {
	case task.Options.DryRun:
		return false
	case completed(task):
		return true
	}
	return !definition.Atomic && !definition.FinalSteps && task.Progress.Total > 0 && Unread(task) == 0
}

// Correction says what a file that corrects an import is checked against.
func Correction(earlier *tasks.Task, definition *wire.Definition) *sheet.Correction {
	return &sheet.Correction{OthersSaved: OthersSaved(earlier, definition), Total: earlier.Progress.Total, Rejected: earlier.Progress.Rejected}
}

func completed(task *tasks.Task) bool {
	return task.Status == tasks.StatusCompleted || task.Status == tasks.StatusCompletedWithErrors
}

func savedRows(task *tasks.Task) bool { return !task.Options.DryRun && task.Progress.Succeeded > 0 }

func isRepair(task *tasks.Task) bool { return task.Link != nil && task.Link.Kind == tasks.LinkRepair }
