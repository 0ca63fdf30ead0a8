package exporter

import (
	"context"
	"io"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
)

// draft is a result that is written as its segments commit, so that an export
// which is never interrupted need not read them back. A nil draft does nothing.
type draft struct {
	feed *io.PipeWriter
	done chan struct{}
	// result is set, once done, unless it has failed.
	result *result
}

// startDraft returns nil for a store in which a killed worker's draft would
// outlive the task's working files.
func (x *exporter) startDraft(layout *sheet.Layout) *draft {
	stager, ok := x.Files.Store.(blob.Stager)
	if !ok {
		return nil
	}
	staged := files.Store{Store: stager.StagedAt(files.WorkKey(x.Task, x.Epoch, "draft"))}
	segments, feed := io.Pipe()
	d := &draft{feed: feed, done: make(chan struct{})}
	go func() {
		defer close(d.done)
		defer func() { _ = segments.Close() }()
		// Also where a handler hangs, and nobody is left to abandon the draft.
		defer context.AfterFunc(x.Stopping(), func() { feed.CloseWithError(context.Canceled) })()
		// Whatever goes wrong here is reported when the stored segments are joined instead.
		d.result, _ = x.assemble(x.Stopping(), staged, layout, segments)
	}()
	return d
}

func (d *draft) add(segment []byte) {
	if d != nil {
		_, _ = d.feed.Write(segment)
	}
}

// finish makes the draft the task's result, and returns nil if it could not.
func (d *draft) finish() *result { return d.end(nil) }

func (d *draft) abandon() { d.end(context.Canceled) }

func (d *draft) end(cause error) *result {
	if d == nil {
		return nil
	}
	d.feed.CloseWithError(cause)
	<-d.done
	return d.result
}
