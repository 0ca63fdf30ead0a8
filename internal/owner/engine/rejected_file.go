package engine

import (
	"cmp"
	"context"
	"io"
	"path"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// putRejected writes an ended import's result file. The cells come from the file
// itself, so Postgres holds no copy of a rejected row.
func (e *Engine) putRejected(ctx context.Context, run *store.Run, at checkpoint) (*tasks.FileInfo, error) {
	task := run.Task
	data, err := e.files.Get(ctx, at.DataKey, at.Plan.Start.Offset, -1)
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }()
	const suffix = "-rejected"
	stem := strings.TrimSuffix(strings.TrimSuffix(task.Source.Name, path.Ext(task.Source.Name)), suffix)
	name := cmp.Or(stem, task.Definition) + suffix + "." + string(at.Plan.Format())
	key := taskKey(task, "result"+path.Ext(name))
	if task.Status == tasks.StatusFailed {
		// A retry may end before this write does, and its file must stay.
		key = workKey(task, run.Epoch, "rejected"+path.Ext(name))
	}
	report := sheet.Report{Locale: cmp.Or(task.Actor.Locale, task.Options.Locale)}
	if def := e.definitions[task.Definition]; def != nil && task.Progress.Rejected < task.Progress.Total {
		report.Incomplete = !followup.OthersSaved(&task, &def.entry)
	}
	next := store.EachRejected(ctx, e.Control, task.ID)
	return e.putNamed(ctx, key, name, func(w io.Writer) error {
		return at.Plan.WriteRejected(ctx, w, data, report, func() (tasks.RowError, bool, error) {
			rejected, more, err := next()
			return rejected, more, outage(err)
		})
	})
}
