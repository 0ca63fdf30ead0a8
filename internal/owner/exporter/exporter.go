// Package exporter runs an export: it stores the handler's pages as segments, and
// then joins them into one file.
package exporter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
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

const maxSegmentBytes = 8 << 20

// exporter is one attempt at an export.
type exporter struct {
	txn.Job
	pages pageSizer
	// written counts the segments that this attempt has committed.
	written int
	buffer  []byte
}

// Run exports the task's rows, and returns the file.
func Run(ctx context.Context, job txn.Job) (file *tasks.FileInfo, err error) {
	x := &exporter{Job: job, pages: newPageSizer(job.Config)}
	for ; !x.Checkpoint().Finished; x.written++ {
		if x.written > 0 {
			if err := x.Yield(); err != nil {
				return nil, err
			}
		}
		if err := x.commitSegment(ctx); err != nil {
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

// commitSegment starts a segment again, with smaller pages, if one was too large.
func (x *exporter) commitSegment(ctx context.Context) error {
	for {
		release, err := x.Reserve(ctx, 2*(maxSegmentBytes+x.pages.readLimit))
		if err != nil {
			return err
		}
		err = x.Transact(ctx, x.writeSegment)
		release()
		if !errors.Is(err, txn.ErrReadLimit) {
			return err
		}
		if err := x.pages.overflowed(x.Memory.Total); err != nil {
			return err
		}
	}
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
		page, read, err := x.fetchPage(ctx, tx, at, x.pages.next(rows))
		took := time.Since(began)
		if encodeErr := <-encoded; err != nil || encodeErr != nil {
			return 0, cmp.Or(err, encodeErr)
		}
		x.pages.encoded(rows, len(x.buffer))
		x.pages.fetched(page.Len(), read, took)
		rows += int64(page.Len())
		at.Finished = page.Len() == 0
		full = x.pages.endsSegment(rows) || at.Finished || len(x.buffer) >= maxSegmentBytes || time.Now().After(deadline) || x.Stopping().Err() != nil
		go func() { encoded <- supervise.Recover(func() error { return x.encode(encoder, page) }) }()
	}
	return rows, <-encoded
}

func (x *exporter) fetchPage(ctx context.Context, tx *txn.Tx, at *store.Checkpoint, limit int) (rows reflect.Value, read int64, err error) {
	var page any
	read, err = tx.CallWithReadLimit(x.pages.readLimit, func() (err error) {
		page, at.Cursor, err = x.Handlers.Page(ctx, tx.Public, at.Cursor, limit)
		return err
	})
	if err == nil {
		err = txn.CheckValueSize("the cursor", at.Cursor)
	}
	return reflect.ValueOf(page), read, err
}

func (x *exporter) encode(encoder *sheet.Encoder, page reflect.Value) (err error) {
	for i := range page.Len() {
		if x.buffer, err = encoder.Append(x.buffer, page.Index(i)); err != nil {
			return fmt.Errorf("write a row: %w", err)
		}
	}
	return nil
}
