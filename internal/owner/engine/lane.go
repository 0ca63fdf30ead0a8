package engine

import (
	"cmp"
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A transaction keeps fewer savepoints than the 64 past which Postgres slows
// every other query.
const maxKeptSavepoints = 48

// lane works one range of a file on one connection.
type lane struct {
	*attempt
	index   int
	decoder *sheet.Decoder
	window  window
	// checkEachUnit checks deferred constraints after each row or group, so that
	// the outcome does not depend on which others share its chunk.
	checkEachUnit bool
}

func (a *attempt) runLane(ctx context.Context, at checkpoint, index int, only rowSet) error {
	l := &lane{attempt: a, index: index, window: newWindow(a.engine.Config)}
	var err error
	if l.decoder, err = a.def.binding.Decoder(at.Plan); err != nil {
		return definitionChanged(err)
	}
	if !a.def.Import.Batched {
		if l.checkEachUnit, err = store.HasDeferrable(ctx, a.engine.Control); err != nil {
			return outage(err)
		}
		if a.lastRun().Snoozed {
			// A snooze undoes its chunk, which under a quota might never get through.
			l.window.size, l.window.most = 1, 1
		}
	}
	reading, stop := context.WithCancel(ctx)
	blocks := make(chan *block)
	var readErr error
	go func() {
		defer close(blocks)
		readErr = recovering(func() error { return l.readAhead(reading, at, only, blocks) })
	}()
	defer func() {
		stop()
		for range blocks { //nolint:revive // Waits for the reader to end.
		}
	}()
	for b := range blocks {
		if err := l.applyBlock(ctx, b); err != nil {
			return err
		}
	}
	return readErr
}

func (l *lane) readAhead(ctx context.Context, at checkpoint, only rowSet, blocks chan<- *block) error {
	span := at.Ranges[l.index]
	file, err := l.engine.files.Get(ctx, at.DataKey, span.At.Offset, -1)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	reader := &blockReader{reader: at.Plan.Reader(file, span.At), rowType: l.def.Import.RowType, only: only, end: span.End}
	if reader.decoder, err = l.def.binding.Decoder(at.Plan); err != nil {
		return definitionChanged(err)
	}
	if err := reader.advance(); err != nil {
		return err
	}
	// Ranges share one import's memory.
	share := len(at.Ranges)
	full := max(l.engine.Config.BatchRows/share, 1)
	for rows := min(firstBlockRows, full); ; rows = min(rows*4, full) {
		b, err := reader.read(rows, maxBlockBytes/int64(share))
		if err != nil || b.size() == 0 {
			return err
		}
		select {
		case blocks <- b:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// applyBlock commits a block in as many transactions as it takes.
func (l *lane) applyBlock(ctx context.Context, b *block) error {
	for from := 0; from < b.size(); {
		allowance, err := l.errorAllowance()
		if err != nil {
			return err
		}
		var to int
		var snooze error
		err = l.transact(ctx, func(ctx context.Context, tx *transaction) (step advance, err error) {
			began := time.Now()
			batch := &batch{lane: l, tx: tx, block: b, next: from, allowance: allowance, deadline: began.Add(l.engine.Config.BatchTime)}
			if err := batch.apply(ctx); err != nil {
				return step, err
			}
			to, snooze = batch.next, batch.snooze
			return l.advanceTo(b, from, to, batch.rejected, began), nil
		})
		if err != nil {
			return err
		}
		from = to
		if _, err := l.errorAllowance(); err != nil || snooze != nil {
			return cmp.Or(err, snooze)
		}
		if from < b.size() || !b.last {
			if err := l.mayGoOn(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lane) advanceTo(b *block, from, to int, rejected []tasks.RowError, began time.Time) advance {
	records := b.records[b.units[from].record:b.units[to].record]
	batch := newBatch(began, records[0].Row, records[len(records)-1].Row, int64(len(records)-len(rejected)), int64(len(rejected)))
	batch.Range = l.index
	return advance{rejected: rejected, batch: batch, move: func(c *checkpoint, _ *edit) {
		span := &c.Ranges[l.index]
		if to < b.size() {
			span.At = b.recordsOf(to)[0].At
		} else {
			span.At, span.Done = b.after, b.last
		}
	}}
}
