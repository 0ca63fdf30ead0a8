package model

import (
	"context"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

// Reference is a foreign key, and the table that it leads to.
type Reference struct {
	Key   catalog.ForeignKey
	Table *catalog.Table
	// Scope confines that table's rows to the actor's.
	Scope []Assignment
	// Target is the column referred to, where the key has only one besides the scope's.
	Target *catalog.Column
	// Names are the columns that a look-up matches, and Live is the SQL condition
	// for a row to answer to its name, such as deleted_at IS NULL.
	Names []*catalog.Column
	Live  string
	// OnCreate fills the other columns of a row that a look-up adds.
	OnCreate []Assignment
}

func (r *resolver) resolveReferences(ctx context.Context) error {
	for _, key := range r.Stored.ForeignKeys {
		var written []*Column
		for _, name := range key.Columns {
			if c := r.ColumnOf(name); c != nil {
				written = append(written, c)
			}
		}
		if written == nil {
			continue
		}
		ref, err := r.follow(ctx, key)
		if err != nil {
			return err
		}
		c := written[0]
		if ref.Target != nil && key.To == key.From && c.Updatable() {
			c.Parent = ref
		}
		if ref.Target != nil && len(c.LookUp) > 0 && (c.Reference == nil || len(key.Columns) > len(c.Reference.Key.Columns)) {
			c.Reference = ref
		} else if len(ref.Scope) > 0 || ref.Table.RowSecurity {
			r.Guarded = append(r.Guarded, ref)
		}
	}
	for _, c := range r.Columns {
		if len(c.LookUp) > 0 {
			if err := r.resolveLookUp(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// follow scopes the other table by the columns that the key pairs with the scope's, or that have their names.
func (r *resolver) follow(ctx context.Context, key catalog.ForeignKey) (ref *Reference, err error) {
	ref = &Reference{Key: key, Table: r.Stored, Live: "true"}
	if key.To != key.From {
		if ref.Table, err = catalog.Read(ctx, r.db, key.To.String()); err != nil {
			return nil, err
		}
	}
	if own := r.Unscoped(key.Columns); len(own) == 1 {
		ref.Target = ref.Table.Column(key.RefColumns[slices.Index(key.Columns, own[0].Name)])
	}
	for _, a := range r.Scope {
		name := a.Column.Name
		if i := slices.Index(key.Columns, name); i >= 0 {
			name = key.RefColumns[i]
		}
		if column := ref.Table.Column(name); column != nil && column != ref.Target {
			ref.Scope = append(ref.Scope, Assignment{Column: column, Variable: a.Variable, InScope: true})
		}
	}
	return ref, nil
}

func (r *resolver) resolveLookUp(c *Column) error {
	ref := c.Reference
	switch {
	case ref == nil:
		return r.columnProblem(c, "look_up", "%s has no foreign key of its own to follow. Add one, or set column to the one that has it, such as %s_id.", c.Stored.Name, c.Stored.Name)
	case len(r.Scope) > 0 && len(ref.Scope) == 0 && !c.Shared:
		return r.columnProblem(c, "look_up", "%s has none of the scope's columns. If all tenants have the same rows in it, set shared to true on this column.", ref.Table.Name)
	case len(ref.Scope) > 0 && c.Shared:
		return r.columnProblem(c, "shared", "%s has the scope's column %s, so its rows are not shared. Remove this.", ref.Table.Name, ref.Scope[0].Column.Name)
	}
	for _, name := range c.LookUp {
		column := ref.Table.Column(name)
		if column == nil {
			return r.columnProblem(c, "look_up", "%s", noSuchColumn(ref.Table, name))
		}
		ref.Names = append(ref.Names, column)
	}
	for _, index := range ref.Table.Unique {
		if index.Predicate != "" && slices.Contains(index.Reads, c.LookUp[0]) {
			ref.Live = index.Predicate
		}
	}
	if c.Create {
		return r.resolveCreate(c)
	}
	return nil
}

// resolveCreate takes what else a new row needs, such as created_at, from on_insert.
func (r *resolver) resolveCreate(c *Column) error {
	ref := c.Reference
	if name := ref.Names[0]; !name.Type.IsText() || isComputed(name) {
		return r.columnProblem(c, "create", "a new name goes into %s, the first column of look_up, which must be plain text.", name.Name)
	}
	for i := range ref.Table.Columns {
		column := &ref.Table.Columns[i]
		if !column.NotNull || column.HasDefault() || column == ref.Names[0] || AssignmentTo(ref.Scope, column.Name) != nil {
			continue
		}
		if a := AssignmentTo(r.OnInsert, column.Name); a != nil {
			ref.OnCreate = append(ref.OnCreate, Assignment{Column: column, Variable: a.Variable, Constant: a.Constant})
		} else if !ref.Table.InsertTriggers {
			return r.columnProblem(c, "create", "a new row of %s needs a value for %s. Give that column a default, or remove create.", ref.Table.Name, column.Name)
		}
	}
	return nil
}
