package engine

import (
	"cmp"
	"context"
	"io"
	"path"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/runstore"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// putRejected writes an import's result file. The cells come from the file
// itself, so Postgres holds no copy of a rejected row.
func (e *Engine) putRejected(ctx context.Context, task tasks.Task, at checkpoint) (*tasks.FileInfo, error) {
	data, err := e.files.Get(ctx, at.DataKey, at.Plan.Start.Offset, -1)
	if err != nil {
		return nil, err
	}
	defer func() { _ = data.Close() }()
	const suffix = "-rejected"
	stem := strings.TrimSuffix(strings.TrimSuffix(task.Source.Name, path.Ext(task.Source.Name)), suffix)
	name := cmp.Or(stem, task.Definition) + suffix + "." + string(at.Plan.Format())
	next := runstore.EachRejected(ctx, e.Control, task.ID)
	return e.putResult(ctx, task, name, func(w io.Writer) error {
		return at.Plan.WriteRejected(ctx, w, data, sheet.Report{Locale: cmp.Or(task.Actor.Locale, task.Options.Locale)}, func() (tasks.RowError, bool, error) {
			rejected, more, err := next()
			return rejected, more, outage(err)
		})
	})
}
