package table

import (
	"context"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// update writes the rows that differ from the table's, and returns the others.
func (w *writer) update(ctx context.Context, rows []*row) (passedOver []*row, err error) {
	if len(rows) == 0 {
		return nil, nil
	}
	contested := w.contested(rows)
	size := len(rows)
	// A deferrable index is checked only at the end of a statement, by when two rows may have swapped values.
	if len(contested) > 0 && (w.oneByOne || slices.ContainsFunc(contested, isDeferrable)) {
		size = 1
	}
	var written []*row
	for part := range slices.Chunk(rows, size) {
		order, err := w.updateAtOnce(ctx, part)
		if err != nil {
			return nil, err
		}
		if len(contested) > 0 && !slices.IsSorted(order) {
			// The planner went by the table's order, as it does for a small one.
			w.oneByOne = true
			return nil, errFewerRows
		}
		done := make([]bool, len(part))
		for _, i := range order {
			done[i] = true
		}
		for i, r := range part {
			if done[i] {
				written = append(written, r)
			} else {
				r.updates, passedOver = r.updates+1, append(passedOver, r)
			}
		}
	}
	if err := w.refuseCycles(ctx, filtered(written, func(r *row) bool { return r.moved })); err != nil {
		return nil, err
	}
	return passedOver, w.advanceSequences(ctx, written, filtered(w.table.Columns, (*model.Column).Updatable))
}

// updateAtOnce returns the indexes of the rows that it wrote, in the order of writing.
func (w *writer) updateAtOnce(ctx context.Context, rows []*row) (order []int, err error) {
	f := w.fileSource(rows)
	if len(f.updatable) == 0 {
		return nil, nil
	}
	set := mapped(f.updatable, func(c *model.Column) string { return quote(c.Stored.Name) + " = " + f.afterUpdate(c) })
	where := and(f.matches(w.table.Index), f.changes(f.updatable), "NOT "+f.isStale())
	recorder := w.newRecorder(f.statement, w.updatedColumns(mapped(f.updatable, func(c *model.Column) *catalog.Column { return c.Stored })))
	old, returning := recorder.old(where)
	sql := "UPDATE " + w.table.Stored.SQL() + " t SET " + commas(append(set, w.set(f.statement, w.table.OnUpdate)...)) + " FROM " + f.from() + old +
		" WHERE " + where + " RETURNING " + ordinal + returning
	order = make([]int, 0, len(rows))
	_, err = f.run(ctx, w.conn, sql, func(values [][]byte) {
		i := number(values[0])
		order = append(order, i)
		recorder.addUpdate(rows[i].number, tasks.ActionUpdate, values[1:])
	})
	return order, err
}

// refuseCycles returns a rejection if one of the rows, just moved, has become its own ancestor.
func (w *writer) refuseCycles(ctx context.Context, moved []*row) error {
	if len(moved) == 0 {
		return nil
	}
	for _, c := range w.table.Parents() {
		f, table, id := w.keySource(moved), w.table.Stored.SQL(), c.Parent.Target
		parent := "(SELECT " + field("p", c.Stored) + " FROM " + table + " p WHERE " + and(field("p", id)+" = up.ancestor", w.inScope(f.statement, "p", c.Parent.Scope)) + ")"
		found, err := f.run(ctx, w.conn, `WITH RECURSIVE up(origin, ancestor) AS (
			SELECT t.id, t.parent FROM `+f.joined(w.table.Index, field("t", id)+" AS id", field("t", c.Stored)+" AS parent")+`
			UNION SELECT origin, `+parent+` FROM up WHERE ancestor IS NOT NULL)
			SELECT FROM up WHERE origin = ancestor LIMIT 1`, nil)
		if err != nil {
			return err
		}
		if found > 0 {
			return rejection(c, codeCycle, cycle)
		}
	}
	return nil
}
