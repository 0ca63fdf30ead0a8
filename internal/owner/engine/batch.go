package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	openChunk = `SET CONSTRAINTS ALL DEFERRED; SAVEPOINT tasks_chunk`
	// Deferred constraints are checked chunk by chunk, while the savepoint can
	// still undo the row that breaks one.
	keepChunk     = `SET CONSTRAINTS ALL IMMEDIATE; RELEASE tasks_chunk; ` + openChunk
	checkDeferred = `SET CONSTRAINTS ALL IMMEDIATE; SET CONSTRAINTS ALL DEFERRED`
	undoChunk     = `ROLLBACK TO tasks_chunk`
)

// batch applies units of a block in one transaction, a chunk at a time. A chunk
// that fails is undone and narrowed until the unit at fault stands alone.
type batch struct {
	lane      *lane
	tx        *transaction
	block     *block
	deadline  time.Time
	allowance int64

	// next is the first unit that is neither applied nor rejected.
	next     int
	rejected []tasks.RowError
	kept     int

	// suspectEnd bounds the units among which one is known to fail.
	suspectEnd int
	// quotedEnd is past the suspect that the error seemed to quote, or 0.
	quotedEnd int
	// verdict is a unit known to fail once those before it are applied.
	verdict *verdict
	// stopAt is the unit after the one that passes max_errors, or 0.
	stopAt int
	// snooze is what the handler asked for, once the units before it are committed.
	snooze error
}

type verdict struct {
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
	culprit *verdict
	err     error
}

func (b *batch) apply(ctx context.Context) error {
	if err := b.tx.exec(ctx, openChunk); err != nil {
		return err
	}
	for first := b.next; b.next < b.block.size() && b.snooze == nil && (b.next == first || b.hasRoom()); {
		if v := b.verdict; v != nil && v.unit == b.next {
			b.rejected = append(b.rejected, v.rejected...)
			b.lane.window.faulted(b.quotedEnd == b.next+1)
			b.next, b.verdict, b.suspectEnd, b.quotedEnd = b.next+1, nil, 0, 0
		} else if err := b.try(ctx, b.chunkEnd()); err != nil {
			return err
		}
	}
	b.tx.row = 0
	return nil
}

func (b *batch) hasRoom() bool {
	searching := b.verdict != nil || b.suspectEnd > b.next
	switch {
	case int64(len(b.rejected)) > b.allowance || b.lane.soon.Err() != nil || time.Now().After(b.deadline):
		return false
	case searching:
		// Stopping now would waste the search, and it ends within a few chunks.
		return true
	}
	// A batch handler cannot be stopped halfway, so it starts only with time to spare.
	spare := time.Until(b.deadline) > b.lane.engine.Config.BatchTime/2
	return b.kept < maxKeptSavepoints && (spare || !b.lane.def.Import.Batched)
}

func (b *batch) chunkEnd() int {
	end := min(b.next+b.lane.window.size, b.block.size())
	switch {
	case b.verdict != nil:
		end = b.verdict.unit
	case b.quotedEnd > b.next:
		// First the units before the quoted one, then that one alone.
		end = max(b.quotedEnd-1, b.next+1)
	case b.suspectEnd > b.next:
		end = b.next + max((b.suspectEnd-b.next)/2, 1)
	}
	if b.stopAt > b.next {
		end = min(end, b.stopAt)
	}
	return end
}

// try applies the units up to end, or learns something about why it cannot.
func (b *batch) try(ctx context.Context, end int) error {
	began, before := time.Now(), b.tx.effects
	result := b.handle(ctx, end)
	rejected, stopAt := b.gather(result)
	overshot := result.err == nil && stopAt < result.end
	if result.err == nil && !overshot {
		result.err = b.tx.exec(ctx, keepChunk)
	}
	if result.err == nil && !overshot {
		b.lane.window.passed(result.end-b.next, time.Since(began))
		b.next, b.rejected, b.kept = result.end, append(b.rejected, rejected...), b.kept+1
		return nil
	}

	if _, snoozed := errors.AsType[seam.SnoozeError](result.err); snoozed && b.kept > 0 {
		b.tx.effects, b.snooze = before, result.err
		return b.tx.exec(ctx, undoChunk)
	}
	alone := result.end-b.next == 1
	// ON CONFLICT DO UPDATE refuses two rows with one key, each of which is fine alone.
	clash := !alone && hasState(result.err, "21000")
	if !overshot && !clash && !isRowFault(result.err) {
		return result.err
	}
	if err := b.tx.exec(ctx, undoChunk); err != nil {
		return err
	}
	b.tx.effects, b.verdict = before, result.culprit
	switch {
	case overshot:
		b.stopAt = stopAt
	case b.verdict != nil:
	case alone:
		b.verdict = &verdict{b.next, result.refused[b.next]}
		if b.verdict.rejected == nil {
			b.verdict.rejected = b.explainUnit(b.next, result.err)
		}
	case b.suspectEnd > b.next:
		// One guess for each search, so that wrong ones cannot outweigh the halving.
		b.suspectEnd, b.quotedEnd = result.end, 0
	default:
		b.suspectEnd, b.quotedEnd = result.end, b.block.quotedEnd(b.next, result.end, result.err)
	}
	return nil
}

// gather lists a chunk's rejected rows in order, and the unit after the one that
// passes max_errors, or the chunk's end.
func (b *batch) gather(result chunk) (rejected []tasks.RowError, stopAt int) {
	for u := b.next; u < result.end; u++ {
		rejected = append(rejected, b.block.units[u].unreadable...)
		if result.refused != nil {
			rejected = append(rejected, result.refused[u]...)
		}
		if int64(len(b.rejected)+len(rejected)) > b.allowance {
			return rejected, u + 1
		}
	}
	return rejected, result.end
}

func (b *batch) handle(ctx context.Context, end int) chunk {
	if b.lane.def.Import.Batched {
		return b.handleAtOnce(ctx, end)
	}
	result := chunk{end: b.next, refused: map[int][]tasks.RowError{}}
	for u := b.next; u < end && (u == b.next || (time.Now().Before(b.deadline) && b.lane.soon.Err() == nil)); u++ {
		result.end = u + 1
		before := b.tx.effects
		// A handler may keep its *sql.Tx from one row to the next.
		b.tx.used = b.tx.sql != nil
		refused, err := b.call(ctx, u, u+1)
		rejected := refused[u]
		if err == nil && rejected == nil && b.tx.used && b.lane.checkEachUnit {
			err = b.tx.exec(ctx, checkDeferred)
		}
		switch {
		case err == nil && rejected == nil:
			continue
		case err != nil && !isRowFault(err):
			result.err = err
			return result
		case rejected == nil:
			rejected = b.explainUnit(u, err)
		}
		if b.tx.used {
			result.culprit, result.err = &verdict{u, rejected}, &tasks.Rejection{}
			return result
		}
		// It was rejected before it touched the database: nothing to undo.
		b.tx.effects, result.refused[u] = before, rejected
	}
	return result
}

func (b *batch) handleAtOnce(ctx context.Context, end int) chunk {
	refused, err := b.call(ctx, b.next, end)
	if err != nil {
		return chunk{end: end, refused: refused, err: err}
	}
	for _, u := range slices.Sorted(maps.Keys(refused)) {
		// The handler may have written the rows that it did not reject itself.
		if slices.ContainsFunc(refused[u], func(row tasks.RowError) bool { return row.Code == codeGroupRejected }) {
			return chunk{end: end, culprit: &verdict{u, refused[u]}, err: &tasks.Rejection{}}
		}
	}
	return chunk{end: end, refused: refused}
}

// call hands the sound rows of units from..to to the handler, and returns the
// units that it refused through its tasks.Batch.
func (b *batch) call(ctx context.Context, from, to int) (map[int][]tasks.RowError, error) {
	block := b.block
	view := &batchView{block: block, first: block.units[from].row, end: block.units[to].row}
	if view.first == view.end {
		return nil, nil //nolint:nilnil // None refused.
	}
	b.tx.row = view.Number(0)
	block.handOut(view.first, view.end, b.lane.decoder)
	err := b.tx.call(func() error { return b.lane.handlers.Apply(ctx, b.tx.public, block.rows, view.first, view.end, view) })
	if view.reasons == nil || (err != nil && !view.gaveAsReason(err)) {
		return nil, err
	}
	refused, u := map[int][]tasks.RowError{}, from
	for _, record := range slices.Sorted(maps.Keys(view.reasons)) {
		for block.units[u+1].record <= record {
			u++
		}
		refused[u] = append(refused[u], b.lane.explain(&block.records[record], view.reasons[record]))
	}
	for u, faults := range refused {
		refused[u] = rejectWhole(block.recordsOf(u), faults)
	}
	return refused, err
}

// explainUnit words an error that names no row. Of a group, it blames the first
// row only for a column that all of its rows share, and otherwise none.
func (b *batch) explainUnit(unit int, err error) []tasks.RowError {
	records := b.block.recordsOf(unit)
	first := b.lane.explain(&records[0], err)
	if len(records) == 1 || slices.Contains(b.lane.def.entry.GroupBy, first.Column) {
		return rejectWhole(records, []tasks.RowError{first})
	}
	// The message may quote a sensitive value of any of the rows.
	message := first.Message
	for i := range records[1:] {
		message = b.lane.decoder.Explain(&records[i+1], "", "", message).Message
	}
	message = wholeGroupRejected.With(message)
	rejected := make([]tasks.RowError, len(records))
	for i := range records {
		rejected[i] = tasks.RowError{Row: records[i].Row, Column: first.Column, Code: first.Code, Message: message}
	}
	return rejected
}

// batchView is the engine's side of a tasks.Batch.
type batchView struct {
	block      *block
	first, end int
	// reasons is keyed by record.
	reasons map[int]error
}

func (v *batchView) record(i int) int { return v.block.recordOf[v.first:v.end:v.end][i] }

func (v *batchView) Number(i int) int64 { return v.block.records[v.record(i)].Row }

func (v *batchView) Reject(i int, reason error) {
	if v.reasons == nil {
		v.reasons = map[int]error{}
	}
	if _, already := v.reasons[v.record(i)]; !already {
		v.reasons[v.record(i)] = reason
	}
}

// gaveAsReason reports whether the handler rejected a row for the error that it
// then returned, and so has said which row that error is about.
func (v *batchView) gaveAsReason(err error) bool {
	for _, reason := range v.reasons {
		if errors.Is(err, reason) {
			return isRowFault(err)
		}
	}
	return false
}
