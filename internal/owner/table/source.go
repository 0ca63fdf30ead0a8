package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
)

// source is a list of rows in a statement, under the alias f, to be joined to the
// table under the alias t. Its fields have names such as "#3", so that the bare
// column names of an index's expression or a check can only mean the table's.
type source struct {
	*session
	*statement
	length int
	fields []string
	// columnValues has the SQL of a typed value for each column of the table that rows are found by.
	columnValues map[string]string
}

const ordinal = `f."#"`

// newSource makes the scope a part of each row. As a filter on the table alone, it
// could lead the planner to walk a tenant's rows and search the list for each.
func (s *session) newSource(length int) *source {
	f := &source{session: s, statement: &statement{}, length: length, columnValues: map[string]string{}}
	f.fields = []string{f.ordinals(length) + ` AS "#"`}
	for _, a := range s.table.Scope {
		f.columnValues[a.Column.Name] = f.addField(s.assigned(f.statement, a))
	}
	return f
}

func (f *source) addField(sql string) string {
	name := `"#` + strconv.Itoa(len(f.fields)) + `"`
	f.fields = append(f.fields, sql+" AS "+name)
	return "f." + name
}

// addTexts adds a field of type text, and returns its name.
func (f *source) addTexts(at func(i int) string) string { return f.addField(f.texts(f.length, at)) }

// findBy adds the values by which rows are found.
func (f *source) findBy(column *catalog.Column, at func(i int) string) {
	f.columnValues[column.Name] = "nullif(" + f.addTexts(at) + ", '')::" + column.Type.Plain
}

// keySource has the keys of rows of a file.
func (s *session) keySource(rows []*row) *source {
	f := s.newSource(len(rows))
	for _, c := range s.table.Key {
		f.findBy(c.Stored, func(i int) string { return rows[i].cells[c.Place] })
	}
	return f
}

func (f *source) from() string { return "(SELECT " + commas(f.fields) + " OFFSET 0) f" }

// matches is the condition for t to be the actor's row that f stands for. It
// compares as the index does, and so can use it.
func (f *source) matches(index *catalog.Index) string {
	if index == nil {
		return "false"
	}
	conditions := []string{f.table.Live()}
	for _, part := range index.Parts {
		conditions = append(conditions, collated(part, part.SQL)+" "+part.Equals+" "+f.indexValue(index, part))
	}
	for _, a := range f.table.Scope {
		if !slices.Contains(index.Columns(), a.Column.Name) {
			conditions = append(conditions, field("t", a.Column)+" = "+f.columnValues[a.Column.Name])
		}
	}
	return and(conditions...)
}

func collated(part catalog.IndexPart, sql string) string {
	if part.Collation == "" {
		return "(" + sql + ")"
	}
	return "((" + sql + ") COLLATE " + part.Collation + ")"
}

// indexValue is what a part of an index would hold for f.
func (f *source) indexValue(index *catalog.Index, part catalog.IndexPart) string {
	if part.Column != "" {
		return f.columnValues[part.Column]
	}
	columns := mapped(index.Reads, func(name string) string { return f.columnValues[name] + " AS " + quote(name) })
	return "(SELECT " + part.SQL + " FROM (SELECT " + commas(columns) + ") k)"
}

// joined is a FROM list with what is selected of each row's match, which is looked up by the index.
func (f *source) joined(index *catalog.Index, selected ...string) string {
	return f.from() + " LEFT JOIN LATERAL (SELECT " + commas(selected) + " FROM " + f.table.Stored.SQL() + " t WHERE " + f.matches(index) + " OFFSET 0) t ON true"
}

// identityColumns are those of the table's identity, less the scope's.
func (s *session) identityColumns() []*catalog.Column {
	return s.table.Unscoped(s.table.Identity().Reads)
}

// identityOfT is the select list of a row's identity.
func (s *session) identityOfT() []string {
	return mapped(s.identityColumns(), func(column *catalog.Column) string { return field("t", column) })
}

// appendIdentity joins the values that identityOfT selects.
func appendIdentity(buf []byte, values [][]byte) []byte {
	for _, value := range values {
		buf = append(append(buf, value...), 0)
	}
	return buf
}

// identitySource has rows of the table by their identities, each a list of values.
func (s *session) identitySource(identities [][]string) *source {
	f := s.newSource(len(identities))
	for place, column := range s.identityColumns() {
		f.columnValues[column.Name] = f.addTexts(func(i int) string { return identities[i][place] }) + "::" + column.Type.Plain
	}
	return f
}

// splitIdentities undoes appendIdentity for any number of rows.
func (s *session) splitIdentities(joined []byte) [][]string {
	values := strings.Split(string(joined), "\x00")
	return slices.Collect(slices.Chunk(values[:len(values)-1], len(s.identityColumns())))
}

// shown is the SQL of a column of t as a file has it: a word of its values, a look-up's name, or else the value.
func (s *session) shown(st *statement, c *model.Column) string {
	stored := field("t", c.Stored)
	switch ref := c.Reference; {
	case ref != nil:
		return "(SELECT " + field("l", ref.Names[0]) + "::text FROM " + ref.Table.SQL() + " l WHERE " +
			and(field("l", ref.Target)+" = "+stored, s.inScope(st, "l", ref.Scope)) + " LIMIT 1)"
	case c.StoredValues != nil:
		plain := c.Stored.Type.Plain
		return "CASE " + stored + "::" + plain + strings.Join(mapped(c.Sheet.Enum, func(word string) string {
			return " WHEN " + st.value(c.StoredValues[word], plain) + " THEN " + st.value(word, "text")
		}), "") + " ELSE " + stored + "::text END"
	}
	return stored
}
