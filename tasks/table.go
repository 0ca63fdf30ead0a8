package tasks

import (
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Table gives a Postgres table an import and an export with no handler, named
// Name+".import" and Name+".export". Types, defaults, keys and foreign keys are
// read from the database when the worker starts; docs/tables.md has the rules.
//
//	tasks.Table{
//		Name:  "products",
//		Table: "shop.products",
//		Scope: map[string]string{"tenant_id": "tenant"},
//		Key:   []string{"sku"},
//		Columns: []tasks.TableColumn{
//			{Name: "sku"},
//			{Name: "price"},
//			{Name: "category", Column: "category_id", LookUp: []string{"name"}},
//		},
//	}
//
// See [Definition] for Name, Title, Labels, Roles and Policy.
type Table struct {
	Name   string
	Title  Text
	Labels map[string]Text
	Roles  []string
	Policy Policy

	// Table is the table's name in Postgres, with or without its schema. It
	// defaults to Name.
	Table string
	// Scope confines every read and write to the actor's rows. It maps a column
	// of the table to "tenant", "company", "user" or "attributes.NAME".
	Scope map[string]string
	// Shared says that all tenants have the same rows. Set either this or Scope.
	Shared bool
	// Key names the Columns that, with the scope, find a row. A unique index must
	// back it. With no key, the only mode is [ModeInsert].
	Key []string
	// Columns are what a file may hold. Nothing else is read or written.
	Columns []TableColumn

	// Modes are the choices of the parameter "mode", and the first is its default.
	// With none, they are upsert, insert and update, and sync if Missing is set.
	Modes []Mode
	// Missing is what [ModeSync] does to the rows that the file lacks.
	Missing Missing
	// OnInsert and OnUpdate give values to columns of the table that a file does
	// not hold. A value is a constant, nil, or one of "$now", "$user", "$tenant",
	// "$company", "$task", "$uuid" and "$attributes.NAME"; "$$" starts a text
	// with "$".
	OnInsert map[string]any
	OnUpdate map[string]any

	// Filters names the Columns that are the export's parameters.
	Filters []string
	// Undo records what each import changed, so that it can be undone.
	Undo bool
	// Version names a column of the table that changes whenever its row does,
	// such as updated_at or lock_version. The export carries it.
	Version string

	// Row optionally sees each row before it is written. It may change the row,
	// or return a [Rejection]; any other error is the task's. It may see a row
	// more than once.
	Row func(ctx context.Context, run *Run[TableParams], row TableRow) error
}

// TableColumn is a column of a [Table]'s files.
type TableColumn struct {
	// Name is the header in a file, and Column the table's column, which defaults to Name.
	Name   string
	Column string
	// Title is the header in the user's language, and Aliases are other headers that match.
	Title   Text
	Aliases []string
	// Required rejects an empty cell, and refuses a file without the column.
	Required bool
	// Sensitive keeps the values out of messages and logs.
	Sensitive bool
	// Round rounds a number with more decimals than the column holds, rather than reject it.
	Round bool
	// AllowEmpty stores an empty cell as '' in a NOT NULL text column.
	AllowEmpty bool
	// Values maps the words that a file may hold to what is stored for each.
	Values map[string]any

	// LookUp lets a file name the row that the column's foreign key refers to. It
	// lists columns of that row's table: a cell may match any of them, and an
	// export writes the first.
	LookUp []string
	// Create adds a row to that table for a name that it lacks.
	Create bool
	// Shared says that all tenants have the same rows in that table. It is needed
	// for a look-up in a table that has none of the scope's columns.
	Shared bool
}

// Mode is what an import into a [Table] does with new and existing keys.
type Mode string

// The modes.
const (
	// ModeInsert adds rows, and rejects those whose key exists.
	ModeInsert Mode = "insert"
	// ModeUpdate changes rows, and rejects those whose key is new.
	ModeUpdate Mode = "update"
	// ModeUpsert adds or changes.
	ModeUpsert Mode = "upsert"
	// ModeSync is an upsert that then applies [Table.Missing].
	ModeSync Mode = "sync"
)

// Missing is what a sync does to a row that its file lacks. Set one field.
type Missing struct {
	// Set gives values to columns of the table, as [Table.OnUpdate] does.
	Set    map[string]any
	Delete bool
}

// TableParams are the parameters of a [Table]'s import.
type TableParams struct {
	Mode Mode `json:"mode,omitempty"`
	// Empty is what an empty cell does in an update: "clear", the default, or "keep".
	Empty string `json:"empty,omitempty"`
	// AllowMissing is how many rows a sync may find missing, where that is over half.
	AllowMissing int64 `json:"allow_missing,omitempty"`
}

// TableRow is a row of a file, as [Table.Row] sees it. Columns go by their Name.
// A value is text in the form that programs write, whatever the file's locale:
// "1234.5", "true", "2006-01-02", RFC 3339, a word of Values, or a look-up's name.
type TableRow interface {
	// Number is the one that a spreadsheet shows.
	Number() int64
	// Has reports whether the file has the column, or Set has given it a value.
	Has(column string) bool
	// Get returns "" for an empty cell, and for a column that the file lacks.
	Get(column string) string
	// Set replaces a cell, or gives a value to a column that the file lacks. The
	// value is checked as a cell is. Setting a column of the key, or one that is
	// not declared, fails the task.
	Set(column, value string)
}

// Import makes the request to import a file; see also [Launch.Options].
func (t Table) Import(params TableParams, file File) Launch {
	return t.importer().With(params, file)
}

// ForReal is [Import.ForReal].
func (t Table) ForReal(dryRunID string) Launch { return t.importer().ForReal(dryRunID) }

// Repair is [Import.Repair].
func (t Table) Repair(taskID string) Launch { return t.importer().Repair(taskID) }

// Undoing is [Import.Undoing].
func (t Table) Undoing(taskID string) Launch { return t.importer().Undoing(taskID) }

// Export makes the request to export the rows whose Filters have these values.
func (t Table) Export(filters map[string]any) Launch {
	return Launch{inner: seam.Launch{Definition: t.Name + ".export", Params: filters}}
}

func (t Table) importer() Import[None, TableParams] {
	return Import[None, TableParams]{Name: t.Name + ".import"}
}

// A worker or a client replaces a table by its two definitions before it erases any.
func (t Table) erase() (*seam.Definition, error) {
	return &seam.Definition{Name: t.Name}, errors.New("the table has not been read from the database")
}
