package importer

import (
	"context"
	"io"
	"log/slog"
	"os"

	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// planImport makes the one pass that checks the file and decides how to read it.
func (im *importer) planImport(ctx context.Context) error {
	im.ShowStage(stageChecking)
	var planned store.Checkpoint
	var total int64
	err := im.UntilStopped(func(ctx context.Context) (err error) {
		if planned.Plan, planned.DataKey, err = im.scan(ctx); err != nil {
			return err
		}
		total = planned.Plan.Rows
		if repairOf := im.Run().RepairOf; repairOf != "" {
			planned.OnlyKey, total, err = im.storeRowSet(ctx, repairOf, planned.Plan.LastRow)
		}
		return err
	})
	im.ShowStage(nil)
	if err != nil {
		return err
	}
	planned.Ranges = im.splitRanges(planned.Plan)
	notes, warnings := planned.Plan.Notes, planned.Plan.Warnings
	// Every checkpoint repeats the plan, so what is no longer needed is dropped.
	planned.Plan.Notes, planned.Plan.Warnings, planned.Plan.Marks = nil, nil, nil
	return im.Save(ctx, txn.Advance{Move: func(c *store.Checkpoint, ed *lifecycle.Edit) {
		*c, ed.Progress.Total, ed.Warnings = planned, total, warnings
		ed.Log(slog.LevelInfo, fileChecked.With(total))
		for _, warning := range warnings {
			ed.Log(slog.LevelWarn, warning.Message)
		}
		for _, note := range notes {
			ed.Log(slog.LevelInfo, note)
		}
	}})
}

func (im *importer) scan(ctx context.Context) (plan *sheet.Plan, dataKey string, err error) {
	release, err := im.Reserve(ctx, scanBytes(im.Task.Source))
	if err != nil {
		return nil, "", err
	}
	defer release()
	spool, err := os.CreateTemp("", "taskcenter-spool-")
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = spool.Close() }()
	// Unlinked while open, so that even SIGKILL leaves nothing on the disk.
	if err := os.Remove(spool.Name()); err != nil {
		return nil, "", err
	}
	plan, err = sheet.Scan(ctx, im.Files.Source(im.Task.Source), sheetRequest(im.Def, im.Run(), im.Config), spool)
	if err != nil || !plan.Spooled {
		return plan, im.Task.Source.Key, err
	}
	size, err := spool.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, "", err
	}
	dataKey = files.WorkKey(im.Task, im.Epoch, "spool")
	_, err = im.Files.Put(ctx, dataKey, io.NewSectionReader(spool, 0, size), size)
	return plan, dataKey, err
}

func (im *importer) splitRanges(plan *sheet.Plan) []store.RowRange {
	count := min(max(im.Handlers.Ranges, 1), im.Config.MaxRanges)
	if im.isAtomic() {
		count = 1
	}
	starts := plan.Split(count)
	ranges := make([]store.RowRange, len(starts))
	for i, start := range starts {
		ranges[i] = store.RowRange{At: start, End: plan.Rows}
		if i+1 < len(starts) {
			ranges[i].End = starts[i+1].Index
		}
	}
	return ranges
}

func sheetRequest(def *registry.Definition, run *store.Run, config *tasks.Config) sheet.Request {
	return sheet.Request{
		Columns: def.Entry.Columns, GroupBy: def.Entry.GroupBy, Options: run.Options, TimeZone: run.Actor.TimeZone, Limits: config.FileLimits,
		WholeFile: def.Entry.WholeFile, Corrects: run.Corrects,
	}
}

// CountRows counts the rows of a run's file, up to limit.
func CountRows(ctx context.Context, stored files.Store, memory *txn.Memory, def *registry.Definition, run *store.Run, config *tasks.Config, limit int64) (int64, error) {
	release, err := memory.Reserve(ctx, scanBytes(run.Source))
	if err != nil {
		return 0, err
	}
	defer release()
	return sheet.Probe(ctx, stored.Source(run.Source), sheetRequest(def, run, config), limit)
}
