// Package model checks a [tasks.Table] against the catalog, and joins the two
// into what an import or an export needs to know.
package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Table is a declaration that fits the catalog. It is never changed once resolved.
type Table struct {
	Declared tasks.Table
	Stored   *catalog.Table
	Scope    []Assignment
	Columns  []*Column
	Key      []*Column
	// Index backs the key, if there is one.
	Index *catalog.Index
	Modes []tasks.Mode
	// OnMissing is Missing.Set.
	OnInsert, OnUpdate, OnMissing []Assignment
	Filters                       []*Column
	// Version is among Columns, if it is set.
	Version *Column
	// Guarded lists the foreign keys, written as plain ids, into tables of which an actor has only some rows.
	Guarded []*Reference
}

// DeclarationError says where a declaration does not fit, and how to fix it.
type DeclarationError struct {
	// Table is the declaration's Name.
	Table string
	// Column is the Name of the entry of Columns that is at fault, or "".
	Column string
	// Field is the one at fault as a tables file spells it, such as "key" or, with
	// a Column, "look_up". It is empty for the table or the column as a whole.
	Field   string
	Problem string
}

func (e *DeclarationError) Error() string {
	place := fmt.Sprintf("table %q", e.Table)
	if e.Column != "" {
		place += fmt.Sprintf(", column %q", e.Column)
	}
	if e.Field != "" {
		place += ", " + e.Field
	}
	return place + ": " + e.Problem
}

// resolver builds a Table.
type resolver struct {
	Table
	db catalog.Querier
}

// Resolve reads the catalog. Where the declaration does not fit it, the error is a *DeclarationError.
func Resolve(ctx context.Context, db catalog.Querier, declared tasks.Table) (*Table, error) {
	if declared.Table == "" {
		declared.Table = declared.Name
	}
	r := &resolver{Table: Table{Declared: declared}, db: db}
	var err error
	if r.Stored, err = catalog.Read(ctx, db, declared.Table); errors.Is(err, catalog.ErrNoTable) {
		return nil, r.problem("table", "the database has no table %q. Give its name with its schema, such as public.products; a view will not do.", declared.Table)
	} else if err != nil {
		return nil, err
	}
	for _, step := range []func() error{
		r.resolveScope, r.resolveColumns, r.resolveKey, r.resolveModes, r.resolveAssignments, r.resolveVersion, r.resolveFilters, r.checkUndo,
		func() error { return r.resolveReferences(ctx) },
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return &r.Table, nil
}

func (r *resolver) problem(field, format string, args ...any) error {
	return &DeclarationError{Table: r.Declared.Name, Field: field, Problem: fmt.Sprintf(format, args...)}
}

func (r *resolver) columnProblem(c *Column, field, format string, args ...any) error {
	return &DeclarationError{Table: r.Declared.Name, Column: c.Name, Field: field, Problem: fmt.Sprintf(format, args...)}
}

func noSuchColumn(table *catalog.Table, name string) string {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = column.Name
	}
	return fmt.Sprintf("%s has no column %q. Its columns are: %s.", table.Name, name, strings.Join(names, ", "))
}

func (r *resolver) resolveModes() error {
	missing := r.Declared.Missing
	hasMissing := missing.Delete || len(missing.Set) > 0
	switch r.Modes = r.Declared.Modes; {
	case len(r.Modes) > 0:
	case r.Index == nil:
		r.Modes = []tasks.Mode{tasks.ModeInsert}
	case hasMissing:
		r.Modes = []tasks.Mode{tasks.ModeUpsert, tasks.ModeInsert, tasks.ModeUpdate, tasks.ModeSync}
	default:
		r.Modes = []tasks.Mode{tasks.ModeUpsert, tasks.ModeInsert, tasks.ModeUpdate}
	}
	for i, mode := range r.Modes {
		switch {
		case !slices.Contains([]tasks.Mode{tasks.ModeInsert, tasks.ModeUpdate, tasks.ModeUpsert, tasks.ModeSync}, mode):
			return r.problem("modes", "%q is not a mode. The modes are upsert, insert, update and sync.", mode)
		case slices.Index(r.Modes, mode) < i:
			return r.problem("modes", "%q is listed twice.", mode)
		case mode != tasks.ModeInsert && r.Index == nil:
			return r.problem("modes", "%s finds rows by their key. Set key, or leave only insert.", mode)
		case mode == tasks.ModeSync && !hasMissing:
			return r.problem("modes", "sync needs missing, to say what happens to the rows that a file lacks: delete, or set.")
		}
	}
	if missing.Delete && len(missing.Set) > 0 {
		return r.problem("missing", "give either delete or set.")
	}
	return nil
}

func (r *resolver) checkUndo() error {
	if r.Declared.Undo && (r.Identity() == nil || r.Identity().Predicate != "" || r.Stored.Rules) {
		return r.problem("undo", "an undo must find each row again, which takes a table with no rules, and a primary key or a key whose index is not partial.")
	}
	return nil
}

func (r *resolver) resolveFilters() error {
	for _, name := range r.Declared.Filters {
		column := r.Column(name)
		switch {
		case column == nil:
			return r.problem("filters", "%q is not among the declared columns. Add it to them.", name)
		case slices.Contains(r.Filters, column):
			return r.problem("filters", "%q is listed twice.", name)
		}
		r.Filters = append(r.Filters, column)
	}
	return nil
}

// Column returns the declared column of that name, or nil.
func (t *Table) Column(name string) *Column {
	return find(t.Columns, func(c *Column) bool { return c.Name == name })
}

// ColumnOf returns the declared column that stands for one of the table's, or nil.
func (t *Table) ColumnOf(stored string) *Column {
	return find(t.Columns, func(c *Column) bool { return c.Stored.Name == stored })
}

// SheetColumns describes the columns of the table's files.
func (t *Table) SheetColumns() []sheet.Column {
	columns := make([]sheet.Column, len(t.Columns))
	for i, column := range t.Columns {
		columns[i] = column.Sheet
	}
	return columns
}

// Parents lists the columns by which the table refers to itself.
func (t *Table) Parents() []*Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c *Column) bool { return c.Parent == nil })
}

// Identity is the index by which a row is found again later: the primary key, or else the key's.
func (t *Table) Identity() *catalog.Index {
	if len(t.Unscoped(t.Stored.PrimaryKey())) > 0 {
		return &t.Stored.Unique[0]
	}
	return t.Index
}

// Unscoped returns the named columns of the table, less those of the scope.
func (t *Table) Unscoped(names []string) (columns []*catalog.Column) {
	for _, name := range names {
		if AssignmentTo(t.Scope, name) == nil {
			columns = append(columns, t.Stored.Column(name))
		}
	}
	return columns
}

func find[T any](items []*T, wanted func(*T) bool) *T {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return nil
}
