package launch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// checkLink refuses a launch that cannot follow the task that it names, and
// otherwise completes it from that task.
func (l *Launcher) checkLink(ctx context.Context, db postgres.RowQuerier, run *store.Run) error {
	linked, err := l.Find(ctx, db, run.Link.TaskID, run.Actor)
	def, kind := l.Definitions[run.Definition], run.Link.Kind
	if errors.Is(err, tasks.ErrNotFound) && kind == tasks.LinkCorrection {
		// The earlier task may have expired, and only the center knows how it ended.
		run.Options.Locale = cmp.Or(run.Options.Locale, run.Actor.Locale)
		return nil
	}
	switch {
	case err != nil:
		return err
	case linked.Definition != run.Definition || linked.Actor.Company != run.Actor.Company:
		return errs.Invalid("invalid_link", linkToOther)
	case linked.Expired && kind != tasks.LinkCorrection:
		return lifecycle.Expired(linked.Status)
	case !slices.Contains(followup.Kinds, kind):
		return errs.Invalid("invalid_link", notADryRun)
	}
	family, err := store.Family(ctx, db, linked.ID)
	if err != nil {
		return err
	}
	earlier, refusal := family.Check(&linked.Task, kind, &def.Entry, run.Actor)
	if refusal != nil {
		return inClientsTerms(refusal, kind)
	}
	run.Link = &tasks.Link{TaskID: linked.ID, Kind: kind}
	if kind == tasks.LinkUndo {
		return nil
	}
	followup.ReadAs(&run.Task, &linked.Task)
	// The rejected rows that the user has seen do not count against max_errors again.
	switch kind {
	case tasks.LinkCorrection:
		run.Corrects = followup.Correction(earlier, &def.Entry)
	case tasks.LinkRepair:
		run.RepairOf, run.ErrorsBeforeRetry = earlier.ID, earlier.Progress.Rejected
	case tasks.LinkForReal:
		run.ErrorsBeforeRetry = min(linked.ErrorsBeforeRetry, linked.Progress.Rejected)
		run.AfterPartial = linked.IsPartial()
	}
	return nil
}

// inClientsTerms keeps the codes that programs know from the Go client.
func inClientsTerms(refusal *tasks.Refusal, kind tasks.LinkKind) *tasks.Refusal {
	switch {
	case refusal.Code != followup.CodeCannotLink:
	case kind == tasks.LinkForReal:
		return errs.Invalid("invalid_link", notADryRun)
	case kind == tasks.LinkRepair:
		return errs.Conflict("nothing_to_repair", refusal.Message)
	}
	return refusal
}

// inherit gives a launch the file, parameters and options of the task it follows.
func (l *Launcher) inherit(ctx context.Context, db postgres.RowQuerier, actor tasks.Actor, launch *wire.Launch) error {
	earlier, err := l.Find(ctx, db, launch.Link.TaskID, actor)
	if err != nil {
		return err
	}
	dryRun := launch.Options.DryRun
	launch.Source, launch.Params, launch.Options = earlier.Source, earlier.Params, earlier.Options
	if launch.Options.DryRun = dryRun; launch.Link.Kind == tasks.LinkUndo {
		launch.Source, launch.Options = nil, tasks.FileOptions{DryRun: dryRun}
	}
	if launch.Subject == "" {
		launch.Subject = earlier.Subject
	}
	return nil
}
