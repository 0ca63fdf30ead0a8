package table

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// predict works out what new rows will hold, so that they can be recorded although COPY
// returns nothing. It adds the columns whose defaults it has evaluated, and returns the
// function that records the rows. That is nil where only an INSERT can tell.
func (w *writer) predict(ctx context.Context, rows []*row, columns []insertedColumn) (_ []insertedColumn, record func(), err error) {
	var st statement
	r := w.newRecorder(&st, w.contentColumns())
	given := func(stored *catalog.Column) int {
		return slices.IndexFunc(columns, func(c insertedColumn) bool { return c.stored == stored })
	}
	defaulted := slices.Compact(filtered(r.reads, func(stored *catalog.Column) bool { return given(stored) < 0 && stored.HasDefault() }))
	if possible, err := w.mayPredict(ctx, defaulted); !possible {
		return columns, nil, err
	}

	// Postgres is asked for the fields that it would write otherwise than the file does.
	values := make([]func(i int) string, len(r.fields))
	var asked []int
	for field, stored := range r.reads {
		switch place := given(stored); {
		case r.fields[field].Stored == "":
		case place < 0 && !stored.HasDefault():
			values[field] = func(int) string { return absent }
		case place >= 0 && columns[place].fromFile && w.table.ColumnOf(stored.Name).StoredValues == nil:
			values[field] = asStored(columns[place])
		}
		if values[field] == nil {
			asked = append(asked, field)
		}
	}
	if len(asked) > 0 {
		source := mapped(slices.Compact(mapped(asked, func(field int) *catalog.Column { return r.reads[field] })), func(stored *catalog.Column) string {
			value := "NULL"
			if place := given(stored); place >= 0 {
				value = st.texts(len(rows), columns[place].at)
			} else if stored.Identity != "" {
				value = "nextval(" + st.value(stored.Sequence, "regclass") + ")"
			} else if stored.Default != "" {
				value = stored.Default
			}
			return "(" + value + ")::" + roundingType(&stored.Type) + " AS " + quote(stored.Name)
		})
		// Beside a set-returning call, a volatile default is evaluated for each row.
		source = append(source, "generate_series(1, "+strconv.Itoa(len(rows))+`) AS "#"`)
		answers := make([]string, 0, len(rows)*len(asked))
		sql := "SELECT " + commas(mapped(asked, func(field int) string { return r.selected[field] })) + " FROM (SELECT " + commas(source) + " OFFSET 0) t"
		if _, err := st.run(ctx, w.conn, sql, func(row [][]byte) {
			for _, value := range row {
				answers = append(answers, textOrAbsent(value))
			}
		}); err != nil {
			return nil, nil, err
		}
		for place, field := range asked {
			values[field] = func(i int) string { return answers[i*len(asked)+place] }
			if r.fields[field].Stored != "" && slices.Contains(defaulted, r.reads[field]) {
				columns = append(columns, insertedColumn{stored: r.reads[field], at: values[field]})
			}
		}
	}
	return columns, func() {
		for i, row := range rows {
			r.addTexts(row.number, tasks.ActionInsert, "", false, func(field int) (before, after string) { return changes.Null, values[field](i) })
		}
	}, nil
}

// independentCall matches the calls in a default whose result does not depend on the rows before.
var independentCall = regexp.MustCompile(`\b(nextval|now|timezone|clock_timestamp|transaction_timestamp|gen_random_uuid|uuid_generate_v4|uuidv[47])\(`)

// mayPredict reports whether rows are stored as they are sent, and the role may send the values of these defaults.
func (w *writer) mayPredict(ctx context.Context, defaulted []*catalog.Column) (may bool, err error) {
	unforeseeable := func(c *catalog.Column) bool {
		return c.Generated || functionCall.MatchString(independentCall.ReplaceAllString(c.Default, "("))
	}
	// A parent that is among the same rows has no name until they are in.
	if w.table.Stored.InsertTriggers || len(w.table.Parents()) > 0 || slices.ContainsFunc(defaulted, unforeseeable) {
		return false, nil
	}
	if len(defaulted) == 0 {
		return true, nil
	}
	err = w.conn.QueryRow(ctx, `
		SELECT bool_and(has_column_privilege($1::text, name, 'INSERT') AND has_sequence_privilege(nullif(sequence, ''), 'USAGE, UPDATE') IS NOT FALSE)
		FROM unnest($2::text[], $3::text[]) AS c(name, sequence)`, w.table.Stored.SQL(),
		mapped(defaulted, func(c *catalog.Column) string { return c.Name }), mapped(defaulted, func(c *catalog.Column) string { return c.Sequence })).Scan(&may)
	return may, err
}

// roundingType is the type whose cast rounds a value as storing does. For strings that would cut what storing refuses.
func roundingType(t *catalog.Type) string {
	element := t
	if t.Element != nil {
		element = t.Element
	}
	if element.Name == "varchar" || element.Name == "varbit" {
		return t.Plain
	}
	return t.SQL
}

// asStored gives a file's values as Postgres writes them, or is nil for a type of which only Postgres can tell that.
func asStored(c insertedColumn) func(i int) string {
	t := &c.stored.Type
	_, scale, limited := t.Numeric()
	switch {
	case t.Domain || scale < 0:
	case limited:
		return func(i int) string { return withScale(c.at(i), scale) }
	case slices.Contains([]string{"text", "varchar", "int2", "int4", "int8", "numeric", "bool", "date", "uuid"}, t.Name) || t.Enum != nil:
		return c.at
	}
	return nil
}

// withScale adds or drops trailing zeros. No other digit is past the scale, since such a cell is rounded or rejected.
func withScale(number string, scale int) string {
	whole, fraction, _ := strings.Cut(number, ".")
	switch {
	case len(fraction) == scale || number == absent || number == "NaN":
		return number
	case scale == 0:
		return whole
	}
	return whole + "." + (fraction + strings.Repeat("0", scale))[:scale]
}
