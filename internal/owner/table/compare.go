package table

import (
	"context"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// fileSource is a source with the cells of a file's rows.
type fileSource struct {
	*source
	// present lists the writable columns that the rows have, and updatable those of them outside the key.
	present, updatable []*model.Column
	// cells has the field of each column that an update writes or checks. NULL keeps a value, and '' clears it.
	cells map[*model.Column]string
}

func (w *writer) fileSource(rows []*row) *fileSource {
	f := &fileSource{source: w.keySource(rows), present: w.present(rows), cells: map[*model.Column]string{}}
	f.updatable = filtered(f.present, (*model.Column).Updatable)
	for _, c := range w.table.Columns {
		if slices.Contains(f.updatable, c) || c == w.table.Version {
			f.cells[c] = f.addTexts(func(i int) string { return rows[i].cells[c.Place] })
		}
	}
	return f
}

// written is the value that a cell puts in its column.
func (f *fileSource) written(c *model.Column) string {
	if c.ClearsToEmpty() {
		return f.cells[c] + "::" + c.Stored.Type.Plain
	}
	return "nullif(" + f.cells[c] + ", '')::" + c.Stored.Type.Plain
}

// keeps is the condition for a cell to leave t's column as it is. An empty cell
// equals whatever an export writes as one.
func (f *fileSource) keeps(c *model.Column) string {
	cell, stored := f.cells[c], field("t", c.Stored)
	same := "coalesce(" + stored + `::text, '') COLLATE "C" = ` + cell
	if t := &c.Stored.Type; model.HasExactEquality(t) {
		same = stored + "::" + t.Plain + " IS NOT DISTINCT FROM " + f.written(c)
	} else if c.StoredValues != nil && !t.IsText() {
		same = stored + "::text IS NOT DISTINCT FROM " + f.written(c) + "::text"
	}
	if c.Reference != nil {
		return or(cell+" IS NULL", same, and(cell+" = ''", "coalesce("+f.shown(f.statement, c)+", '') = ''"))
	}
	return or(cell+" IS NULL", same)
}

func (f *fileSource) changes(columns []*model.Column) string {
	return "NOT " + and(mapped(columns, f.keeps)...)
}

// afterUpdate is the value of t's column once it is updated.
func (f *fileSource) afterUpdate(c *model.Column) string {
	return "CASE WHEN " + f.keeps(c) + " THEN " + field("t", c.Stored) + "::" + c.Stored.Type.Plain + " ELSE " + f.written(c) + " END"
}

// isStale is the condition for the row's version not to be t's.
func (f *fileSource) isStale() string {
	c := f.table.Version
	if c == nil {
		return "false"
	}
	return and(f.cells[c]+" <> '' IS TRUE", field("t", c.Stored)+" IS DISTINCT FROM "+f.written(c))
}

// compare sorts rows by what writing them would do, and rejects those that must not be written.
func (w *writer) compare(ctx context.Context, rows []*row, careful bool) (sorted [updated + 1][]*row, err error) {
	f := w.fileSource(rows)
	rules := w.rules(f, rows, careful)
	parents := filtered(f.updatable, func(c *model.Column) bool { return c.Parent != nil })
	selected := []string{f.changes(f.updatable) + ` AS "#changed"`, f.changes(parents) + ` AS "#moved"`}
	if w.mode == tasks.ModeInsert {
		selected = []string{`false AS "#changed"`, `false AS "#moved"`}
	}
	selected = append(selected, mapped(rules.reads, func(column *catalog.Column) string { return field("t", column) })...)
	sql := "SELECT " + ordinal + `, t."#changed", t."#moved", ` + rules.firstBroken(f) + " FROM " + f.joined(w.table.Index, selected...)

	outcomes, broken := make([]outcome, len(rows)), make([]int, len(rows))
	_, err = f.run(ctx, w.conn, sql, func(values [][]byte) {
		i := number(values[0])
		if values[1] == nil {
			outcomes[i] = inserted
		} else if isTrue(values[1]) {
			outcomes[i] = updated
		}
		rows[i].moved, broken[i] = isTrue(values[2]), number(values[3])
	})
	if err != nil {
		return sorted, err
	}
	refuseInsert, exists := w.insertRefusal(), w.keyRejection(codeDuplicate, duplicate)
	for i, r := range rows {
		switch {
		case outcomes[i] == inserted:
			r.reject(refuseInsert(r))
		case w.mode == tasks.ModeInsert:
			r.reject(exists)
		}
		if outcomes[i] != unchanged {
			r.reject(r.unlessUnchanged)
		}
		if broken[i] > 0 {
			r.reject(rules.list[broken[i]-1].rejection)
		}
		if outcomes[i] == updated && r.fault == nil {
			if err := w.checkPassedOver(r); err != nil {
				return sorted, err
			}
		}
		if r.fault == nil {
			sorted[outcomes[i]] = append(sorted[outcomes[i]], r)
		}
	}
	if len(rows) > 1 {
		w.careful = careful && slices.Max(broken) > 0
	}
	return sorted, nil
}

// checkPassedOver rejects a row that still differs from the table's after an UPDATE:
// a trigger or a policy has kept it from being written.
func (w *writer) checkPassedOver(r *row) error {
	// One more try tells that from a row that another transaction changed back.
	const tries = 2
	switch {
	case r.updates > 0 && (w.table.Stored.UpdateTriggers || w.table.Stored.Rules):
		// What the trigger wrote elsewhere has to be undone.
		return errSkipped
	case r.updates >= tries:
		r.fault = errSkipped
	}
	return nil
}

func (w *writer) keyRejection(code string, message tasks.Text) error {
	if len(w.table.Key) != 1 {
		return rejection(nil, code, message)
	}
	return rejection(w.table.Key[0], code, message)
}

// insertRefusal returns the function that tells why a row whose key is new cannot be inserted, or nil.
func (w *writer) insertRefusal() func(*row) error {
	if w.mode == tasks.ModeUpdate {
		unknown := w.keyRejection(codeNotFound, notFound)
		return func(*row) error { return unknown }
	}
	type demand struct {
		place     int
		filled    bool
		rejection error
	}
	var demands []demand
	for _, c := range w.table.Key {
		if c.Stored.Identity != "" {
			// Under an id of the database's choosing, the row would be added again by each import.
			demands = append(demands, demand{c.Place, false, rejection(c, codeNotFound, idNotFound)})
		}
	}
	for _, column := range w.table.Stored.Columns {
		if !column.NotNull || column.HasDefault() || w.table.Stored.InsertTriggers ||
			model.AssignmentTo(w.table.Scope, column.Name) != nil || model.AssignmentTo(w.table.OnInsert, column.Name) != nil {
			continue
		}
		c := w.table.ColumnOf(column.Name)
		if c == nil {
			undeclared := rejection(nil, codeRequired, needsUndeclared.With(column.Name))
			return func(*row) error { return undeclared }
		}
		if !c.AllowEmpty {
			demands = append(demands, demand{c.Place, true, rejection(c, codeRequired, requiredForNew)})
		}
	}
	return func(r *row) error {
		for _, d := range demands {
			if hasValue(r.cells[d.place]) != d.filled {
				return d.rejection
			}
		}
		return nil
	}
}

// rejectByMode rejects the rows whose key an update lacks, or an insert has.
func (w *writer) rejectByMode(ctx context.Context, rows []*row) error {
	fault := w.keyRejection(codeDuplicate, duplicate)
	if w.mode == tasks.ModeUpdate {
		fault = w.keyRejection(codeNotFound, notFound)
	}
	f := w.keySource(rows)
	_, err := f.run(ctx, w.conn, "SELECT "+ordinal+", t.found FROM "+f.joined(w.table.Index, "true AS found"), func(values [][]byte) {
		if isTrue(values[1]) == (w.mode == tasks.ModeInsert) {
			rows[number(values[0])].reject(fault)
		}
	})
	return err
}
