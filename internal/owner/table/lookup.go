package table

import (
	"context"
	"slices"
	"strconv"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// maxIndexedNames bounds the memory of a nameIndex.
const maxIndexedNames = 100_000

// match is a row of a look-up's table.
type match struct {
	id string
	// live is false for a row that no longer answers to its name, such as a soft-deleted one.
	live bool
}

type newName struct {
	column *model.Column
	name   string
}

func isLive(m match) bool { return m.live }

func withMatch(matches []match, m match) []match {
	if slices.Contains(matches, m) {
		return matches
	}
	return append(matches, m)
}

// lookUp replaces the names in some columns by the ids of the rows that have them.
// A name that is to be created leaves its cell absent, and is added to the row's newNames.
func (s *session) lookUp(ctx context.Context, rows []*row, columns []*model.Column) error {
	// The key comes first, since it tells what a row refers to now.
	for _, inKey := range []bool{true, false} {
		for _, c := range columns {
			if c.Reference != nil && c.InKey == inKey && (inKey || !c.ReadOnly) {
				if err := s.lookUpColumn(ctx, rows, c); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *session) lookUpColumn(ctx context.Context, rows []*row, c *model.Column) error {
	found, err := s.findNames(ctx, c.Reference, distinctCells(rows, c))
	if err != nil {
		return err
	}
	var unclear []*row
	for _, r := range rows {
		if cell := &r.cells[c.Place]; r.fault == nil && hasValue(*cell) {
			if matches := found[*cell]; len(matches) == 1 && matches[0].live {
				*cell = matches[0].id
			} else {
				unclear = append(unclear, r)
			}
		}
	}
	// A row keeps what it refers to if that has the name, so that an export imports unchanged.
	current, err := s.currentValues(ctx, filtered(unclear, func(r *row) bool { return len(found[r.cells[c.Place]]) > 0 }), c)
	if err != nil {
		return err
	}
	faults := map[string]error{}
	for _, r := range unclear {
		name := r.cells[c.Place]
		id, refers := current[r]
		switch live := filtered(found[name], isLive); {
		case refers && slices.ContainsFunc(found[name], func(m match) bool { return m.id == id }):
			r.cells[c.Place] = id
		case len(live) == 1:
			r.cells[c.Place] = live[0].id
		case len(live) == 0 && c.Create:
			r.cells[c.Place], r.newNames = absent, append(r.newNames, newName{c, name})
		default:
			if faults[name] == nil {
				faults[name] = s.unresolved(c, name, len(live))
			}
			r.fault = faults[name]
		}
	}
	return nil
}

func (s *session) unresolved(c *model.Column, name string, matches int) *tasks.Rejection {
	if matches > 1 {
		return rejection(c, codeAmbiguousReference, ambiguousName.With(excerpt(name)))
	}
	if index := s.names[c.Reference]; index != nil && !c.Sensitive {
		if near := index.nearest(fold(name)); len(near) > 0 {
			missing := rejection(c, codeMissingReference, unknownNameNear.With(excerpt(name), commas(mapped(near, excerpt))))
			missing.Suggestions = near
			return missing
		}
	}
	return rejection(c, codeMissingReference, unknownName.With(excerpt(name)))
}

func (s *session) currentValues(ctx context.Context, rows []*row, c *model.Column) (current map[*row]string, err error) {
	if len(rows) == 0 || c.InKey {
		return nil, nil
	}
	current = map[*row]string{}
	f := s.keySource(rows)
	_, err = f.run(ctx, s.conn, "SELECT "+ordinal+", t.v FROM "+f.joined(s.table.Index, field("t", c.Stored)+"::text AS v"), func(values [][]byte) {
		if values[1] != nil {
			current[rows[number(values[0])]] = string(values[1])
		}
	})
	return current, err
}

// findNames returns the rows that have each name exactly or, where none does, but for case and accents.
func (s *session) findNames(ctx context.Context, ref *model.Reference, names []string) (map[string][]match, error) {
	found, err := s.findExactly(ctx, ref, names)
	missed := filtered(names, func(name string) bool { return !slices.ContainsFunc(found[name], isLive) })
	if err != nil || len(missed) == 0 {
		return found, err
	}
	folded := mapped(missed, fold)
	spellings, err := s.spellings(ctx, ref, folded)
	if err != nil {
		return nil, err
	}
	var alike []string
	for _, name := range folded {
		alike = append(alike, spellings[name]...)
	}
	foundAlike, err := s.findExactly(ctx, ref, alike)
	for i, name := range missed {
		for _, spelling := range spellings[folded[i]] {
			for _, m := range foundAlike[spelling] {
				found[name] = withMatch(found[name], m)
			}
		}
	}
	return found, err
}

func (s *session) findExactly(ctx context.Context, ref *model.Reference, names []string) (map[string][]match, error) {
	found := make(map[string][]match, len(names))
	for _, column := range ref.Names {
		// Compared in its own type, the column can use its index.
		wanted, stored, sqlType := names, field("l", column)+"::text", "text"
		if model.IsInteger(&column.Type) {
			wanted, stored, sqlType = filtered(names, isInteger), field("l", column), "bigint"
		} else if column.Type.IsText() {
			stored, sqlType = field("l", column), column.Type.Plain
		}
		if len(wanted) == 0 {
			continue
		}
		var st statement
		sql := "SELECT " + field("l", column) + "::text, " + field("l", ref.Target) + "::text, " + ref.Live + " FROM " + ref.Table.SQL() + " l WHERE " +
			and(s.inScope(&st, "l", ref.Scope), field("l", ref.Target)+" IS NOT NULL", stored+" IN (SELECT "+st.list(wanted)+"::"+sqlType+")")
		_, err := st.run(ctx, s.conn, sql, func(values [][]byte) {
			name := string(values[0])
			found[name] = withMatch(found[name], match{id: string(values[1]), live: isTrue(values[2])})
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}

// spellings maps at least the given folded names to the names that the table has
// for them. It reads all names once or, where they are too many to keep, each time.
func (s *session) spellings(ctx context.Context, ref *model.Reference, folded []string) (map[string][]string, error) {
	index := s.names[ref]
	if index == nil {
		index = &nameIndex{spellings: map[string][]string{}}
	} else if index.spellings != nil {
		return index.spellings, nil
	}
	wanted := make(map[string][]string, len(folded))
	for _, name := range folded {
		wanted[name] = nil
	}
	var st statement
	names := mapped(ref.Names, func(column *catalog.Column) string { return field("l", column) + "::text" })
	_, err := st.run(ctx, s.conn, "SELECT "+commas(names)+" FROM "+ref.Table.SQL()+" l WHERE "+s.inScope(&st, "l", ref.Scope), func(values [][]byte) {
		for _, value := range values {
			if len(value) == 0 {
				continue
			}
			name := string(value)
			key := fold(name)
			if known, ok := wanted[key]; ok && !slices.Contains(known, name) {
				wanted[key] = append(known, name)
			}
			if index.add(name); len(index.spellings) > maxIndexedNames {
				index.spellings = nil
			}
		}
	})
	if err == nil {
		s.names[ref] = index
	}
	return wanted, err
}

// createNames adds the rows' new names to their tables, each spelled as the first row has it, and fills the cells in.
func (s *session) createNames(ctx context.Context, rows []*row) error {
	for _, c := range s.table.Columns {
		var names []string
		users := map[string][]*row{}
		for _, r := range rows {
			if i := slices.IndexFunc(r.newNames, func(n newName) bool { return n.column == c }); i >= 0 {
				folded := fold(r.newNames[i].name)
				if users[folded] == nil {
					names = append(names, r.newNames[i].name)
				}
				users[folded] = append(users[folded], r)
			}
		}
		if len(names) == 0 {
			continue
		}
		found, err := s.create(ctx, c, names)
		if err != nil {
			return err
		}
		for _, name := range names {
			live := filtered(found[name], isLive)
			for _, r := range users[fold(name)] {
				if len(live) == 1 {
					r.cells[c.Place] = live[0].id
				} else {
					r.reject(rejection(c, codeMissingReference, nameNotCreated.With(excerpt(name))))
				}
			}
		}
	}
	return nil
}

// create adds the names that are still absent, as another column or another import may have added some.
func (s *session) create(ctx context.Context, c *model.Column, names []string) (map[string][]match, error) {
	ref := c.Reference
	found, err := s.findNames(ctx, ref, names)
	if err != nil {
		return nil, err
	}
	lacking := filtered(names, func(name string) bool { return !slices.ContainsFunc(found[name], isLive) })
	var st statement
	columns, values := []string{quote(ref.Names[0].Name)}, []string{st.list(lacking)}
	for _, a := range slices.Concat(ref.Scope, ref.OnCreate) {
		columns, values = append(columns, quote(a.Column.Name)), append(values, s.assigned(&st, a))
	}
	sql := "INSERT INTO " + ref.Table.SQL() + " AS t (" + commas(columns) + ") SELECT " + commas(values)
	if !ref.Table.Rules && !slices.ContainsFunc(ref.Table.Unique, isDeferrable) {
		sql += " ON CONFLICT DO NOTHING"
	}
	other := s.of(ref)
	recorder := other.newRecorder(&st, other.contentColumns())
	if recorder != nil {
		sql += " RETURNING NULL" + recorder.returning()
	}
	if _, err := st.run(ctx, s.conn, sql, func(values [][]byte) { recorder.add(0, "", c.Name, nil, values[1:]) }); err != nil {
		return nil, err
	}
	s.recorded = append(s.recorded, other.recorded...)
	// Read again, for a trigger that changes a name's case.
	if ref.Table.InsertTriggers {
		delete(s.names, ref)
	}
	for indexed, index := range s.names {
		for _, name := range lacking {
			if indexed.Table.Name == ref.Table.Name {
				index.add(name)
			}
		}
	}
	return s.findNames(ctx, ref, names)
}

func isDeferrable(index catalog.Index) bool { return index.Deferrable }
