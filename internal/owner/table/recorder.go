package table

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// losslessText makes the text of a value the same in any session, and exact.
const losslessText = "SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL extra_float_digits = 3"

// recorder turns what a statement returns of the rows that it wrote into entries.
// A nil one, which a session that does not record makes, returns nothing.
type recorder struct {
	session *session
	fields  []changes.Field
	// For each field, selected has its SQL in terms of t, and reads the column of t in that.
	// needed says that it is recorded even if unchanged.
	selected []string
	reads    []*catalog.Column
	needed   []bool
	// entries holds the current entry and the one before it, in turns.
	entries [2]changes.Entry
	added   int
	// end is the size of the session's block after the last entry.
	end int
}

// newRecorder covers the given columns, the identity and the key. Users see those that are declared.
func (s *session) newRecorder(st *statement, columns []*catalog.Column) *recorder {
	if !s.recording {
		return nil
	}
	r := &recorder{session: s}
	var identity []*catalog.Column
	if s.table.Identity() != nil {
		identity = s.identityColumns()
	}
	for i := range s.table.Stored.Columns {
		stored := &s.table.Stored.Columns[i]
		c := s.table.ColumnOf(stored.Name)
		inKey, identifies := c != nil && c.InKey, slices.Contains(identity, stored)
		if !inKey && !identifies && !slices.Contains(columns, stored) {
			continue
		}
		raw, sql := changes.Field{Stored: stored.Name}, field("t", stored)
		if stored.Type.Name == "bool" {
			sql += "::text"
		}
		switch {
		case c != nil && (c.Reference != nil || c.StoredValues != nil):
			r.addField(changes.Field{Name: c.Name, Key: inKey, Sensitive: c.Sensitive}, stored, s.shown(st, c), inKey)
		case c != nil && (inKey || !c.ReadOnly):
			raw.Name, raw.Key, raw.Sensitive = c.Name, inKey, c.Sensitive
		}
		r.addField(raw, stored, sql, identifies || raw.Key)
	}
	return r
}

func (r *recorder) addField(f changes.Field, reads *catalog.Column, sql string, needed bool) {
	r.fields, r.reads = append(r.fields, f), append(r.reads, reads)
	r.selected, r.needed = append(r.selected, sql), append(r.needed, needed)
}

// show lets users see what is assigned, though no file holds it.
func (r *recorder) show(assignments []model.Assignment) {
	for i := 0; r != nil && i < len(r.fields); i++ {
		if f := &r.fields[i]; model.AssignmentTo(assignments, f.Stored) != nil && r.session.table.ColumnOf(f.Stored) == nil {
			f.Name = f.Stored
		}
	}
}

// returning continues a RETURNING list with the fields of t.
func (r *recorder) returning() string {
	if r == nil {
		return ""
	}
	return ", " + commas(r.selected)
}

// old continues an UPDATE's FROM list with the row as it was, which RETURNING cannot
// show, and its RETURNING list with the fields of both. The lock makes it the row that is overwritten.
func (r *recorder) old(where string) (from, returning string) {
	if r == nil {
		return "", ""
	}
	named := make([]string, len(r.selected))
	for i, sql := range r.selected {
		named[i] = sql + ` AS "#old` + strconv.Itoa(i) + `"`
	}
	return ", LATERAL (SELECT " + commas(named) + " FROM " + r.session.table.Stored.SQL() + " t WHERE " + where + " OFFSET 0 FOR NO KEY UPDATE OF t) o", ", o.*" + r.returning()
}

// add records a row. Before is nil for an insert, and after for a delete.
func (r *recorder) add(row int64, action tasks.Action, note string, before, after [][]byte) {
	if r == nil {
		return
	}
	r.addTexts(row, action, note, after == nil, func(i int) (was, is string) {
		was, is = changes.Null, changes.Null
		if before != nil {
			was = textOrAbsent(before[i])
		}
		if after != nil {
			is = textOrAbsent(after[i])
		}
		return was, is
	})
}

func (r *recorder) addTexts(row int64, action tasks.Action, note string, deleted bool, values func(field int) (before, after string)) {
	entry, previous := &r.entries[r.added%2], &r.entries[(r.added+1)%2]
	*entry = changes.Entry{Row: row, Action: string(action), Note: note, Fields: entry.Fields[:0]}
	for i, f := range r.fields {
		// A deleted row keeps its NULLs, so that it does not come back with defaults.
		if f.Before, f.After = values(i); f.Before != f.After || r.needed[i] || deleted {
			entry.Fields = append(entry.Fields, f)
		}
	}
	if r.added == 0 || r.end != len(r.session.recorded) {
		previous = nil
	}
	r.session.recorded = changes.AppendAfter(r.session.recorded, entry, previous)
	r.added, r.end = r.added+1, len(r.session.recorded)
}

// addUpdate takes what old returns.
func (r *recorder) addUpdate(row int64, action tasks.Action, values [][]byte) {
	r.add(row, action, "", values[:len(values)/2], values[len(values)/2:])
}

// recordKept lists a row that was left as it is, by the key among its fields.
func (s *session) recordKept(row int64, fields []changes.Field, reason *tasks.Rejection) {
	note, _ := json.Marshal(reason.Message) //nolint:errchkjson // A map of strings.
	key := filtered(fields, func(f changes.Field) bool { return f.Key })
	s.recorded = changes.Append(s.recorded, &changes.Entry{Row: row, Action: string(tasks.ActionKept), Note: string(note), Fields: key})
}

// keepRecorded drops the entries of work that fails, since its writes are undone.
func (s *session) keepRecorded(work func() error) error {
	mark := len(s.recorded)
	err := work()
	if err != nil {
		s.recorded = s.recorded[:mark]
	}
	return err
}

// flushRecorded hands the entries to the transaction, which stores them with its checkpoint.
func (s *session) flushRecorded(tx *tasks.Tx) {
	seam.UnwrapTx(tx).RecordChanges(s.recorded)
	s.recorded = s.recorded[:0]
}

var updateStampName = regexp.MustCompile(`(?i)updat|modif|chang`)

// isStamp reports whether a column moves with every update, an undo's included, and so says nothing of later work.
func (s *session) isStamp(column *catalog.Column) bool {
	if a := model.AssignmentTo(s.table.OnUpdate, column.Name); a != nil {
		return a.Variable != ""
	}
	return s.table.Stored.UpdateTriggers && strings.HasPrefix(column.Type.Name, "timestamp") && updateStampName.MatchString(column.Name) &&
		s.table.ColumnOf(column.Name) == nil
}

// writableColumns lists the columns that the database does not compute from others.
func (s *session) writableColumns() (columns []*catalog.Column) {
	for i := range s.table.Stored.Columns {
		if column := &s.table.Stored.Columns[i]; !column.Generated {
			columns = append(columns, column)
		}
	}
	return columns
}

// contentColumns are those that tell whether an inserted row has been changed since.
func (s *session) contentColumns() []*catalog.Column {
	return filtered(s.writableColumns(), func(column *catalog.Column) bool {
		return !s.isStamp(column) && model.AssignmentTo(s.table.Scope, column.Name) == nil
	})
}

// updatedColumns are those that an UPDATE of some may change, less the stamps.
func (s *session) updatedColumns(set []*catalog.Column) []*catalog.Column {
	return filtered(s.contentColumns(), func(column *catalog.Column) bool {
		return slices.Contains(set, column) || model.AssignmentTo(s.table.OnUpdate, column.Name) != nil
	})
}

// of returns a session for the table that a look-up leads to.
func (s *session) of(ref *model.Reference) *session {
	table := &model.Table{Stored: ref.Table, Scope: ref.Scope}
	for i, index := range ref.Table.Unique {
		if index.Predicate == "" && slices.Contains(index.Columns(), ref.Target.Name) && len(index.Parts) == len(ref.Key.RefColumns) {
			table.Index = &ref.Table.Unique[i]
		}
	}
	return &session{table: table, task: s.task, owner: s.owner, conn: s.conn, recording: s.recording}
}
