package tasks

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/changes"
)

// Change is what an import did to one record; see [Tx.RecordChange].
type Change struct {
	// Row is the number that a spreadsheet shows, or 0 for a record that the file lacks.
	Row    int64
	Action Action
	// Key names the record, by column.
	Key map[string]string
	// Fields has the columns that changed.
	Fields map[string]FieldChange
	// Reason goes with [ActionKept].
	Reason Text
}

// FieldChange is a column's old and new value. Nil is no value.
type FieldChange struct {
	Before *string `json:"before"`
	After  *string `json:"after"`
}

// Action is the kind of a [Change].
type Action string

// The actions.
const (
	ActionInsert Action = "insert"
	ActionUpdate Action = "update"
	// ActionMissing is for a record that was removed because the file lacks it.
	ActionMissing Action = "missing"
	// ActionKept is for a record that had to be left as it is, by a sync or by an undo.
	ActionKept Action = "kept"
)

// ChangeSummary counts the changes that a task has recorded.
type ChangeSummary struct {
	Actions map[Action]int64 `json:"actions,omitempty"`
	// Columns counts, for each column, the updates that changed it.
	Columns map[string]int64 `json:"columns,omitempty"`
	// File holds the changes for the center, once the task has ended.
	File *FileInfo `json:"file,omitempty"`
	// KeptUntil is when the retention of an ended task runs out, and the changes with it.
	KeptUntil time.Time `json:"kept_until,omitzero"`
}

// RecordChange lists a change with the import, where its user sees it, in a dry
// run too. [Import.Undo] gets it back. The values of sensitive columns are stored,
// and are never shown.
func (t *Tx) RecordChange(change Change) {
	entry := changes.Entry{Row: change.Row, Action: string(change.Action)}
	if change.Reason != nil {
		reason, _ := json.Marshal(change.Reason) //nolint:errchkjson // A map of strings.
		entry.Note = string(reason)
	}
	for _, name := range slices.Sorted(maps.Keys(change.Key)) {
		entry.Fields = append(entry.Fields, changes.Field{Name: name, Before: changes.Null, After: change.Key[name], Key: true})
	}
	orNull := func(value *string) string {
		if value == nil {
			return changes.Null
		}
		return *value
	}
	for _, name := range slices.Sorted(maps.Keys(change.Fields)) {
		entry.Fields = append(entry.Fields, changes.Field{Name: name, Before: orNull(change.Fields[name].Before), After: orNull(change.Fields[name].After)})
	}
	t.inner.RecordChange(&entry)
}

func changeOf(entry changes.Entry) Change {
	change := Change{Row: entry.Row, Action: Action(entry.Action), Key: map[string]string{}, Fields: map[string]FieldChange{}}
	orNil := func(value string) *string {
		if value == changes.Null {
			return nil
		}
		return &value
	}
	for _, f := range entry.Fields {
		if f.Key {
			change.Key[f.Name] = f.After
		} else {
			change.Fields[f.Name] = FieldChange{Before: orNil(f.Before), After: orNil(f.After)}
		}
	}
	return change
}
