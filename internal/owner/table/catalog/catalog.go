// Package catalog reads what Postgres knows about a table: its columns, types,
// defaults, unique indexes, checks and foreign keys.
package catalog

import (
	"slices"

	"github.com/jackc/pgx/v5"
)

// Name is a table's name, unquoted.
type Name struct{ Schema, Table string }

// SQL is the name as a statement takes it.
func (n Name) SQL() string { return pgx.Identifier{n.Schema, n.Table}.Sanitize() }

// String is the name as a declaration gives it, and [Read] takes it.
func (n Name) String() string { return n.Schema + "." + n.Table }

// Table is an ordinary or a partitioned table.
type Table struct {
	Name
	// Fingerprint changes when the table is altered; see [Lock].
	Fingerprint string
	Partitioned bool
	// RowSecurity says that the table has it enabled, for whichever roles.
	RowSecurity bool
	// InsertTriggers and UpdateTriggers say that the owner's code runs before a
	// row is written, on the table or a partition, and so may change or skip it.
	InsertTriggers, UpdateTriggers bool
	// Rules says that a rule rewrites statements, which COPY would bypass.
	Rules   bool
	Columns []Column
	// Unique lists the valid unique indexes, the primary key first.
	Unique []Index
	// Exclusions lists the exclusion constraints, of which only Name and Deferrable are read.
	Exclusions []Index
	Checks     []Check
	// ForeignKeys are the table's own, and ReferencedBy those that point at it.
	ForeignKeys, ReferencedBy []ForeignKey
}

// Column is a column of a table.
type Column struct {
	Name string
	Type Type
	// NotNull and Default, an SQL expression, may come from a domain.
	NotNull bool
	Default string
	// Generated is for GENERATED ALWAYS AS (expression).
	Generated bool
	// Identity is "always", "default" or "".
	Identity string
	// Sequence is the quoted name of the sequence of a serial or identity column.
	Sequence string
}

// Type is a column's type.
type Type struct {
	// SQL is the type as declared, such as "character varying(40)" or a domain.
	SQL string
	// Plain is that type without domains and modifiers, so a cast to it cuts nothing.
	Plain string
	// Name is the plain type's in pg_type, such as "varchar", "int4" or "citext".
	Name   string
	Domain bool
	// Modifier is the typmod, or -1. Length, Precision and Scale decode it.
	Modifier int
	// Enum lists an enum's labels in order.
	Enum []string
	// Element is set for an array. It has the array's modifier.
	Element *Type
}

// Index is a unique index.
type Index struct {
	Name    string
	Primary bool
	Parts   []IndexPart
	// Reads lists the columns that the parts are, or are computed from.
	Reads      []string
	Deferrable bool
	// Predicate is the WHERE of a partial index, in SQL.
	Predicate        string
	NullsNotDistinct bool
}

// IndexPart is a column or an expression of an index.
type IndexPart struct {
	// Column is empty for an expression.
	Column string
	// SQL is the quoted column, or the expression, such as lower((email)::text).
	SQL string
	// Equals is the operator that compares its values, as OPERATOR(schema.=).
	Equals string
	// Collation is set, quoted, where it makes texts equal that differ in their bytes.
	Collation string
}

// Check is a CHECK constraint.
type Check struct {
	Name    string
	SQL     string
	Columns []string
}

// ForeignKey makes Columns of From refer to RefColumns of To.
type ForeignKey struct {
	Name                string
	From, To            Name
	Columns, RefColumns []string
	// Cascades says that deleting a row of To deletes or changes those that refer to it.
	Cascades bool
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &t.Columns[i]
	}
	return nil
}

// PrimaryKey returns the columns of the primary key, if there is one.
func (t *Table) PrimaryKey() []string {
	if len(t.Unique) == 0 || !t.Unique[0].Primary {
		return nil
	}
	return t.Unique[0].Columns()
}

// ForeignKeysOf returns the foreign keys that a column is part of.
func (t *Table) ForeignKeysOf(column string) []ForeignKey {
	return slices.DeleteFunc(slices.Clone(t.ForeignKeys), func(k ForeignKey) bool { return !slices.Contains(k.Columns, column) })
}

// Columns returns the index's columns, or nil if it has an expression.
func (i Index) Columns() (names []string) {
	for _, part := range i.Parts {
		if part.Column == "" {
			return nil
		}
		names = append(names, part.Column)
	}
	return names
}

// HasDefault reports whether an insert that leaves the column out gives it a value.
func (c *Column) HasDefault() bool { return c.Default != "" || c.Identity != "" || c.Generated }

// The modifier of a string or a numeric counts from the size of a value's header.
const headerSize = 4

// Length is the most characters of a varchar(n) or a char(n), and otherwise 0.
func (t *Type) Length() int {
	if t.Modifier < headerSize || (t.Name != "varchar" && t.Name != "bpchar") {
		return 0
	}
	return t.Modifier - headerSize
}

// Numeric returns the p and s of a numeric(p,s). The scale may be negative.
func (t *Type) Numeric() (precision, scale int, limited bool) {
	if t.Modifier < headerSize || t.Name != "numeric" {
		return 0, 0, false
	}
	const scaleBits, scaleSign = 0x7ff, 0x400
	packed := t.Modifier - headerSize
	return packed >> 16, (packed&scaleBits ^ scaleSign) - scaleSign, true
}

// IsText reports whether the type holds any string.
func (t *Type) IsText() bool {
	return t.Name == "text" || t.Name == "varchar" || t.Name == "bpchar" || t.Name == "citext"
}
