package lifecycle

import (
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const maxNamedCounts = 100

// Count is one addition to a named count.
type Count struct {
	Name string
	N    int64
}

// CountRows adds a batch, which may be nil, and its rejected rows. The late rows
// were counted as succeeded before an After step rejected them.
func (ed *Edit) CountRows(batch *wire.Batch, rejected, late []tasks.RowError) {
	ed.Progress.Succeeded -= int64(len(late))
	ed.Progress.Rejected += int64(len(late))
	if batch != nil {
		ed.Progress.Succeeded += batch.Succeeded
		ed.Progress.Rejected += batch.Rejected
		ed.Event.Batches = []wire.Batch{*batch}
	}
	for _, rows := range [...][]tasks.RowError{rejected, late} {
		listed := rows[:min(len(rows), wire.MaxListedErrors-ed.ListedErrors)]
		ed.Event.Errors = append(ed.Event.Errors, listed...)
		ed.ListedErrors += len(listed)
	}
}

// AddCounts adds to the task's named counts.
func (ed *Edit) AddCounts(counts []Count) error {
	if len(counts) > 0 && ed.Counts == nil {
		ed.Counts = map[string]int64{}
	}
	for _, count := range counts {
		ed.Counts[count.Name] += count.N
	}
	if len(ed.Counts) > maxNamedCounts {
		return errs.Misuse("too_many_counts", errors.New("a task can have 100 named counts"))
	}
	return nil
}
