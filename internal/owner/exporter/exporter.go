// Package exporter runs an export: it stores the handler's pages as segments, and
// then joins them into one file.
package exporter

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxSegmentBytes = 8 << 20
	maxPageBytes    = 1 << 20
)

// exporter is one attempt at an export.
type exporter struct {
	txn.Job
	pages txn.ChunkSize
	// written counts the segments that this attempt has committed.
	written int
	buffer  []byte
}

// Run exports the task's rows, and returns the file.
func Run(ctx context.Context, job txn.Job) (file *tasks.FileInfo, err error) {
	x := &exporter{Job: job, pages: txn.NewChunkSize(job.Config)}
	for ; !x.Checkpoint().Finished; x.written++ {
		if x.written > 0 {
			if err := x.Yield(); err != nil {
				return nil, err
			}
		}
		if err := x.Transact(ctx, x.writeSegment); err != nil {
			return nil, err
		}
	}
	x.ShowStage(stageWriting)
	err = x.UntilStopped(func(ctx context.Context) (err error) {
		file, err = x.assemble(ctx)
		return err
	})
	return file, err
}

// writeSegment stores the next pages as one segment. Only the checkpoint that it
// returns makes that segment count.
func (x *exporter) writeSegment(ctx context.Context, tx *txn.Tx) (step txn.Advance, err error) {
	began, at, progress := time.Now(), x.Checkpoint(), x.Run().Progress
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
		key := segmentKey(x.Task, x.Epoch, x.written)
		if _, err := x.Files.Put(ctx, key, bytes.NewReader(x.buffer), int64(len(x.buffer))); err != nil {
			return step, err
		}
		step.Batch = txn.NewBatch(began, progress.Succeeded+1, progress.Succeeded+rows, rows, 0)
	}
	step.Move = func(c *store.Checkpoint, ed *lifecycle.Edit) {
		c.Layout, c.Cursor, c.Finished = at.Layout, at.Cursor, at.Finished
		if progress.Total > 0 {
			ed.Progress.Total = max(progress.Total, progress.Succeeded+rows)
		}
		if rows > 0 {
			if x.written == 0 {
				c.Segments = append(c.Segments, store.Segments{Epoch: x.Epoch})
			}
			c.Segments[len(c.Segments)-1].Count++
		}
	}
	return step, nil
}

func (x *exporter) layOut(ctx context.Context, tx *txn.Tx) (layout *sheet.Layout, total int64, err error) {
	var extra []tasks.Column
	err = tx.Call(func() (err error) {
		if columns := x.Handlers.Columns; columns != nil {
			erased, err := columns(ctx, tx.Public)
			if err != nil {
				return err
			}
			extra = seam.As[[]tasks.Column](erased)
		}
		if count := x.Handlers.Total; count != nil {
			total, err = count(ctx, tx.Public)
		}
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	if layout, err = x.Def.Binding.Layout(x.Task.Options, x.Task.Actor.TimeZone, extra); err != nil && errs.Permanent(err) == nil {
		err = errs.Misuse("invalid_columns", err)
	}
	return layout, total, err
}

// encodePages fills x.buffer and moves at past its rows. Each page is encoded
// while the next is fetched.
func (x *exporter) encodePages(ctx context.Context, tx *txn.Tx, at *store.Checkpoint) (rows int64, err error) {
	encoder, err := x.Def.Binding.Encoder(at.Layout)
	if err != nil {
		return 0, errs.DefinitionChanged(err)
	}
	x.buffer = x.buffer[:0]
	encoded := make(chan error, 1)
	encoded <- nil
	deadline := time.Now().Add(x.Config.BatchTime)
	for full := false; !full; {
		began := time.Now()
		page, err := x.fetchPage(ctx, tx, at)
		took := time.Since(began)
		if encodeErr := <-encoded; err != nil || encodeErr != nil {
			return 0, cmp.Or(err, encodeErr)
		}
		if rows > 0 {
			// Wide rows make for shorter pages.
			x.pages.Max = int(max(min(rows*maxPageBytes/int64(len(x.buffer)+1), int64(x.Config.BatchRows)), 1))
		}
		x.pages.Passed(page.Len(), took)
		rows += int64(page.Len())
		at.Finished = page.Len() == 0
		full = at.Finished || len(x.buffer) >= maxSegmentBytes || time.Now().After(deadline) || x.Stopping().Err() != nil
		go func() { encoded <- supervise.Recover(func() error { return x.encode(encoder, page) }) }()
	}
	return rows, <-encoded
}

func (x *exporter) fetchPage(ctx context.Context, tx *txn.Tx, at *store.Checkpoint) (reflect.Value, error) {
	var page any
	err := tx.Call(func() (err error) {
		page, at.Cursor, err = x.Handlers.Page(ctx, tx.Public, at.Cursor, x.pages.Size)
		return err
	})
	if err == nil {
		err = txn.CheckValueSize("the cursor", at.Cursor)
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

// CountRows pages through an export in tx, and counts its rows up to limit.
func CountRows(ctx context.Context, tx *txn.Tx, handlers *seam.Handlers, limit int64) (rows int64, err error) {
	for cursor := []byte(nil); rows < limit; {
		var page any
		page, cursor, err = handlers.Page(ctx, tx.Public, cursor, int(limit-rows))
		if err != nil || reflect.ValueOf(page).Len() == 0 {
			break
		}
		rows += int64(reflect.ValueOf(page).Len())
	}
	return rows, err
}
