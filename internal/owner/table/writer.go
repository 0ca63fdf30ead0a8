package table

import (
	"context"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// writer brings batches of rows into the table, with the result that writing them
// one at a time would have. Where it cannot, it returns an error, and its caller
// undoes the batch and tries fewer rows.
//
// The general way is to compare the rows with the table, COPY the new ones and
// UPDATE the changed ones. Most files are all new or all changed, so after such a
// batch it tries that statement first, and saves the comparison.
type writer struct {
	*session
	mode   tasks.Mode
	dryRun bool

	expected outcome
	// wasEmpty says that the scope had no rows before the first that this attempt inserted.
	wasEmpty, hasInserted bool
	// careful has the comparison test the table's constraints too, since rows have been breaking them.
	careful bool
	// oneByOne is set once Postgres has updated rows out of order where that matters.
	oneByOne bool
}

// outcome is what becomes of a row.
type outcome int

const (
	unchanged outcome = iota
	inserted
	updated
)

// tally counts rows by their outcome.
type tally [updated + 1]int

func (t tally) addTo(tx *tasks.Tx) {
	for what, name := range [...]string{unchanged: countUnchanged, inserted: countInserted, updated: countUpdated} {
		if t[what] > 0 {
			tx.Count(name, int64(t[what]))
		}
	}
}

// write sets the fault of each row that it rejects with nothing to undo.
func (w *writer) write(ctx context.Context, rows []*row) (counts tally, err error) {
	// A deferred constraint would let the outcome depend on which rows share a batch.
	if err := exec(ctx, w.conn, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
		return counts, err
	}
	alone := len(rows) == 1
	if alone {
		w.expected = unchanged
	}
	err = w.keepRecorded(func() (err error) {
		if err = w.resolve(ctx, rows); err == nil {
			counts, err = w.place(ctx, filtered(rows, isSound), alone)
		}
		return firstError(err, undoCreatedNames(rows))
	})
	if err == nil || !isRowFault(err) {
		return counts, err
	}
	w.expected, w.wasEmpty, w.careful = unchanged, false, w.careful || hasCode(err, "23")
	if alone {
		return counts, w.worded(err)
	}
	if !hasCode(err, "22", "23") {
		err = errFewerRows
	}
	return counts, err
}

// resolve makes the rows' cells ready for the table.
func (w *writer) resolve(ctx context.Context, rows []*row) error {
	// What the database computes is not read, unless it finds the row or is its version.
	columns := filtered(w.table.Columns, func(c *model.Column) bool { return !c.ReadOnly || c.InKey || c == w.table.Version })
	if err := w.convert(ctx, rows, columns); err != nil {
		return err
	}
	if err := w.lookUp(ctx, rows, columns); err != nil {
		return err
	}
	creating := filtered(rows, func(r *row) bool { return r.fault == nil && r.newNames != nil })
	if len(creating) > 0 && w.mode != tasks.ModeUpsert && w.mode != tasks.ModeSync {
		// The rows that the mode rejects are often many, and need no names.
		if err := w.rejectByMode(ctx, creating); err != nil {
			return err
		}
	}
	for _, r := range rows {
		if r.fault != nil {
			r.newNames = nil
		}
	}
	return w.createNames(ctx, filtered(creating, isSound))
}

// undoCreatedNames returns an error if a name was created for a row that was then rejected.
func undoCreatedNames(rows []*row) error {
	for _, r := range rows {
		if r.fault != nil && r.newNames != nil {
			return r.fault
		}
	}
	return nil
}

// place inserts and updates. Rows that an UPDATE passes over are compared again,
// since another transaction may have changed or deleted them meanwhile.
func (w *writer) place(ctx context.Context, pending []*row, alone bool) (counts tally, err error) {
	total := len(pending)
	switch {
	case total == 0:
		return counts, nil
	case w.expected == inserted && w.mayInsertUnseen(pending):
		counts[inserted] = total
		return counts, w.insert(ctx, pending)
	case w.expected == updated && w.mayUpdateUnseen(pending):
		if pending, err = w.update(ctx, pending); err != nil {
			return counts, err
		}
		counts[updated] = total - len(pending)
	}
	for raced := false; len(pending) > 0; {
		sorted, err := w.compare(ctx, pending, w.careful || alone)
		if err != nil {
			return counts, err
		}
		if len(sorted[inserted]) > 0 && counts[updated] > 0 && w.orderMatters(pending) {
			// A later row's update may have freed a value for an earlier row's insert.
			return counts, errFewerRows
		}
		if alone && !raced && len(sorted[inserted]) > 0 {
			// Someone may be inserting its key right now.
			fault, err := undoneOnFault(ctx, w.conn, func() error { return w.insert(ctx, pending) })
			if raced = hasCode(fault, uniqueViolation); raced {
				continue
			}
			return tally{inserted: 1}, firstError(err, fault)
		}
		if counts[inserted]+len(sorted[inserted]) == total {
			if err := w.noteIfEmpty(ctx, total); err != nil {
				return counts, err
			}
		}
		if err := w.insert(ctx, sorted[inserted]); err != nil {
			return counts, err
		}
		if pending, err = w.update(ctx, sorted[updated]); err != nil {
			return counts, err
		}
		counts[unchanged] += len(sorted[unchanged])
		counts[inserted] += len(sorted[inserted])
		counts[updated] += len(sorted[updated]) - len(pending)
	}
	switch {
	case counts[inserted] == total:
		w.expected = inserted
	case 2*counts[updated] > total:
		w.expected = updated
	default:
		w.expected = unchanged
	}
	return counts, nil
}

func firstError(err, otherwise error) error {
	if err != nil {
		return err
	}
	return otherwise
}

// noteIfEmpty looks, before the first insert of a sizeable import, whether the scope has rows at all.
func (w *writer) noteIfEmpty(ctx context.Context, rows int) error {
	const sizeable = 100
	if w.hasInserted || rows < sizeable || w.table.Index == nil {
		return nil
	}
	var st statement
	order := mapped(w.table.Index.Parts, func(part catalog.IndexPart) string { return part.SQL })
	found, err := st.run(ctx, w.conn, "SELECT"+w.liveRows(&st)+" ORDER BY "+commas(order)+" LIMIT 1", nil)
	w.wasEmpty = found == 0
	return err
}

// mayInsertUnseen reports whether an existing key would fail the COPY, and at no
// cost. A failed COPY uses up sequence values, which an unchanged row must not.
func (w *writer) mayInsertUnseen(rows []*row) bool {
	stored := w.table.Stored
	usesSequence := slices.ContainsFunc(stored.Columns, func(c catalog.Column) bool {
		return c.Identity != "" || strings.Contains(c.Default, "nextval(")
	})
	failsCleanly := w.table.Live() == "true" && !stored.InsertTriggers && !stored.Rules && (w.mode == tasks.ModeInsert || !usesSequence) &&
		!slices.ContainsFunc(w.table.Key, func(c *model.Column) bool { return c.ReadOnly })
	refuse := w.insertRefusal()
	return (w.wasEmpty || failsCleanly) && w.mayGoUnseen(rows) && !slices.ContainsFunc(rows, func(r *row) bool { return refuse(r) != nil })
}

func (w *writer) mayUpdateUnseen(rows []*row) bool {
	return w.mayGoUnseen(rows) && len(w.table.Parents()) == 0
}

func (w *writer) mayGoUnseen(rows []*row) bool {
	return !w.careful && len(w.guards(w.present(rows))) == 0 && !slices.ContainsFunc(rows, func(r *row) bool { return r.unlessUnchanged != nil })
}

// present lists the writable columns that any of the rows has.
func (w *writer) present(rows []*row) []*model.Column {
	return filtered(w.table.Columns, func(c *model.Column) bool {
		return !c.ReadOnly && slices.ContainsFunc(rows, func(r *row) bool { return r.cells[c.Place] != absent })
	})
}

// orderMatters reports whether updating a row could free a unique value for another.
func (w *writer) orderMatters(rows []*row) bool { return len(w.contested(rows)) > 0 }

// contested lists the unique indexes and exclusion constraints that an update of the rows may touch.
func (w *writer) contested(rows []*row) []catalog.Index {
	if w.mode == tasks.ModeInsert {
		return nil
	}
	updatable := filtered(w.present(rows), (*model.Column).Updatable)
	return append(filtered(w.table.Stored.Unique, func(index catalog.Index) bool {
		return slices.ContainsFunc(updatable, func(c *model.Column) bool {
			return slices.Contains(index.Reads, c.Stored.Name) || strings.Contains(index.Predicate, c.Stored.Name)
		}) || slices.ContainsFunc(index.Reads, func(name string) bool { return w.table.Stored.Column(name).Generated })
	}), w.table.Stored.Exclusions...)
}
