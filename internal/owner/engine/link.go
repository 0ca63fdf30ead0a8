package engine

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// checkLink refuses a launch that cannot follow the task that it names, and
// otherwise completes it from that task.
func (e *Engine) checkLink(ctx context.Context, db store.RowQuerier, run *store.Run) error {
	linked, err := e.find(ctx, db, run.Link.TaskID, run.Actor)
	def, kind := e.definitions[run.Definition], run.Link.Kind
	if errors.Is(err, tasks.ErrNotFound) && kind == tasks.LinkCorrection {
		// The earlier task may have expired, and only the center knows how it ended.
		return nil
	}
	switch {
	case err != nil:
		return err
	case linked.Definition != run.Definition || linked.Actor.Company != run.Actor.Company:
		return invalid("invalid_link", linkToOther)
	case linked.Expired && kind != tasks.LinkCorrection:
		return conflict("expired", expiredTask.With(statusNames[linked.Status]))
	case kind != tasks.LinkForReal && kind != tasks.LinkRepair && kind != tasks.LinkCorrection:
		return invalid("invalid_link", notADryRun)
	}
	family, err := store.Family(ctx, db, linked.ID)
	if err != nil {
		return err
	}
	earlier, refusal := family.Check(&linked.Task, kind, &def.entry, run.Actor)
	if refusal != nil {
		return inClientsTerms(refusal, kind)
	}
	run.Link = &tasks.Link{TaskID: linked.ID, Kind: kind}
	// The rejected rows that the user has seen do not count against max_errors again.
	switch kind {
	case tasks.LinkCorrection:
		run.Corrects = followup.Correction(earlier, &def.entry)
		return nil
	case tasks.LinkRepair:
		run.RepairOf, run.Forgiven = earlier.ID, earlier.Progress.Rejected
	case tasks.LinkForReal:
		run.Forgiven = min(linked.Forgiven, linked.Progress.Rejected)
	}
	// The same file has to read the same, whoever launches it again.
	run.Actor.TimeZone = linked.Actor.TimeZone
	return nil
}

// inClientsTerms keeps the codes that programs know from the Go client.
func inClientsTerms(refusal *tasks.Refusal, kind tasks.LinkKind) *tasks.Refusal {
	switch {
	case refusal.Code != followup.CodeCannotLink:
	case kind == tasks.LinkForReal:
		return invalid("invalid_link", notADryRun)
	case kind == tasks.LinkRepair:
		return conflict("nothing_to_repair", refusal.Message)
	}
	return refusal
}

// amongFamily runs work while no follow-up or retry can change the family of a
// task, which takes a transaction unless db is one already.
func (e *Engine) amongFamily(ctx context.Context, db store.RowQuerier, task *tasks.Task, work func(store.RowQuerier) error) error {
	locked := func(tx store.RowQuerier) error {
		if err := store.LockFamilies(ctx, tx, task); err != nil {
			return err
		}
		return work(tx)
	}
	if db != store.RowQuerier(e.Control) {
		return locked(db)
	}
	if err := e.keyWaits.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.keyWaits.Release(1)
	return store.InShortTx(ctx, e.Control, func(tx pgx.Tx) error { return locked(tx) })
}

// updateForCommand is updateNow, but for the retry of an import, which is
// refused once a follow-up has taken over its rows.
func (e *Engine) updateForCommand(ctx context.Context, run *store.Run, command tasks.Command, by tasks.Actor, change func(*edit, *tasks.Refusal) error) (*store.Run, error) {
	if command != tasks.CommandRetry || run.Kind != tasks.KindImport {
		return e.updateNow(ctx, run, func(ed *edit) error { return change(ed, nil) })
	}
	var ed *edit
	err := e.amongFamily(ctx, e.Control, &run.Task, func(tx store.RowQuerier) error {
		family, err := store.Family(ctx, tx, run.ID)
		if err != nil {
			return err
		}
		var refusal *tasks.Refusal
		if successor := family.Successor(&run.Task); successor != nil && !run.Options.DryRun {
			refusal = followup.Superseded(successor, by)
		}
		ed, err = e.update(ctx, tx, run, func(ed *edit) error { return change(ed, refusal) })
		return err
	})
	if err != nil {
		return nil, err
	}
	ed.announce()
	return ed.Run, nil
}

// blockedBy names the other task in a refusal, if the requester may see it.
func blockedBy(other *store.Run, by tasks.Actor, refusal *tasks.Refusal) *tasks.Refusal {
	if by.CanSee(other.Actor) {
		refusal.OtherTaskID = other.ID
	}
	return refusal
}
