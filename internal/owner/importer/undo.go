package importer

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// WriteChanges joins a task's blocks of changes into the file that the center reads.
func WriteChanges(ctx context.Context, db postgres.DB, stored files.Store, run *store.Run) (*tasks.FileInfo, error) {
	const name = "changes"
	key := files.TaskKey(run.Task, name)
	if run.Status == tasks.StatusFailed {
		// A retry may end before this write does, and its file must stay.
		key = files.WorkKey(run.Task, run.Epoch, name)
	}
	return stored.WriteNamed(ctx, key, name, func(w io.Writer) error {
		for after := int64(-1); ; {
			number, packed, err := store.ChangesAfter(ctx, db, run.ID, after)
			if err != nil || packed == nil {
				return errs.MarkOutage(err)
			}
			if err := changes.WriteBlock(w, packed); err != nil {
				return err
			}
			after = number
		}
	})
}

// undo hands the linked import's blocks of changes to the definition, the last
// first, each in a transaction. The checkpoint's cursor is the last block's number.
func (im *importer) undo(ctx context.Context) error {
	switch {
	case im.Handlers.Undo == nil:
		return &tasks.Failure{Code: "definition_changed", Message: undoWithdrawn}
	case im.Checkpoint().Finished:
		return nil
	case !im.Task.Options.DryRun:
		return im.undoBlocks(ctx)
	}
	startOver := func(c *store.Checkpoint, ed *lifecycle.Edit) {
		c.Cursor, ed.Progress.Succeeded, ed.Counts, ed.Changes, ed.RowsSince = nil, 0, nil, nil, ed.Seq+1
	}
	if err := im.Save(ctx, txn.Advance{Move: startOver, DeleteRows: true, Provisional: true}); err != nil {
		return err
	}
	finish := func(c *store.Checkpoint, _ *lifecycle.Edit) { c.Finished = true }
	return im.Atomically(ctx, func() error { return im.undoBlocks(ctx) }, txn.Advance{Move: finish})
}

func (im *importer) undoBlocks(ctx context.Context) error {
	for first := true; ; first = false {
		before := int64(math.MaxInt64)
		if cursor := im.Checkpoint().Cursor; cursor != nil {
			if err := json.Unmarshal(cursor, &before); err != nil {
				return err
			}
		}
		number, packed, err := store.ChangesBefore(ctx, im.DB, im.Task.Link.TaskID, before)
		if err != nil {
			return errs.MarkOutage(err)
		}
		// Read after the block, so that blocks lost to expiry are not taken for the end.
		earlier, err := store.Load(ctx, im.DB, im.Task.Service, im.Task.Link.TaskID)
		if errors.Is(err, store.ErrNotFound) || err == nil && earlier.Expired {
			return &tasks.Failure{Code: "expired", Message: undoExpired}
		} else if err != nil || packed == nil {
			return errs.MarkOutage(err)
		}
		if err := im.Yield(); err != nil && !first {
			return err
		}
		err = im.Transact(ctx, func(ctx context.Context, tx *txn.Tx) (txn.Advance, error) {
			return im.undoBlock(ctx, tx, earlier.Task, number, packed)
		})
		if err != nil {
			return err
		}
	}
}

func (im *importer) undoBlock(ctx context.Context, tx *txn.Tx, earlier tasks.Task, number int64, packed []byte) (advance txn.Advance, err error) {
	began := time.Now()
	block, err := changes.Decompress(packed)
	if err != nil {
		return advance, err
	}
	var entries []changes.Entry
	var listed int64
	err = changes.Each(block, func(e *changes.Entry) error {
		if e.Action != string(tasks.ActionKept) {
			entries = append(entries, changes.Entry{Row: e.Row, Action: e.Action, Note: e.Note, Fields: slices.Clone(e.Fields)})
			if e.Action != "" {
				listed++
			}
		}
		return nil
	})
	if slices.Reverse(entries); err == nil && len(entries) > 0 {
		err = tx.Call(func() error { return im.Handlers.Undo(ctx, tx.Public, earlier, entries) })
	}
	if done := im.Run().Progress.Succeeded; listed > 0 {
		advance.Batch = txn.NewBatch(began, done+1, done+listed, listed, 0)
	}
	advance.Move = func(c *store.Checkpoint, ed *lifecycle.Edit) {
		c.Cursor, ed.Progress.Total = strconv.AppendInt(nil, number, 10), 0
		for action, count := range earlier.Changes.Actions {
			if action != tasks.ActionKept {
				ed.Progress.Total += count
			}
		}
	}
	return advance, err
}
