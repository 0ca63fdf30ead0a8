package table

import (
	"context"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// insertedColumn gives a column's value in each new row, absent for NULL.
type insertedColumn struct {
	stored *catalog.Column
	at     func(i int) string
	// fromFile says that each value is a cell or empty, and none a default or an assignment.
	fromFile bool
}

// insert adds rows in their order, by COPY unless Postgres refuses that or the rows must be read back.
func (w *writer) insert(ctx context.Context, rows []*row) error {
	if len(rows) == 0 {
		return nil
	}
	w.hasInserted = true
	columns, err := w.insertedColumns(ctx, rows)
	if err != nil {
		return err
	}
	canCopy := len(columns) > 0 && !w.table.Stored.RowSecurity && !w.table.Stored.Rules
	var record func()
	if canCopy && w.recording {
		if columns, record, err = w.predict(ctx, rows, columns); err != nil {
			return err
		}
		canCopy = record != nil
	}
	var count int
	if canCopy {
		count, err = w.copyRows(ctx, len(rows), columns, record)
	} else {
		count, err = w.insertSelect(ctx, rows, columns)
	}
	switch {
	case err != nil:
		return err
	case count < len(rows):
		return errSkipped
	}
	return w.advanceSequences(ctx, rows, w.table.Columns)
}

func columnList(columns []insertedColumn) string {
	return " (" + commas(mapped(columns, func(c insertedColumn) string { return quote(c.stored.Name) })) + ")"
}

// copyRows calls meanwhile, unless it is nil, while Postgres works on the rows.
func (w *writer) copyRows(ctx context.Context, rows int, columns []insertedColumn, meanwhile func()) (int, error) {
	var running sync.WaitGroup
	defer running.Wait()
	if meanwhile != nil {
		running.Go(meanwhile)
	}
	tag, err := w.conn.PgConn().CopyFrom(ctx, &copyText{columns: columns, rows: rows}, "COPY "+w.table.Stored.SQL()+columnList(columns)+" FROM STDIN")
	return int(tag.RowsAffected()), err
}

func (w *writer) insertSelect(ctx context.Context, rows []*row, columns []insertedColumn) (int, error) {
	var st statement
	values := mapped(columns, func(c insertedColumn) string { return st.texts(len(rows), c.at) + "::" + c.stored.Type.Plain })
	source := columnList(columns) + " SELECT " + commas(values)
	if len(columns) == 0 {
		source = " SELECT FROM generate_series(1, " + strconv.Itoa(len(rows)) + ")"
	}
	recorder, next := w.newRecorder(&st, w.contentColumns()), 0
	if recorder != nil {
		source += " RETURNING NULL" + recorder.returning()
	}
	return st.run(ctx, w.conn, "INSERT INTO "+w.table.Stored.SQL()+" AS t"+source, func(values [][]byte) {
		recorder.add(rows[next].number, tasks.ActionInsert, "", nil, values[1:])
		next++
	})
}

func (w *writer) insertedColumns(ctx context.Context, rows []*row) (columns []insertedColumn, err error) {
	for i := range w.table.Stored.Columns {
		stored := &w.table.Stored.Columns[i]
		c, filled := w.table.ColumnOf(stored.Name), 0
		if c != nil && !c.ReadOnly {
			for _, r := range rows {
				if hasValue(r.cells[c.Place]) {
					filled++
				}
			}
		}
		// fallback gives the value of a row that has none. Nil leaves that to the table.
		var fallback func(i int) string
		a := model.AssignmentTo(slices.Concat(w.table.Scope, w.table.OnInsert), stored.Name)
		switch {
		case a != nil && a.Variable == model.UUID:
			ids := mapped(rows, func(*row) string { return w.valueOf(*a) })
			fallback = func(i int) string { return ids[i] }
		case a != nil:
			value := w.valueOf(*a)
			fallback = func(int) string { return value }
		case c != nil && c.AllowEmpty && !stored.HasDefault():
			fallback = func(int) string { return "" }
		case filled > 0 && filled < len(rows) && stored.Default != "":
			if fallback, err = w.defaults(ctx, rows, c, len(rows)-filled); err != nil {
				return nil, err
			}
		case filled > 0:
			fallback = func(int) string { return absent }
		}
		if filled > 0 {
			columns = append(columns, insertedColumn{stored, func(i int) string {
				if cell := rows[i].cells[c.Place]; hasValue(cell) {
					return cell
				}
				return fallback(i)
			}, filled == len(rows) || a == nil && stored.Default == ""})
		} else if fallback != nil {
			columns = append(columns, insertedColumn{stored, fallback, false})
		}
	}
	return columns, nil
}

// defaults evaluates a column's default for each row without a value, since COPY has no way to ask for it in only some.
func (w *writer) defaults(ctx context.Context, rows []*row, c *model.Column, count int) (func(i int) string, error) {
	var st statement
	values, i := make([]string, len(rows)), 0
	sql := "SELECT (" + c.Stored.Default + ")::" + c.Stored.Type.Plain + " FROM generate_series(1, " + strconv.Itoa(count) + ")"
	_, err := st.run(ctx, w.conn, sql, func(result [][]byte) {
		for hasValue(rows[i].cells[c.Place]) {
			i++
		}
		values[i] = textOrAbsent(result[0])
		i++
	})
	return func(i int) string { return values[i] }, err
}

// copyText writes rows in COPY's text format as they are read, so that Postgres works meanwhile.
type copyText struct {
	columns    []insertedColumn
	rows, next int
	buf        []byte
	sent       int
}

func (c *copyText) Read(p []byte) (int, error) {
	if c.sent == len(c.buf) {
		c.buf, c.sent = c.buf[:0], 0
		for ; c.next < c.rows && len(c.buf) < len(p)/2+1; c.next++ {
			for _, column := range c.columns {
				c.buf = append(appendCopyValue(c.buf, column.at(c.next)), '\t')
			}
			c.buf[len(c.buf)-1] = '\n'
		}
		if len(c.buf) == 0 {
			return 0, io.EOF
		}
	}
	n := copy(p, c.buf[c.sent:])
	c.sent += n
	return n, nil
}

var copyEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendCopyValue(buf []byte, value string) []byte {
	if value == absent {
		return append(buf, `\N`...)
	}
	start := 0
	for i := range len(value) {
		if escape := copyEscapes[value[i]]; escape != 0 {
			buf, start = append(append(buf, value[start:i]...), '\\', escape), i+1
		}
	}
	return append(buf, value[start:]...)
}

// advanceSequences moves a serial column's sequence past the ids that rows have
// brought. That cannot be rolled back, so a dry run leaves it.
func (w *writer) advanceSequences(ctx context.Context, rows []*row, columns []*model.Column) error {
	for _, c := range columns {
		if c.Stored.Sequence == "" || c.ReadOnly || w.dryRun {
			continue
		}
		var highest int64
		for _, r := range rows {
			id, _ := strconv.ParseInt(r.cells[c.Place], 10, 64)
			highest = max(highest, id)
		}
		if highest > 0 {
			if err := w.advanceSequence(ctx, c, highest); err != nil {
				return err
			}
		}
	}
	return nil
}

// advanceSequence draws the values one by one where the role may use the sequence but not set it.
func (w *writer) advanceSequence(ctx context.Context, c *model.Column, past int64) error {
	const mostDrawn = 10_000_000
	var moved bool
	err := w.conn.QueryRow(ctx, `
		SELECT CASE
			WHEN last >= $2 THEN true
			WHEN has_sequence_privilege(seq, 'UPDATE') THEN setval(seq, $2) IS NOT NULL
			WHEN $2 - last <= $3 THEN (SELECT count(*) > 0 FROM (SELECT nextval(seq) FROM generate_series(last + 1, $2)) drawn)
			ELSE false END
		FROM (SELECT seq, coalesce(pg_sequence_last_value(seq), nextval(seq)) AS last FROM (SELECT $1::text::regclass) s(seq) OFFSET 0) s`,
		c.Stored.Sequence, past, mostDrawn).Scan(&moved)
	if err == nil && !moved {
		return rejection(c, codeOutOfRange, idTooHigh)
	}
	return err
}
