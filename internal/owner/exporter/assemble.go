package exporter

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func segmentKey(task tasks.Task, epoch int64, n int) string {
	return files.WorkKey(task, epoch, "segment-"+strconv.Itoa(n))
}

// result is a file that has been stored, with notes for the task's log.
type result struct {
	file  *tasks.FileInfo
	notes []tasks.Text
}

// writeResult follows the last checkpoint. The segments are fixed by now, so even a
// worker that has lost the task can only write the same file again.
func (x *exporter) writeResult(ctx context.Context) (_ *tasks.FileInfo, err error) {
	written := x.draft.finish()
	if written == nil {
		if written, err = x.joinSegments(ctx); err != nil {
			return nil, err
		}
	}
	for _, note := range written.notes {
		x.Log(slog.LevelWarn, note)
	}
	return written.file, nil
}

func (x *exporter) joinSegments(ctx context.Context) (*result, error) {
	at := x.Checkpoint()
	segments, feed := io.Pipe()
	fed := make(chan struct{})
	defer func() { _ = segments.Close(); <-fed }()
	go func() {
		defer close(fed)
		feed.CloseWithError(x.copySegments(ctx, feed, at.Segments))
	}()
	return x.assemble(ctx, x.Files, at.Layout, segments)
}

func (x *exporter) assemble(ctx context.Context, to files.Store, layout *sheet.Layout, segments io.Reader) (_ *result, err error) {
	zone, _ := time.LoadLocation(x.Task.Actor.TimeZone)
	name := fmt.Sprintf("%s-%s.%s", x.Task.Definition, x.Task.CreatedAt.In(cmp.Or(zone, time.UTC)).Format("2006-01-02-1504"), layout.Format())
	var written result
	written.file, err = to.WriteResult(ctx, x.Task, name, func(w io.Writer) (err error) {
		written.notes, err = layout.Assemble(ctx, w, segments)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &written, nil
}

func (x *exporter) copySegments(ctx context.Context, w io.Writer, runs []store.Segments) error {
	for _, run := range runs {
		for n := range run.Count {
			if err := x.Files.CopyTo(ctx, w, segmentKey(x.Task, run.Epoch, n)); err != nil {
				return err
			}
		}
	}
	return nil
}
