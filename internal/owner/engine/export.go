package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"reflect"
	"strconv"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxSegmentBytes = 8 << 20
	maxPageBytes    = 1 << 20
)

// exporter writes the segments of one holding of an export.
type exporter struct {
	*attempt
	window window
	// written counts the segments that this holding has committed.
	written int
	buffer  []byte
}

func (a *attempt) runExport(ctx context.Context) (outcome, error) {
	x := &exporter{attempt: a, window: newWindow(a.engine.Config)}
	for ; !a.lastCheckpoint().Finished; x.written++ {
		if x.written > 0 {
			if err := a.mayGoOn(); err != nil {
				return outcome{}, err
			}
		}
		if err := a.transact(ctx, x.writeSegment); err != nil {
			return outcome{}, err
		}
	}
	a.showStage(stageWriting)
	var result outcome
	err := a.untilStopped(func(ctx context.Context) (err error) {
		result.file, err = a.assemble(ctx)
		return err
	})
	return result, err
}

// writeSegment stores the next pages as one segment. Only the checkpoint that it
// returns makes that segment count.
func (x *exporter) writeSegment(ctx context.Context, tx *transaction) (step advance, err error) {
	began, at, progress := time.Now(), x.lastCheckpoint(), x.progress()
	if at.Layout == nil {
		if at.Layout, progress.Total, err = x.layOut(ctx, tx); err != nil {
			return step, err
		}
	}
	rows, err := x.encodePages(ctx, tx, &at)
	if err != nil {
		return step, err
	}
	if rows > 0 {
		key := segmentKey(x.task, x.claim.Epoch, x.written)
		if _, err := x.engine.files.Put(ctx, key, bytes.NewReader(x.buffer), int64(len(x.buffer))); err != nil {
			return step, err
		}
		step.batch = newBatch(began, progress.Succeeded+1, progress.Succeeded+rows, rows, 0)
	}
	step.move = func(c *checkpoint, ed *edit) {
		c.Layout, c.Cursor, c.Finished = at.Layout, at.Cursor, at.Finished
		if progress.Total > 0 {
			ed.Progress.Total = max(progress.Total, progress.Succeeded+rows)
		}
		if rows > 0 {
			if x.written == 0 {
				c.Segments = append(c.Segments, segmentRun{Epoch: x.claim.Epoch})
			}
			c.Segments[len(c.Segments)-1].Count++
		}
	}
	return step, nil
}

func (x *exporter) layOut(ctx context.Context, tx *transaction) (layout *sheet.Layout, total int64, err error) {
	var extra []tasks.Column
	err = tx.call(func() (err error) {
		if columns := x.handlers.Columns; columns != nil {
			erased, err := columns(ctx, tx.public)
			if err != nil {
				return err
			}
			extra = seam.As[[]tasks.Column](erased)
		}
		if count := x.handlers.Total; count != nil {
			total, err = count(ctx, tx.public)
		}
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	if layout, err = x.def.binding.Layout(x.task.Options, x.task.Actor.TimeZone, extra); err != nil && permanent(err) == nil {
		err = fault("invalid_columns", err)
	}
	return layout, total, err
}

// encodePages fills x.buffer and moves at past its rows. Each page is encoded
// while the next is fetched.
func (x *exporter) encodePages(ctx context.Context, tx *transaction, at *checkpoint) (rows int64, err error) {
	encoder, err := x.def.binding.Encoder(at.Layout)
	if err != nil {
		return 0, definitionChanged(err)
	}
	x.buffer = x.buffer[:0]
	encoded := make(chan error, 1)
	encoded <- nil
	deadline := time.Now().Add(x.engine.Config.BatchTime)
	for full := false; !full; {
		began := time.Now()
		page, err := x.fetchPage(ctx, tx, at)
		took := time.Since(began)
		if encodeErr := <-encoded; err != nil || encodeErr != nil {
			return 0, cmp.Or(err, encodeErr)
		}
		if rows > 0 {
			// Wide rows make for shorter pages.
			x.window.most = int(max(min(rows*maxPageBytes/int64(len(x.buffer)+1), int64(x.engine.Config.BatchRows)), 1))
		}
		x.window.passed(page.Len(), took)
		rows += int64(page.Len())
		at.Finished = page.Len() == 0
		full = at.Finished || len(x.buffer) >= maxSegmentBytes || time.Now().After(deadline) || x.soon.Err() != nil
		go func() { encoded <- recovering(func() error { return x.encode(encoder, page) }) }()
	}
	return rows, <-encoded
}

func (x *exporter) fetchPage(ctx context.Context, tx *transaction, at *checkpoint) (reflect.Value, error) {
	var page any
	err := tx.call(func() (err error) {
		page, at.Cursor, err = x.handlers.Page(ctx, tx.public, at.Cursor, x.window.size)
		return err
	})
	if err == nil {
		err = checkValueSize("the cursor", at.Cursor)
	}
	return reflect.ValueOf(page), err
}

func (x *exporter) encode(encoder *sheet.Encoder, page reflect.Value) (err error) {
	for i := range page.Len() {
		if x.buffer, err = encoder.Append(x.buffer, page.Index(i)); err != nil {
			return fmt.Errorf("write a row: %w", err)
		}
	}
	return nil
}

func segmentKey(task tasks.Task, epoch int64, n int) string {
	return workKey(task, epoch, "segment-"+strconv.Itoa(n))
}

// assemble joins the segments. They are fixed by now, so even a holder that has
// lost the task can only write the same file again.
func (a *attempt) assemble(ctx context.Context) (*tasks.FileInfo, error) {
	at := a.lastCheckpoint()
	segments, feed := io.Pipe()
	fed := make(chan struct{})
	defer func() { _ = segments.Close(); <-fed }()
	go func() {
		defer close(fed)
		feed.CloseWithError(a.copySegments(ctx, feed, at.Segments))
	}()
	zone, _ := time.LoadLocation(a.task.Actor.TimeZone)
	name := fmt.Sprintf("%s-%s.%s", a.task.Definition, a.task.CreatedAt.In(cmp.Or(zone, time.UTC)).Format("2006-01-02-1504"), at.Layout.Format())
	return a.engine.putResult(ctx, a.task, name, func(w io.Writer) error {
		notes, err := at.Layout.Assemble(ctx, w, segments)
		for _, note := range notes {
			a.Log(slog.LevelWarn, note)
		}
		return err
	})
}

func (a *attempt) copySegments(ctx context.Context, w io.Writer, runs []segmentRun) error {
	for _, run := range runs {
		for n := range run.Count {
			if err := a.engine.copyFile(ctx, w, segmentKey(a.task, run.Epoch, n)); err != nil {
				return err
			}
		}
	}
	return nil
}
