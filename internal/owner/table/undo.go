package table

import (
	"context"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var (
	errChangedSince = &tasks.Rejection{Code: "changed", Message: changedSince}
	errDeletedSince = &tasks.Rejection{Code: codeNotFound, Message: deletedSince}
)

// reversal is an entry, and why it could not be undone.
type reversal struct {
	*changes.Entry
	kept *tasks.Rejection
}

// stored returns the field of a column of the table, or nil.
func (r *reversal) stored(column *catalog.Column) *changes.Field {
	for i := range r.Fields {
		if r.Fields[i].Stored == column.Name {
			return &r.Fields[i]
		}
	}
	return nil
}

// after is what the import left in a column, where that is recorded, and else NULL.
func (r *reversal) after(column *catalog.Column) string {
	if f := r.stored(column); f != nil {
		return f.After
	}
	return absent
}

func (r *reversal) changed(column *catalog.Column) bool {
	f := r.stored(column)
	return f != nil && f.Before != f.After
}

func (r *reversal) isDelete() bool {
	return !slices.ContainsFunc(r.Fields, func(f changes.Field) bool { return f.After != changes.Null })
}

// undo reverses entries, which come the latest first.
func (s *session) undo(ctx context.Context, erased, earlier any, entries []changes.Entry) error {
	tx := seam.As[*tasks.Tx](erased)
	// An admin's undo is of the rows that the import's own user had.
	s.owner = seam.As[tasks.Task](earlier).Actor
	if err := s.enter(ctx, tx); err != nil {
		return err
	}
	if err := exec(ctx, s.conn, "SET CONSTRAINTS ALL IMMEDIATE"); err != nil {
		return err
	}
	all := make([]*reversal, len(entries))
	for i := range entries {
		all[i] = &reversal{Entry: &entries[i]}
	}
	for len(all) > 0 {
		first := all[0]
		end := slices.IndexFunc(all, func(r *reversal) bool {
			return r.Action != first.Action || r.Note != first.Note || r.isDelete() != first.isDelete()
		})
		if end < 0 {
			end = len(all)
		}
		if err := s.undoAlike(ctx, tx, all[:end]); err != nil {
			return err
		}
		all = all[end:]
	}
	s.flushRecorded(tx)
	return nil
}

func (s *session) undoAlike(ctx context.Context, tx *tasks.Tx, rows []*reversal) error {
	// A row that a sync took out of a partial index is still found by its primary key.
	table := *s.table
	if table.Identity() != table.Index {
		table.Index = nil
	}
	target := &session{table: &table, task: s.task, owner: s.owner, conn: s.conn}
	reverse, count := target.restore, countRestored
	switch first := rows[0]; {
	case first.Action == "":
		c := s.table.Column(first.Note)
		if c == nil || c.Reference == nil {
			return &tasks.Failure{Code: codeTableChanged, Message: tableChanged.With(first.Note)}
		}
		target = s.of(c.Reference)
		target.recording, reverse = false, target.remove
	case first.Action == string(tasks.ActionInsert):
		reverse, count = target.remove, countRemoved
	case first.isDelete():
		reverse = target.reinsert
	}
	if err := target.checkRecorded(rows); err != nil {
		return err
	}
	err := isolate(ctx, s.conn, rows, func(rows []*reversal) error {
		for _, r := range rows {
			r.kept = nil
		}
		return reverse(ctx, rows)
	}, func(r *reversal, err error) { r.kept = s.reasonToKeep(err) })
	// A name that a look-up created is not one of the import's rows, and stays in silence if it is in use.
	if err != nil || rows[0].Action == "" {
		return err
	}
	kept := filtered(rows, func(r *reversal) bool { return r.kept != nil })
	for _, r := range kept {
		s.recordKept(r.Row, r.Fields, r.kept)
	}
	for name, n := range map[string]int{count: len(rows) - len(kept), countKept: len(kept)} {
		if n > 0 {
			tx.Count(name, int64(n))
		}
	}
	return nil
}

// checkRecorded fails if a recorded column has been dropped or renamed, since its values could not be put back.
func (s *session) checkRecorded(rows []*reversal) error {
	known := map[string]bool{"": true}
	for _, column := range s.table.Stored.Columns {
		known[column.Name] = true
	}
	for _, r := range rows {
		for i := range r.Fields {
			if name := r.Fields[i].Stored; !known[name] {
				return &tasks.Failure{Code: codeTableChanged, Message: tableChanged.With(name)}
			}
		}
	}
	return nil
}

func (s *session) identitiesOf(rows []*reversal) [][]string {
	columns := s.identityColumns()
	return mapped(rows, func(r *reversal) []string { return mapped(columns, r.after) })
}

// restore gives updated rows their old values, if the columns that changed still hold the new ones.
func (s *session) restore(ctx context.Context, rows []*reversal) error {
	f := s.identitySource(s.identitiesOf(rows))
	var set, intact []string
	for _, column := range s.writableColumns() {
		if !slices.ContainsFunc(rows, func(r *reversal) bool { return r.changed(column) }) {
			continue
		}
		// The old value comes after a mark, since NULL is for a row whose column did not change.
		before := f.addTexts(func(i int) string {
			switch r := rows[i]; {
			case !r.changed(column):
				return absent
			case r.stored(column).Before == changes.Null:
				return ""
			default:
				return "=" + r.stored(column).Before
			}
		})
		after, plain := f.addTexts(func(i int) string { return rows[i].after(column) }), "::"+column.Type.Plain
		set = append(set, quote(column.Name)+" = CASE WHEN "+before+" IS NULL THEN "+field("t", column)+plain+" ELSE substr(nullif("+before+", ''), 2)"+plain+" END")
		intact = append(intact, or(before+" IS NULL", holds(column, after+plain)))
	}
	if set == nil {
		return nil
	}
	stamps := filtered(s.table.OnUpdate, func(a model.Assignment) bool { return a.Variable != "" })
	sql := "UPDATE " + s.table.Stored.SQL() + " t SET " + commas(append(set, s.set(f.statement, stamps)...)) + " FROM " + f.from() +
		" WHERE " + and(append(intact, f.matches(s.table.Identity()))...) + " RETURNING " + ordinal
	_, err := s.keepOthers(ctx, f, sql, rows)
	return err
}

// keepOthers runs a statement that returns ordinals, and returns those rows. It marks the others as changed or deleted since.
func (s *session) keepOthers(ctx context.Context, f *source, sql string, rows []*reversal) (returned []*reversal, err error) {
	for _, r := range rows {
		r.kept = errDeletedSince
	}
	_, err = f.run(ctx, s.conn, sql, func(values [][]byte) {
		r := rows[number(values[0])]
		r.kept, returned = nil, append(returned, r)
	})
	others := filtered(rows, func(r *reversal) bool { return r.kept != nil })
	if err != nil || len(others) == 0 {
		return returned, err
	}
	f = s.identitySource(s.identitiesOf(others))
	_, err = f.run(ctx, s.conn, "SELECT "+ordinal+" FROM "+f.joined(s.table.Identity(), "true AS found")+" WHERE t.found", func(values [][]byte) {
		others[number(values[0])].kept = errChangedSince
	})
	return returned, err
}

// remove deletes inserted rows that are still as they were, and that nothing refers to.
func (s *session) remove(ctx context.Context, rows []*reversal) error {
	f := s.identitySource(s.identitiesOf(rows))
	intact := mapped(s.contentColumns(), func(column *catalog.Column) string {
		return holds(column, f.addTexts(func(i int) string { return rows[i].after(column) })+"::"+column.Type.Plain)
	})
	table, where := s.table.Stored.SQL(), " WHERE "+and(append(intact, f.matches(s.table.Identity()))...)
	switch plain, err := s.deletesPlainly(ctx); {
	case err != nil:
		return err
	case plain:
		_, err := s.keepOthers(ctx, f, "DELETE FROM "+table+" t USING "+f.from()+where+" RETURNING "+ordinal, rows)
		return err
	}
	locked, err := s.keepOthers(ctx, f, "SELECT "+ordinal+" FROM "+table+" t, "+f.from()+where+" FOR UPDATE OF t", rows)
	if err != nil || len(locked) == 0 {
		return err
	}
	identities := s.identitiesOf(locked)
	_, kept, err := s.deleteLocked(ctx, identities)
	// A kept row shares its identity's memory with the one that was passed in.
	reasons := map[*string]*tasks.Rejection{}
	for _, k := range kept {
		reasons[&k.identity[0]] = k.reason
	}
	for i, r := range locked {
		r.kept = reasons[&identities[i][0]]
	}
	return err
}

// reinsert puts back rows that a sync deleted, with their ids.
func (s *session) reinsert(ctx context.Context, rows []*reversal) error {
	var st statement
	columns := filtered(s.writableColumns(), func(column *catalog.Column) bool { return rows[0].stored(column) != nil })
	values := mapped(columns, func(column *catalog.Column) string {
		return st.texts(len(rows), func(i int) string {
			if f := rows[i].stored(column); f != nil {
				return f.Before
			}
			return absent
		}) + "::" + column.Type.Plain
	})
	names := mapped(columns, func(column *catalog.Column) string { return quote(column.Name) })
	count, err := st.run(ctx, s.conn, "INSERT INTO "+s.table.Stored.SQL()+" ("+commas(names)+") OVERRIDING SYSTEM VALUE SELECT "+commas(values), nil)
	if err == nil && count < len(rows) {
		return errSkipped
	}
	return err
}
