package engine

import (
	"context"
	"io"
	"log/slog"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func (a *attempt) runImport(ctx context.Context) (result outcome, err error) {
	err = a.importFile(ctx)
	// A failed import has its rejected rows ready the moment that it is FAILED.
	if (err == nil || permanent(err) != nil) && a.progress().Rejected > 0 {
		ended := a.lastRun().Clone()
		if ended.Status = tasks.StatusCompletedWithErrors; err != nil {
			ended.Status = tasks.StatusFailed
		}
		var fileErr error
		if result.file, fileErr = a.engine.putRejected(ctx, ended, a.lastCheckpoint()); err == nil {
			err = fileErr
		}
	}
	return result, err
}

func (a *attempt) importFile(ctx context.Context) error {
	if a.lastCheckpoint().Plan == nil {
		if err := a.planImport(ctx); err != nil {
			return err
		}
	}
	switch {
	case a.lastCheckpoint().Finished:
		return nil
	case a.isWhole():
		return a.importWhole(ctx)
	}
	return a.importPhases(ctx)
}

func (a *attempt) isWhole() bool { return a.def.Import.Atomic || a.task.Options.DryRun }

// planImport makes the one pass that checks the file and settles how to read it.
func (a *attempt) planImport(ctx context.Context) error {
	a.showStage(stageChecking)
	var planned checkpoint
	var total int64
	err := a.untilStopped(func(ctx context.Context) (err error) {
		if planned.Plan, planned.DataKey, err = a.scan(ctx); err != nil {
			return err
		}
		total = planned.Plan.Rows
		if repairOf := a.lastRun().RepairOf; repairOf != "" {
			planned.OnlyKey, total, err = a.storeRowSet(ctx, repairOf, planned.Plan.LastRow)
		}
		return err
	})
	a.showStage(nil)
	if err != nil {
		return err
	}
	planned.Ranges = a.splitRanges(planned.Plan)
	notes, warnings := planned.Plan.Notes, planned.Plan.Warnings
	// Every checkpoint repeats the plan, so it drops what has served.
	planned.Plan.Notes, planned.Plan.Warnings, planned.Plan.Marks = nil, nil, nil
	return a.recordAside(ctx, effects{}, advance{move: func(c *checkpoint, ed *edit) {
		*c, ed.Progress.Total, ed.Warnings = planned, total, warnings
		ed.log(slog.LevelInfo, fileChecked.With(total))
		for _, warning := range warnings {
			ed.log(slog.LevelWarn, warning.Message)
		}
		for _, note := range notes {
			ed.log(slog.LevelInfo, note)
		}
	}}, true)
}

func (a *attempt) scan(ctx context.Context) (plan *sheet.Plan, dataKey string, err error) {
	spool, err := os.CreateTemp("", "taskcenter-spool-")
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = spool.Close() }()
	// Unlinked while open, so that even SIGKILL leaves nothing on the disk.
	if err := os.Remove(spool.Name()); err != nil {
		return nil, "", err
	}
	plan, err = sheet.Scan(ctx, a.engine.source(a.task.Source), a.engine.request(a.def, a.lastRun()), spool)
	if err != nil || !plan.Spooled {
		return plan, a.task.Source.Key, err
	}
	size, err := spool.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, "", err
	}
	dataKey = workKey(a.task, a.claim.Epoch, "spool")
	_, err = a.engine.files.Put(ctx, dataKey, io.NewSectionReader(spool, 0, size), size)
	return plan, dataKey, err
}

// untilStopped runs work that a pause or a drain may cut short.
func (a *attempt) untilStopped(work func(context.Context) error) error {
	err := work(a.soon)
	if stopped := context.Cause(a.soon); err != nil && stopped != nil {
		return stopped
	}
	return err
}

func (a *attempt) splitRanges(plan *sheet.Plan) []rowRange {
	count := min(max(a.handlers.Ranges, 1), a.engine.Config.MaxRanges)
	if a.isWhole() {
		count = 1
	}
	starts := plan.Split(count)
	ranges := make([]rowRange, len(starts))
	for i, start := range starts {
		ranges[i] = rowRange{At: start, End: plan.Rows}
		if i+1 < len(starts) {
			ranges[i].End = starts[i+1].Index
		}
	}
	return ranges
}

func (a *attempt) importPhases(ctx context.Context) error {
	if before := a.handlers.Before; before != nil {
		if err := a.withSteps(func() error { return before(ctx) }); err != nil {
			return err
		}
	}
	if err := a.importRows(ctx); err != nil {
		return err
	}
	if after := a.handlers.After; after != nil {
		a.steps.mayRejectRows = len(a.def.Import.GroupBy) == 0
		if err := a.withSteps(func() error { return after(ctx) }); err != nil {
			return err
		}
	}
	_, err := a.errorAllowance()
	return err
}

func (a *attempt) importRows(ctx context.Context) error {
	at := a.lastCheckpoint()
	only, err := a.loadRowSet(ctx, at.OnlyKey)
	if err != nil {
		return err
	}
	var lanes errgroup.Group
	for i, span := range at.Ranges {
		if span.Done {
			continue
		}
		lanes.Go(func() error {
			err := recovering(func() error { return a.runLane(ctx, at, i, only) })
			if err != nil {
				// The other ranges commit the batch that they are in, and stop too.
				a.stopSoon(err)
			}
			return err
		})
	}
	return lanes.Wait()
}

func (a *attempt) Rejected() int64 { return a.progress().Rejected }

func (a *attempt) Columns() (names []string) {
	if plan := a.lastCheckpoint().Plan; plan != nil {
		for _, column := range plan.Columns {
			names = append(names, column.Name)
		}
	}
	return names
}

func (a *attempt) progress() tasks.Progress { return a.lastRun().Progress }

// noLimit is an allowance that no file uses up.
const noLimit = 1 << 62

// errorAllowance returns how many more rows max_errors lets be rejected, or the
// failure for having passed it.
func (a *attempt) errorAllowance() (int64, error) {
	limit := a.task.Options.MaxErrors
	if limit == nil {
		return noLimit, nil
	}
	run := a.lastRun()
	left := min(*limit, noLimit) - (run.Progress.Rejected - run.Forgiven)
	switch {
	case left >= 0:
		return left, nil
	case a.isWhole():
		return 0, &tasks.Failure{Code: codeTooManyErrors, Message: tooManyErrorsInWhole.With(*limit)}
	}
	return 0, &tasks.Failure{Code: codeTooManyErrors, Message: tooManyErrors.With(*limit)}
}

// definitionChanged is the failure of a checkpoint that no longer fits the code.
func definitionChanged(cause error) error {
	return &tasks.Failure{Code: "definition_changed", Message: columnsChanged, Cause: cause}
}
