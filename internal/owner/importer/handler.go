package importer

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// failingUnit is a unit that the handler has said is to blame, with its errors.
type failingUnit struct {
	unit     int
	rejected []tasks.RowError
}

// chunk is the outcome of handing a run of units to the handler.
type chunk struct {
	// end is past the last unit that was handled.
	end int
	// refused holds the errors of the units that were rejected with nothing to undo.
	refused map[int][]tasks.RowError
	// culprit is the unit that err is known to be about.
	culprit *failingUnit
	err     error
}

// handle calls the handler for the units up to end: once, or for each unit.
func (b *batch) handle(ctx context.Context, end int) chunk {
	switch {
	case b.worker.Def.Import.Batched && b.worker.chunks.Apart:
		return b.handleApart(ctx, end)
	case b.worker.Def.Import.Batched:
		return b.handleAtOnce(ctx, b.next, end)
	}
	result := chunk{end: b.next, refused: map[int][]tasks.RowError{}}
	for u := b.next; u < end && b.hasTimeFor(u); u++ {
		result.end = u + 1
		before := b.tx.Effects
		b.tx.ResetUsed()
		refused, err := b.call(ctx, u, u+1)
		rejected := refused[u]
		if err == nil && rejected == nil && b.tx.Used && b.worker.checkEachUnit {
			err = b.tx.Exec(ctx, checkDeferred)
		}
		switch {
		case err == nil && rejected == nil:
			continue
		case err != nil && !b.worker.isRowError(err):
			result.err = err
			return result
		case rejected == nil:
			rejected = b.explainUnit(u, err)
		}
		if b.tx.Used {
			result.culprit, result.err = &failingUnit{u, rejected}, &tasks.Rejection{}
			return result
		}
		// It was rejected before it touched the database: nothing to undo.
		b.tx.Effects, result.refused[u] = before, rejected
	}
	return result
}

// hasTimeFor reports whether a chunk goes on to a unit. Its first is always handled.
func (b *batch) hasTimeFor(unit int) bool {
	return unit == b.next || time.Now().Before(b.deadline) && b.worker.Stopping().Err() == nil
}

// handleApart gives a batch handler one unit at a time.
func (b *batch) handleApart(ctx context.Context, end int) (result chunk) {
	refused := map[int][]tasks.RowError{}
	for u := b.next; u < end && result.err == nil && b.hasTimeFor(u); u++ {
		result = b.handleAtOnce(ctx, u, u+1)
		maps.Copy(refused, result.refused)
	}
	result.refused = refused
	return result
}

func (b *batch) handleAtOnce(ctx context.Context, from, end int) chunk {
	refused, err := b.call(ctx, from, end)
	if err != nil {
		return chunk{end: end, refused: refused, err: err}
	}
	for u := from; u < end && refused != nil && len(b.worker.Def.Import.GroupBy) > 0; u++ {
		// The handler may have written the rows that it did not reject itself.
		if slices.ContainsFunc(refused[u], func(row tasks.RowError) bool { return row.Code == codeGroupRejected }) {
			return chunk{end: end, culprit: &failingUnit{u, refused[u]}, err: &tasks.Rejection{}}
		}
	}
	return chunk{end: end, refused: refused}
}

// call hands the parsed rows of units from..to to the handler, and returns the
// units that it refused through its tasks.Batch.
func (b *batch) call(ctx context.Context, from, to int) (map[int][]tasks.RowError, error) {
	block := b.block
	view := &batchView{block: block, first: block.units[from].row, end: block.units[to].row}
	if view.first == view.end {
		return nil, nil
	}
	b.tx.CurrentRow = view.Number(0)
	block.handOut(view.first, view.end, b.worker.decoder)
	err := b.tx.Call(func() error { return b.worker.Handlers.Apply(ctx, b.tx.Public, block.rows, view.first, view.end, view) })
	if view.reasons == nil || (err != nil && (!view.gaveAsReason(err) || !b.worker.isRowError(err))) {
		return nil, err
	}
	refused, faults := make(map[int][]tasks.RowError, view.rejected), make([]tasks.RowError, 0, view.rejected)
	for u := from; u < to; u++ {
		start := len(faults)
		for row := block.units[u].row; row < block.units[u+1].row; row++ {
			if given := view.reasons[row-view.first]; given.rejected {
				faults = append(faults, b.worker.explain(&block.records[block.recordOf[row]], given.reason))
			}
		}
		if len(faults) > start {
			refused[u] = rejectUnit(block.recordsOf(u), slices.Clip(faults[start:]))
		}
	}
	return refused, err
}

// batchView is the library's side of a tasks.Batch.
type batchView struct {
	block      *block
	first, end int
	// reasons has one for each row, once any is rejected.
	reasons  []givenReason
	rejected int
}

type givenReason struct {
	rejected bool
	reason   error
}

func (v *batchView) Number(i int) int64 {
	return v.block.records[v.block.recordOf[v.first:v.end:v.end][i]].Row
}

func (v *batchView) Reject(i int, reason error) {
	if v.reasons == nil {
		v.reasons = make([]givenReason, v.end-v.first)
	}
	if !v.reasons[i].rejected {
		v.reasons[i], v.rejected = givenReason{true, reason}, v.rejected+1
	}
}

// gaveAsReason reports whether the handler rejected a row for the error that it
// then returned, and so has said which row that error is about.
func (v *batchView) gaveAsReason(err error) bool {
	return slices.ContainsFunc(v.reasons, func(given givenReason) bool { return errors.Is(err, given.reason) })
}
