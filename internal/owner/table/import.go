package table

import (
	"context"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The values of the parameter "empty".
const (
	emptyClears = "clear"
	emptyKeeps  = "keep"
)

// importer has the handlers of one attempt at an import.
type importer struct {
	writer
	host seam.Run
	// repeats counts the rows that findRepeats recorded.
	repeats int
	sync    syncPlan
}

func importDefinition(table *model.Table) (*seam.Definition, error) {
	declared := &table.Declared
	erase := func(im *importer) (*seam.Definition, error) {
		return seam.Erase(tasks.Import[sheet.TextRow, tasks.TableParams]{
			Name: declared.Name + ".import", Title: importTitle.With(titleOf(declared)), Labels: labels(table, importLabels(table)),
			Roles: declared.Roles, Policy: declared.Policy, ApplyDefaults: true, AllowDryRun: true,
			Before: im.before, Batch: im.batch, After: im.after,
		})
	}
	definition, err := erase(nil)
	if err != nil {
		return nil, err
	}
	definition.ParamsSchema, definition.TextColumns = importSchema(table), table.SheetColumns()
	// A sync's last step leaves the file's rows as they are, so only staged rows make a stopped import's outcome unknown.
	definition.Import.FinalSteps = len(table.Parents()) > 0
	definition.Import.Suggest = suggester(table)
	definition.Import.Undoable = declared.Undo
	definition.Bind = func(task any, host seam.Run) (*seam.Handlers, error) {
		im := &importer{writer: writer{session: newSession(table, seam.As[tasks.Task](task))}, host: host}
		if err := requireScope(table, im.task.Actor); err != nil {
			return nil, err
		}
		bound, err := erase(im)
		if err != nil {
			return nil, err
		}
		// A rule may forbid the RETURNING that recording needs.
		im.recording = (declared.Undo || im.task.Options.DryRun) && !table.Stored.Rules
		handlers, err := bound.Bind(task, host)
		if err == nil && declared.Undo {
			handlers.Undo = im.undo
		}
		return handlers, err
	}
	return definition, nil
}

// before runs first on every attempt. Its steps are done once, and later return what they found.
func (im *importer) before(ctx context.Context, run *tasks.Run[tasks.TableParams]) (err error) {
	if im.mode, im.dryRun = run.Params.Mode, run.DryRun; !slices.Contains(im.table.Modes, im.mode) {
		return &tasks.Failure{Code: codeTableChanged, Message: modeWithdrawn}
	}
	if !im.table.KeysCompareAsWritten() {
		im.repeats, err = tasks.Step(ctx, run, "repeats", func(ctx context.Context, tx *tasks.Tx) (int, error) {
			if err := im.enter(ctx, tx); err != nil {
				return 0, err
			}
			return im.findRepeats(ctx)
		})
	}
	if err != nil || im.mode != tasks.ModeSync {
		return err
	}
	im.sync, err = tasks.Step(ctx, run, "find missing", func(ctx context.Context, tx *tasks.Tx) (syncPlan, error) {
		if im.host.Partial() {
			return syncPlan{}, nil
		}
		if err := im.enter(ctx, tx); err != nil {
			return syncPlan{}, err
		}
		run.SetStage(stageComparing)
		defer run.SetStage(nil)
		return im.planSync(ctx, run.Params.AllowMissing)
	})
	return err
}

func (im *importer) batch(ctx context.Context, run *tasks.Run[tasks.TableParams], tx *tasks.Tx, batch *tasks.Batch[sheet.TextRow]) error {
	if err := im.enter(ctx, tx); err != nil {
		return err
	}
	rows, err := im.readRows(ctx, run, batch)
	if err != nil {
		return err
	}
	ready, err := im.stage(ctx, filtered(rows, isSound))
	if err != nil {
		return err
	}
	if len(ready) > 0 {
		counts, err := im.write(ctx, ready)
		if err != nil {
			return err
		}
		counts.addTo(tx)
		im.flushRecorded(tx)
		for _, r := range ready {
			if r.fault == nil && len(im.names) > 0 {
				im.indexNames(r)
			}
		}
	}
	for i, r := range rows {
		if r.fault != nil {
			batch.Reject(i, r.fault)
		}
	}
	return nil
}

// readRows marks what the file lacks, and shows each row to the owner's hook.
func (im *importer) readRows(ctx context.Context, run *tasks.Run[tasks.TableParams], batch *tasks.Batch[sheet.TextRow]) ([]*row, error) {
	inFile := run.Columns()
	lacking := filtered(im.table.Columns, func(c *model.Column) bool { return !slices.Contains(inFile, c.Name) })
	slab, rows := make([]row, len(batch.Rows)), make([]*row, len(batch.Rows))
	for i, cells := range batch.Rows {
		for _, c := range lacking {
			cells[c.Place] = absent
		}
		slab[i], rows[i] = row{number: batch.RowNumber(i), cells: cells}, &slab[i]
	}
	if im.repeats > 0 {
		if err := im.rejectRepeats(ctx, rows); err != nil {
			return nil, err
		}
	}
	if err := im.callHook(ctx, run, rows); err != nil {
		return nil, err
	}
	if run.Params.Empty == emptyKeeps {
		for _, r := range rows {
			for place, cell := range r.cells {
				if cell == "" {
					r.cells[place] = absent
				}
			}
		}
	}
	return rows, nil
}

func (im *importer) after(ctx context.Context, run *tasks.Run[tasks.TableParams]) error {
	if len(im.table.Parents()) > 0 {
		if err := im.placeStaged(ctx, run); err != nil {
			return err
		}
	}
	if err := im.applyMissing(ctx, run); err != nil || im.repeats == 0 {
		return err
	}
	_, err := tasks.Step(ctx, run, "forget repeats", func(ctx context.Context, tx *tasks.Tx) (tasks.None, error) {
		im.conn = seam.UnwrapTx(tx).Conn()
		return tasks.None{}, im.deleteRecords(ctx, recordRepeat)
	})
	return err
}
