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
	"github.com/taskcenter-go/taskcenter/tasks"
)

func segmentKey(task tasks.Task, epoch int64, n int) string {
	return files.WorkKey(task, epoch, "segment-"+strconv.Itoa(n))
}

// assemble joins the segments. They are fixed by now, so even a worker that has
// lost the task can only write the same file again.
func (x *exporter) assemble(ctx context.Context) (*tasks.FileInfo, error) {
	at := x.Checkpoint()
	segments, feed := io.Pipe()
	fed := make(chan struct{})
	defer func() { _ = segments.Close(); <-fed }()
	go func() {
		defer close(fed)
		feed.CloseWithError(x.copySegments(ctx, feed, at.Segments))
	}()
	zone, _ := time.LoadLocation(x.Task.Actor.TimeZone)
	name := fmt.Sprintf("%s-%s.%s", x.Task.Definition, x.Task.CreatedAt.In(cmp.Or(zone, time.UTC)).Format("2006-01-02-1504"), at.Layout.Format())
	return x.Files.WriteResult(ctx, x.Task, name, func(w io.Writer) error {
		notes, err := at.Layout.Assemble(ctx, w, segments)
		for _, note := range notes {
			x.Log(slog.LevelWarn, note)
		}
		return err
	})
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
