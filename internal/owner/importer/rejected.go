package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// WriteRejected writes an ended import's result file. The cells come from the file
// itself, so Postgres holds no copy of a rejected row. The definition may be nil.
func WriteRejected(ctx context.Context, db postgres.DB, stored files.Store, def *registry.Definition, run *store.Run, at store.Checkpoint) (*tasks.FileInfo, error) {
	task := run.Task
	data, err := stored.Get(ctx, at.DataKey, at.Plan.Start.Offset, -1)
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }()
	const suffix = "-rejected"
	stem := strings.TrimSuffix(strings.TrimSuffix(task.Source.Name, path.Ext(task.Source.Name)), suffix)
	name := cmp.Or(stem, task.Definition) + suffix + "." + string(at.Plan.Format())
	key := files.TaskKey(task, "result"+path.Ext(name))
	if task.Status == tasks.StatusFailed {
		// A retry may end before this write does, and its file must stay.
		key = files.WorkKey(task, run.Epoch, "rejected"+path.Ext(name))
	}
	report := sheet.Report{Locale: cmp.Or(task.Actor.Locale, task.Options.Locale)}
	if def != nil && task.Progress.Rejected < task.Progress.Total {
		report.Incomplete = !followup.OthersSaved(&task, &def.Entry)
	}
	next := store.EachRejected(ctx, db, task.ID)
	return stored.WriteNamed(ctx, key, name, func(w io.Writer) error {
		return at.Plan.WriteRejected(ctx, w, data, report, func() (tasks.RowError, bool, error) {
			rejected, more, err := next()
			return rejected, more, errs.MarkOutage(err)
		})
	})
}

// DeleteEarlierRejected deletes the rejected-rows files of a task's earlier failures.
// Those of a retry that is under way have a later epoch, and stay.
func DeleteEarlierRejected(ctx context.Context, stored files.Store, run *store.Run) error {
	keys, err := stored.List(ctx, files.TaskKey(run.Task, files.WorkFolder))
	for _, key := range keys {
		var epoch int64
		_, mismatch := fmt.Sscanf(path.Base(key), "%d-rejected", &epoch)
		if mismatch == nil && epoch < run.Epoch && (run.ResultFile == nil || key != run.ResultFile.Key) {
			err = errors.Join(err, stored.Delete(ctx, key))
		}
	}
	return err
}
