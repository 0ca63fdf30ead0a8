package importer

import (
	"cmp"
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// rangeWorker imports one range of a file on one connection.
type rangeWorker struct {
	*importer
	index   int
	decoder *sheet.Decoder
	chunks  txn.ChunkSize
	// checkEachUnit checks deferred constraints after each row or group, so that
	// the outcome does not depend on which others share its chunk.
	checkEachUnit bool
}

func (im *importer) importRange(ctx context.Context, at store.Checkpoint, index int, only rowSet) error {
	w := &rangeWorker{importer: im, index: index, chunks: txn.NewChunkSize(im.Config)}
	var err error
	if w.decoder, err = im.Def.Binding.Decoder(at.Plan); err != nil {
		return errs.DefinitionChanged(err)
	}
	if !im.Def.Import.Batched {
		if w.checkEachUnit, err = store.HasDeferrable(ctx, im.DB); err != nil {
			return errs.MarkOutage(err)
		}
		if im.Run().Snoozed {
			// A snooze undoes its chunk, which under a quota might never get through.
			w.chunks.Size, w.chunks.Max = 1, 1
		}
	}
	reading, stop := context.WithCancel(ctx)
	blocks := make(chan *block)
	var readErr error
	go func() {
		defer close(blocks)
		readErr = supervise.Recover(func() error { return w.readAhead(reading, at, only, blocks) })
	}()
	defer func() {
		stop()
		for range blocks { //nolint:revive // Waits for the reader to end.
		}
	}()
	for b := range blocks {
		if err := w.applyBlock(ctx, b); err != nil {
			return err
		}
		// The memory of a block that fails, or is never applied, is released when reading ends.
		b.release()
		*b = block{}
	}
	return readErr
}

func (w *rangeWorker) readAhead(ctx context.Context, at store.Checkpoint, only rowSet, blocks chan<- *block) error {
	span := at.Ranges[w.index]
	file, err := w.Files.Get(ctx, at.DataKey, span.At.Offset, -1)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	reader := &blockReader{reader: at.Plan.Reader(file, span.At), rowType: w.Def.Import.RowType, only: only, end: span.End}
	if reader.decoder, err = w.Def.Binding.Decoder(at.Plan); err != nil {
		return errs.DefinitionChanged(err)
	}
	if err := reader.advance(); err != nil {
		return err
	}
	// Ranges share one import's memory.
	ranges := len(at.Ranges)
	full := max(w.Config.BatchRows/ranges, 1)
	bytes := maxBlockBytes / int64(ranges)
	for rows := min(firstBlockRows, full); !reader.done; rows = min(rows*4, full) {
		text := max(min(bytes+int64(w.Config.MaxRecordBytes), at.Plan.Size-reader.ahead.At.Offset), 0)
		release, err := w.Reserve(ctx, blockBytes(at.Plan, reader.rowType, int64(rows), text))
		if err != nil {
			return err
		}
		b, err := reader.read(rows, bytes)
		if err != nil {
			return err
		}
		b.release = release
		select {
		case blocks <- b:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// applyBlock commits a block in as many transactions as it takes.
func (w *rangeWorker) applyBlock(ctx context.Context, b *block) error {
	for from := 0; from < b.size(); {
		allowance, err := w.errorAllowance()
		if err != nil {
			return err
		}
		var to int
		var snooze error
		err = w.Transact(ctx, func(ctx context.Context, tx *txn.Tx) (step txn.Advance, err error) {
			began := time.Now()
			batch := &batch{worker: w, tx: tx, block: b, search: newSearch(from), allowance: allowance, deadline: began.Add(w.Config.BatchTime)}
			if err := batch.apply(ctx); err != nil {
				return step, err
			}
			to, snooze = batch.next, batch.snooze
			return w.advanceTo(b, from, to, batch.rejected, began), nil
		})
		if err != nil {
			return err
		}
		from = to
		if err := w.checkMaxErrors(); err != nil || snooze != nil {
			return cmp.Or(err, snooze)
		}
		if from < b.size() || !b.last {
			if err := w.Yield(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *rangeWorker) advanceTo(b *block, from, to int, rejected []tasks.RowError, began time.Time) txn.Advance {
	records := b.records[b.units[from].record:b.units[to].record]
	batch := txn.NewBatch(began, records[0].Row, records[len(records)-1].Row, int64(len(records)-len(rejected)), int64(len(rejected)))
	batch.Range = w.index
	return txn.Advance{Rejected: rejected, Batch: batch, Move: func(c *store.Checkpoint, _ *lifecycle.Edit) {
		span := &c.Ranges[w.index]
		if to < b.size() {
			span.At = b.recordsOf(to)[0].At
		} else {
			span.At, span.Done = b.after, b.last
		}
	}}
}
