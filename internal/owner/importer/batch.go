package importer

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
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

// A transaction keeps fewer savepoints than the 64 past which Postgres slows
// every other query.
const maxKeptSavepoints = 48

// batch applies units of a block in one transaction, a chunk at a time, each under
// a savepoint. A chunk that fails is undone, and search chooses a smaller one.
type batch struct {
	search
	worker   *rangeWorker
	tx       *txn.Tx
	block    *block
	deadline time.Time
	// allowance is how many more rows max_errors lets be rejected.
	allowance int64

	rejected []tasks.RowError
	// failingErrors are the errors of the unit that search knows to fail.
	failingErrors []tasks.RowError
	savepoints    int
	// stopAt is the unit after the one that passes max_errors, or 0.
	stopAt int
	// snooze is what the handler asked for, once the units before it are committed.
	snooze error
}

func (b *batch) apply(ctx context.Context) error {
	if err := b.tx.Exec(ctx, openChunk); err != nil {
		return err
	}
	for first := b.next; b.next < b.block.size() && b.snooze == nil && (b.next == first || b.hasRoom()); {
		if b.nextFails() {
			b.rejected = append(b.rejected, b.failingErrors...)
			b.worker.chunks.Failed(b.skip())
			continue
		}
		end := b.chunkEnd(min(b.next+b.worker.chunks.Size, b.block.size()))
		if b.stopAt > b.next {
			end = min(end, b.stopAt)
		}
		if err := b.try(ctx, end); err != nil {
			return err
		}
	}
	b.tx.CurrentRow = 0
	return nil
}

func (b *batch) hasRoom() bool {
	switch {
	case int64(len(b.rejected)) > b.allowance || b.worker.Stopping().Err() != nil || time.Now().After(b.deadline):
		return false
	case b.searching():
		// Stopping now would waste the search, and it ends within a few chunks.
		return true
	}
	// A batch handler cannot be stopped halfway, so it starts only with time to spare.
	spare := time.Until(b.deadline) > b.worker.Config.BatchTime/2
	return b.savepoints < maxKeptSavepoints && (spare || !b.worker.Def.Import.Batched)
}

// try applies the units up to end, or undoes them and tells search why.
func (b *batch) try(ctx context.Context, end int) error {
	began, before := time.Now(), b.tx.Effects
	result := b.handle(ctx, end)
	rejected, stopAt := b.gather(result)
	pastMaxErrors := result.err == nil && stopAt < result.end
	if result.err == nil && !pastMaxErrors {
		if result.err = b.tx.Exec(ctx, keepChunk); result.err == nil {
			b.worker.chunks.Passed(result.end-b.next, time.Since(began))
			b.rejected, b.savepoints = append(b.rejected, rejected...), b.savepoints+1
			b.passed(result.end)
			return nil
		}
	}

	_, snoozed := errors.AsType[seam.SnoozeError](result.err)
	// ON CONFLICT DO UPDATE refuses two rows with one key, each of which is fine alone.
	keyTwice := result.end > b.next+1 && !b.worker.chunks.Apart && postgres.HasState(result.err, "21000")
	if keyTwice {
		b.worker.chunks.Collided(result.end - b.next)
	}
	switch {
	case pastMaxErrors:
		b.stopAt = stopAt
	case snoozed && b.savepoints > 0:
		b.snooze = result.err
	case keyTwice && b.worker.chunks.Apart:
		b.search = newSearch(b.next)
	case !keyTwice && !b.worker.isRowError(result.err):
		return result.err
	case result.culprit != nil:
		b.failedAt(result.culprit.unit)
		b.failingErrors = result.culprit.rejected
	default:
		b.failed(result.end, func() int { return b.block.quotedUnit(b.next, result.end, result.err) })
		if b.failingErrors = result.refused[b.next]; b.nextFails() && b.failingErrors == nil {
			b.failingErrors = b.explainUnit(b.next, result.err)
		}
	}
	b.tx.Effects = before
	return b.tx.Exec(ctx, undoChunk)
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
