// Package importer runs an import: it reads the file in blocks, hands them to the
// handler in batches, and finds the rows that the database refuses.
package importer

import (
	"cmp"
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// importer is one attempt at an import.
type importer struct{ txn.Job }

// Run imports the task's file, and returns the file of its rejected rows, if any.
// A failed import returns one too, so that it is ready the moment that the task ends.
func Run(ctx context.Context, job txn.Job) (*tasks.FileInfo, error) {
	err := (&importer{job}).importFile(ctx)
	if (err != nil && errs.Permanent(err) == nil) || job.Run().Progress.Rejected == 0 {
		return nil, err
	}
	ended := job.Run().Clone()
	if ended.Status = tasks.StatusCompletedWithErrors; err != nil {
		ended.Status = tasks.StatusFailed
	}
	file, fileErr := WriteRejected(ctx, job.DB, job.Files, job.Def, ended, job.Checkpoint())
	return file, cmp.Or(err, fileErr)
}

func (im *importer) importFile(ctx context.Context) error {
	if followup.IsUndo(&im.Task) {
		return im.undo(ctx)
	}
	if im.Checkpoint().Plan == nil {
		if err := im.planImport(ctx); err != nil {
			return err
		}
	}
	switch {
	case im.Checkpoint().Finished:
		return nil
	case im.isAtomic():
		return im.importAtomically(ctx)
	}
	return im.importPhases(ctx)
}

// isAtomic reports whether the whole file goes through one transaction.
func (im *importer) isAtomic() bool { return im.Def.Import.Atomic || im.Task.Options.DryRun }

func (im *importer) importPhases(ctx context.Context) error {
	if before := im.Handlers.Before; before != nil {
		if err := im.WithSteps(func() error { return before(ctx) }, nil); err != nil {
			return err
		}
	}
	if err := im.importRows(ctx); err != nil {
		return err
	}
	if after := im.Handlers.After; after != nil {
		var checkRejected func() error
		if len(im.Def.Import.GroupBy) == 0 {
			checkRejected = im.checkMaxErrors
		}
		if err := im.WithSteps(func() error { return after(ctx) }, checkRejected); err != nil {
			return err
		}
	}
	return im.checkMaxErrors()
}

func (im *importer) importRows(ctx context.Context) error {
	at := im.Checkpoint()
	only, err := im.loadRowSet(ctx, at.OnlyKey)
	if err != nil {
		return err
	}
	var workers errgroup.Group
	for i, span := range at.Ranges {
		if span.Done {
			continue
		}
		workers.Go(func() error {
			err := supervise.Recover(func() error { return im.importRange(ctx, at, i, only) })
			if err != nil {
				// The other ranges commit the batch that they are in, and stop too.
				im.StopSoon(err)
			}
			return err
		})
	}
	return workers.Wait()
}

// noLimit is an allowance that no file uses up.
const noLimit = 1 << 62

// errorAllowance returns how many more rows max_errors lets be rejected, or the
// failure for having passed it.
func (im *importer) errorAllowance() (int64, error) {
	limit := im.Task.Options.MaxErrors
	if limit == nil {
		return noLimit, nil
	}
	run := im.Run()
	left := min(*limit, noLimit) - (run.Progress.Rejected - run.ErrorsBeforeRetry)
	switch {
	case left >= 0:
		return left, nil
	case im.isAtomic():
		return 0, &tasks.Failure{Code: lifecycle.CodeTooManyErrors, Message: tooManyErrorsInAtomic.With(*limit)}
	}
	return 0, &tasks.Failure{Code: lifecycle.CodeTooManyErrors, Message: tooManyErrors.With(*limit)}
}

func (im *importer) checkMaxErrors() error {
	_, err := im.errorAllowance()
	return err
}
