package model

import (
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

func (r *resolver) resolveKey() error {
	for _, name := range r.Declared.Key {
		c := r.Column(name)
		switch {
		case c == nil:
			return r.problem("key", "%q is not among the declared columns. Add it to them; the scope's columns need not be in the key.", name)
		case c.InKey:
			return r.problem("key", "%q is listed twice.", name)
		}
		// A new row cannot bring a key that the database computes.
		c.InKey, c.Sheet.Key, c.Sheet.Required = true, true, c.Required || !c.ReadOnly
		r.Key = append(r.Key, c)
	}
	if len(r.Key) == 0 {
		return nil
	}
	for i := range r.Stored.Unique {
		if index := &r.Stored.Unique[i]; r.backsKey(index) && (r.Index == nil || isBetter(index, r.Index)) {
			r.Index = index
		}
	}
	if r.Index != nil {
		return nil
	}
	var columns []string
	for _, a := range r.Scope {
		columns = append(columns, pgx.Identifier{a.Column.Name}.Sanitize())
	}
	for _, c := range r.Key {
		columns = append(columns, pgx.Identifier{c.Stored.Name}.Sanitize())
	}
	return r.problem("key", "no unique index has just these columns, with or without the scope's. Choose another key, or run: CREATE UNIQUE INDEX ON %s (%s)",
		r.Stored.SQL(), strings.Join(columns, ", "))
}

func (r *resolver) backsKey(index *catalog.Index) bool {
	columns := r.Unscoped(index.Reads)
	return len(columns) == len(r.Key) && !slices.ContainsFunc(columns, func(stored *catalog.Column) bool {
		c := r.ColumnOf(stored.Name)
		return c == nil || !c.InKey
	})
}

// isBetter prefers an index of all rows, and then one such as lower(email), under which more values are the same key.
func isBetter(index, than *catalog.Index) bool {
	if (index.Predicate == "") != (than.Predicate == "") {
		return index.Predicate == ""
	}
	return index.Columns() == nil && than.Columns() != nil
}

// Live is the SQL condition under which a row has a key at all: the predicate of a partial index, or "true".
func (t *Table) Live() string {
	if t.Index == nil || t.Index.Predicate == "" {
		return "true"
	}
	return t.Index.Predicate
}

// KeysCompareAsWritten reports whether two cells are the same key only if the file's reader finds them equal.
func (t *Table) KeysCompareAsWritten() bool {
	if t.Index == nil {
		return true
	}
	return !slices.ContainsFunc(t.Index.Parts, func(part catalog.IndexPart) bool { return part.Column == "" || part.Collation != "" }) &&
		!slices.ContainsFunc(t.Key, func(c *Column) bool {
			name := c.Stored.Type.Name
			return c.Reference != nil || c.StoredValues != nil || c.Round || c.ParsedByPostgres() || name == "citext" || name == "jsonb" || name == "float4"
		})
}
