package exporter

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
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

// errStartOver ends a segment whose transaction has to be repeated, when the next has begun.
var errStartOver = errors.New("the export goes on from its checkpoint")

// segment is the pages of one transaction.
type segment struct {
	*exporter
	number int
	// start and end have the layout and the cursor before and after its rows.
	start, end store.Checkpoint
	// previous has to commit first. It is nil once it has.
	previous *segment
	content  []byte
	rows     int64

	// read is closed if the next segment may begin before this one is done.
	read, done chan struct{}
	err        error
}

func (x *exporter) startSegment(ctx context.Context, number int, at store.Checkpoint, previous *segment) *segment {
	s := &segment{
		exporter: x, number: number, start: at, previous: previous,
		read: make(chan struct{}), done: make(chan struct{}), err: errors.New("a handler ended its goroutine"),
	}
	go func() {
		defer close(s.done)
		s.err = supervise.Recover(func() error { return s.commit(ctx) })
	}()
	return s
}

func (s *segment) wait() error {
	if s == nil {
		return nil
	}
	<-s.done
	return s.err
}

func (s *segment) commit(ctx context.Context) error {
	release, err := s.Reserve(ctx, 2*(maxSegmentBytes+s.pages.readLimit))
	if err != nil {
		return err
	}
	defer release()
	if err := s.Transact(ctx, s.write); err != nil {
		return err
	}
	s.written++
	if s.start.Layout == nil && !s.end.Finished {
		s.draft = s.startDraft(s.end.Layout)
	}
	s.draft.add(s.content)
	return nil
}

// write stores the next pages. Only the checkpoint that it returns makes them count.
func (s *segment) write(ctx context.Context, tx *txn.Tx) (step txn.Advance, err error) {
	select {
	case <-s.read:
		return step, errStartOver
	default:
	}
	began := time.Now()
	total, err := s.readRows(ctx, tx)
	if err != nil {
		return step, err
	}
	// A handler's AfterCommit callbacks must not run beside its next page.
	if reflect.ValueOf(tx.Effects).IsZero() {
		close(s.read)
	}
	if s.rows > 0 {
		if _, err := s.Files.Put(ctx, segmentKey(s.Task, s.Epoch, s.number), bytes.NewReader(s.content), int64(len(s.content))); err != nil {
			return step, err
		}
	}
	if s.start.Layout == nil && s.counted != nil {
		if total, err = s.counted(); err != nil {
			// In this transaction, a deadlock or an outage is dealt with like any other.
			total, err = s.count(ctx, tx)
		}
		if err != nil {
			return step, err
		}
	}
	if s.previous.wait() != nil {
		return step, errStartOver
	}
	s.previous = nil
	return s.advance(began, total), nil
}

func (s *segment) advance(began time.Time, total int64) (step txn.Advance) {
	progress := s.Run().Progress
	last := progress.Succeeded + s.rows
	if s.rows > 0 {
		step.Batch = txn.NewBatch(began, progress.Succeeded+1, last, s.rows, 0)
	}
	step.Move = func(c *store.Checkpoint, ed *lifecycle.Edit) {
		c.Layout, c.Cursor, c.Finished = s.end.Layout, s.end.Cursor, s.end.Finished
		if total := cmp.Or(total, progress.Total); total > 0 {
			ed.Progress.Total = max(total, last)
		}
		if s.rows > 0 {
			if s.number == 0 {
				c.Segments = append(c.Segments, store.Segments{Epoch: s.Epoch})
			}
			c.Segments[len(c.Segments)-1].Count++
		}
	}
	return step
}

// readRows fetches and encodes the segment's pages. An export's first
// segment also chooses the layout, and returns the total unless that is counted elsewhere.
func (s *segment) readRows(ctx context.Context, tx *txn.Tx) (total int64, err error) {
	if s.end = s.start; s.start.Layout != nil {
		return 0, s.encodePages(ctx, tx)
	}
	if s.end.Layout, err = s.layOut(ctx, tx); err != nil {
		return 0, err
	}
	if s.counted == nil {
		if total, err = s.count(ctx, tx); err != nil {
			return 0, err
		}
	}
	return total, s.encodePages(ctx, tx)
}

func (s *segment) layOut(ctx context.Context, tx *txn.Tx) (layout *sheet.Layout, err error) {
	var extra []tasks.Column
	if columns := s.Handlers.Columns; columns != nil {
		var erased any
		if err := tx.Call(func() (err error) { erased, err = columns(ctx, tx.Public); return err }); err != nil {
			return nil, err
		}
		extra = seam.As[[]tasks.Column](erased)
	}
	if layout, err = s.Def.Binding.Layout(s.Task.Options, s.Task.Actor.TimeZone, extra); err != nil && errs.Permanent(err) == nil {
		err = errs.Misuse("invalid_columns", err)
	}
	return layout, err
}

// encodePages fills s.content and moves s.end past its rows. Each page is encoded
// while the next is fetched.
func (s *segment) encodePages(ctx context.Context, tx *txn.Tx) error {
	encoder, err := s.Def.Binding.Encoder(s.end.Layout)
	if err != nil {
		return errs.DefinitionChanged(err)
	}
	buffer := &s.buffers[s.number%len(s.buffers)]
	s.content, s.rows = (*buffer)[:0], 0
	encoded := make(chan error, 1)
	encoded <- nil
	deadline := time.Now().Add(s.Config.BatchTime)
	for full := false; !full; {
		began := time.Now()
		page, read, err := s.fetchPage(ctx, tx)
		took := time.Since(began)
		if encodeErr := <-encoded; err != nil || encodeErr != nil {
			return cmp.Or(err, encodeErr)
		}
		rows := sheet.PageLen(page)
		s.pages.encoded(s.rows, len(s.content))
		s.pages.fetched(rows, read, took)
		s.rows += int64(rows)
		s.end.Finished = rows == 0
		full = s.pages.endsSegment(s.rows) || s.end.Finished || len(s.content) >= maxSegmentBytes || time.Now().After(deadline) || s.Stopping().Err() != nil
		go func() { encoded <- supervise.Recover(func() error { return s.encode(encoder, page) }) }()
	}
	err = <-encoded
	*buffer = s.content
	return err
}

func (s *segment) fetchPage(ctx context.Context, tx *txn.Tx) (page any, read int64, err error) {
	limit := s.pages.next(s.rows)
	read, err = tx.CallWithReadLimit(s.pages.readLimit, func() (err error) {
		page, s.end.Cursor, err = s.Handlers.Page(ctx, tx.Public, s.end.Cursor, limit)
		return err
	})
	if err == nil {
		err = txn.CheckValueSize("the cursor", s.end.Cursor)
	}
	return page, read, err
}

func (s *segment) encode(encoder *sheet.Encoder, page any) (err error) {
	// Left to append, a large buffer would be copied a dozen times.
	if size := len(s.content); size > pageBytes/4 && size < maxSegmentBytes {
		s.content = slices.Grow(s.content, maxSegmentBytes+3*pageBytes-size)
	}
	if s.content, err = encoder.AppendPage(s.content, page); err != nil {
		return fmt.Errorf("write a row: %w", err)
	}
	return nil
}
