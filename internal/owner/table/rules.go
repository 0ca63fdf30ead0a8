package table

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// rule is an SQL condition under which a row is rejected. It reads f, t, and n:
// the row as it would be stored.
type rule struct {
	broken    string
	rejection error
}

// rules find all the bad rows of a batch in one query, where Postgres would raise an error for each.
type rules struct {
	list []rule
	// reads lists the columns that n needs.
	reads []*catalog.Column
}

const (
	isNew      = `t."#changed" IS NULL`
	isExisting = `t."#changed" IS NOT NULL`
)

func (r *rules) add(table *catalog.Table, columns []string, broken string, rejection error) {
	r.list = append(r.list, rule{broken, rejection})
	for _, name := range columns {
		if column := table.Column(name); !slices.Contains(r.reads, column) {
			r.reads = append(r.reads, column)
		}
	}
}

// guards lists the foreign keys that the columns write as plain ids. Postgres would accept another tenant's.
func (w *writer) guards(present []*model.Column) []*model.Reference {
	return filtered(w.table.Guarded, func(ref *model.Reference) bool { return writesAny(present, ref.Key.Columns) })
}

func writesAny(present []*model.Column, stored []string) bool {
	return slices.ContainsFunc(present, func(c *model.Column) bool { return slices.Contains(stored, c.Stored.Name) })
}

// rules has what only the import enforces and, if careful, what the table would.
func (w *writer) rules(f *fileSource, rows []*row, careful bool) *rules {
	r, stored := &rules{}, w.table.Stored
	if version := w.table.Version; version != nil {
		r.add(stored, []string{version.Stored.Name}, and(isExisting, f.isStale()), rejection(version, codeStale, stale))
	}
	for _, ref := range w.guards(f.present) {
		r.add(stored, ref.Key.Columns, f.refersToNothing(ref), w.violated(foreignKeyViolation, ref.Key.Name))
	}
	if careful {
		w.addConstraints(r, f, rows)
	}
	return r
}

// addConstraints leaves out those that it cannot be sure of: it must reject no row that the table would take.
func (w *writer) addConstraints(r *rules, f *fileSource, rows []*row) {
	stored := w.table.Stored
	// A trigger may put a row right.
	var untouched []string
	if !stored.InsertTriggers && !stored.Rules {
		untouched = append(untouched, isNew)
	}
	if !stored.UpdateTriggers && !stored.Rules {
		untouched = append(untouched, isExisting)
	}
	add := func(columns []string, broken string, rejection error) {
		if !slices.ContainsFunc(columns, func(name string) bool { return !w.isPredictable(name) }) {
			r.add(stored, columns, and(or(untouched...), broken), rejection)
		}
	}
	for _, c := range f.updatable {
		if c.Stored.NotNull && !c.ClearsToEmpty() {
			cleared := and(or(untouched...), isExisting, field("n", c.Stored)+" IS NULL")
			r.add(stored, []string{c.Stored.Name}, cleared, rejection(c, codeRequired, required))
		}
	}
	for _, check := range stored.Checks {
		if !strings.Contains(check.SQL, ".*") && !strings.Contains(check.SQL, "tableoid") {
			add(check.Columns, "NOT ("+check.SQL+")", w.violated(checkViolation, check.Name))
		}
	}
	contested := w.contested(rows)
	for _, index := range stored.Unique {
		if index.Columns() != nil && index.Predicate == "" && !slices.ContainsFunc(contested, func(other catalog.Index) bool { return other.Name == index.Name }) {
			same := mapped(index.Parts, func(part catalog.IndexPart) string {
				return collated(part, "u."+quote(part.Column)) + " " + part.Equals + " n." + quote(part.Column)
			})
			if w.mayRead(index.Reads) {
				add(index.Reads, and(isNew, "EXISTS (SELECT FROM "+stored.SQL()+" u WHERE "+and(same...)+" OFFSET 0)"), w.violated(uniqueViolation, index.Name))
			}
		}
	}
}

// mayRead leaves out an index that the file has no part in.
func (w *writer) mayRead(columns []string) bool {
	return slices.ContainsFunc(columns, func(name string) bool { return w.table.ColumnOf(name) != nil })
}

var functionCall = regexp.MustCompile(`[\w"]\(`)

// isPredictable reports whether a column's value in a written row can be told beforehand, with no side effect.
func (w *writer) isPredictable(name string) bool {
	column := w.table.Stored.Column(name)
	return model.AssignmentTo(w.table.Scope, name) != nil ||
		!column.Generated && column.Identity == "" && !functionCall.MatchString(column.Default) &&
			model.AssignmentTo(w.table.OnInsert, name) == nil && model.AssignmentTo(w.table.OnUpdate, name) == nil
}

// refersToNothing spares a row that keeps the reference that it has.
func (f *fileSource) refersToNothing(ref *model.Reference) string {
	var given, found []string
	for i, name := range ref.Key.Columns {
		given = append(given, "n."+quote(name)+" IS NOT NULL")
		found = append(found, "l."+quote(ref.Key.RefColumns[i])+" = n."+quote(name))
	}
	changed := f.changes(filtered(f.updatable, func(c *model.Column) bool { return slices.Contains(ref.Key.Columns, c.Stored.Name) }))
	return and(or(isNew, changed), and(given...),
		"NOT EXISTS (SELECT FROM "+ref.Table.SQL()+" l WHERE "+and(append(found, f.inScope(f.statement, "l", ref.Scope))...)+" OFFSET 0)")
}

// firstBroken is the SQL of the number, from 1, of the first rule that a new or changed row breaks.
func (r *rules) firstBroken(f *fileSource) string {
	if len(r.list) == 0 {
		return "NULL"
	}
	var cases strings.Builder
	for i, rule := range r.list {
		cases.WriteString(" WHEN " + rule.broken + " THEN " + strconv.Itoa(i+1))
	}
	next := mapped(r.reads, func(column *catalog.Column) string { return f.afterWrite(column) + " AS " + quote(column.Name) })
	return `CASE WHEN t."#changed" IS NOT FALSE THEN (SELECT CASE` + cases.String() + " END FROM (SELECT " + commas(next) + ") n) END"
}

// afterWrite is a column's value once the row is inserted or updated. A default that calls a function counts as NULL.
func (f *fileSource) afterWrite(column *catalog.Column) string {
	plain, c := "::"+column.Type.Plain, f.table.ColumnOf(column.Name)
	fallback := "NULL"
	if c != nil && c.AllowEmpty {
		fallback = "''"
	}
	if !functionCall.MatchString(column.Default) {
		fallback = cmp.Or(column.Default, fallback)
	}
	fresh, existing := "("+fallback+")::"+column.Type.SQL+plain, field("t", column)+plain
	if fallback == "NULL" {
		fresh = fallback + plain
	}
	if value, findsRow := f.columnValues[column.Name]; findsRow {
		fresh = value
	} else if slices.Contains(f.updatable, c) {
		fresh, existing = "coalesce(nullif("+f.cells[c]+", '')"+plain+", "+fresh+")", f.afterUpdate(c)
	}
	return "CASE WHEN " + isNew + " THEN " + fresh + " ELSE " + existing + " END"
}

var errSkipped = &tasks.Rejection{Code: codeSkipped, Message: skipped}
