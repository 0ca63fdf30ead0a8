// Package exporter runs an export: it stores the handler's pages as segments, and
// joins them into one file.
package exporter

import (
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// exporter is one attempt at an export.
type exporter struct {
	txn.Job
	pages pageSizer
	// written counts the segments that this attempt has committed.
	written int
	// buffers take turns: one is filled while the other is stored.
	buffers [2][]byte
	// counted is set if the rows are counted in another transaction, and waits for that.
	counted func() (int64, error)
	// draft is set if the result is written along with the segments.
	draft *draft
}

// Run exports the task's rows, and returns the file.
func Run(ctx context.Context, job txn.Job) (file *tasks.FileInfo, err error) {
	x := &exporter{Job: job, pages: newPageSizer(job.Config)}
	defer func() { x.draft.abandon() }()
	if x.Checkpoint().Layout == nil && x.Handlers.Total != nil && x.Def.Export.ConcurrentTotal {
		defer x.startCounting(ctx)()
	}
	for !x.Checkpoint().Finished {
		switch err := x.commitSegments(ctx); {
		case errors.Is(err, txn.ErrReadLimit):
			// The segment starts again, with smaller pages.
			if err := x.pages.overflowed(x.Memory.Total); err != nil {
				return nil, err
			}
		case err != nil && !errors.Is(err, errStartOver):
			return nil, err
		}
	}
	x.ShowStage(stageWriting)
	err = x.UntilStopped(func(ctx context.Context) (err error) {
		file, err = x.writeResult(ctx)
		return err
	})
	return file, err
}

// commitSegments goes on from the checkpoint, to the last row or the first error.
// Each segment is read while the one before it is stored and committed.
func (x *exporter) commitSegments(ctx context.Context) error {
	var previous *segment
	at, number := x.Checkpoint(), x.written
	for ; !at.Finished; number++ {
		if number > 0 {
			if reason := x.Yield(); reason != nil {
				return firstError(previous, reason)
			}
		}
		s := x.startSegment(ctx, number, at, previous)
		select {
		case <-s.read:
			if err := previous.wait(); err != nil {
				_ = s.wait()
				return err
			}
		case <-s.done:
			if err := firstError(previous, s.err); err != nil {
				return err
			}
		}
		previous, at = s, s.end
	}
	return previous.wait()
}

// firstError waits for a segment, whose error comes before a later one.
func firstError(s *segment, later error) error {
	if err := s.wait(); err != nil {
		return err
	}
	return later
}
