package table

import (
	"cmp"
	"context"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/catalog"
)

// absent stands in a row for a cell that the file lacks, and is sent as NULL. No cell holds a NUL.
const absent = "\x00"

// statement collects the parameters of one statement while its SQL is written.
// Values travel as text and are cast by Postgres, so that any type works.
//
// Parameters stand in subqueries, which hides them from the planner. Statistics
// that predate an import, or know nothing of a new tenant, would otherwise make
// it scan the table for every batch.
type statement struct {
	values [][]byte
	types  []uint32
	// resultFormats has one entry for each column, or none where all are text.
	resultFormats []int16
}

func (s *statement) add(value []byte, oid uint32) string {
	s.values, s.types = append(s.values, value), append(s.types, oid)
	return "$" + strconv.Itoa(len(s.values))
}

// value adds a text, or NULL for absent, as a value of a type.
func (s *statement) value(text, sqlType string) string {
	var value []byte
	if text != absent {
		value = append([]byte{}, text...)
	}
	return "(SELECT " + s.add(value, pgtype.TextOID) + "::" + sqlType + ")"
}

func arrayHeader(length int, element uint32, room int) []byte {
	buf := make([]byte, 0, 20+room)
	for _, word := range [...]uint32{1, 0, element, uint32(length), 1} {
		buf = binary.BigEndian.AppendUint32(buf, word)
	}
	return buf
}

// texts adds a list, and returns the set-returning call that yields it.
func (s *statement) texts(length int, at func(i int) string) string {
	const null = 1<<32 - 1
	buf := arrayHeader(length, pgtype.TextOID, 16*length)
	for i := range length {
		if text := at(i); text == absent {
			buf = binary.BigEndian.AppendUint32(buf, null)
		} else {
			buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(text))), text...)
		}
	}
	return "unnest((SELECT " + s.add(buf, pgtype.TextArrayOID) + "))"
}

func (s *statement) list(texts []string) string {
	return s.texts(len(texts), func(i int) string { return texts[i] })
}

// ordinals is like texts, for the numbers from 0.
func (s *statement) ordinals(length int) string {
	buf := arrayHeader(length, pgtype.Int4OID, 8*length)
	for i := range length {
		buf = binary.BigEndian.AppendUint64(buf, 4<<32|uint64(i))
	}
	return "unnest((SELECT " + s.add(buf, pgtype.Int4ArrayOID) + "))"
}

// run plans the statement afresh, since an import changes the table's size. It
// hands each row of the result to visit, and returns the number of rows affected.
func (s *statement) run(ctx context.Context, conn *pgx.Conn, sql string, visit func(values [][]byte)) (int, error) {
	result := conn.PgConn().ExecParams(ctx, sql, s.values, s.types, []int16{pgtype.BinaryFormatCode}, s.resultFormats)
	for result.NextRow() {
		if visit != nil {
			visit(result.Values())
		}
	}
	tag, err := result.Close()
	return int(tag.RowsAffected()), err
}

func exec(ctx context.Context, conn *pgx.Conn, sql string) error {
	return conn.PgConn().Exec(ctx, sql).Close()
}

// number reads an integer of a result. NULL is 0.
func number(value []byte) int {
	n, _ := strconv.Atoi(string(value))
	return n
}

func isTrue(value []byte) bool { return len(value) > 0 && value[0] == 't' }

func textOrAbsent(value []byte) string {
	if value == nil {
		return absent
	}
	return string(value)
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// field names a column of a table's alias.
func field(alias string, column *catalog.Column) string { return alias + "." + quote(column.Name) }

func and(conditions ...string) string {
	return "(" + cmp.Or(strings.Join(conditions, " AND "), "true") + ")"
}

func or(conditions ...string) string {
	return "(" + cmp.Or(strings.Join(conditions, " OR "), "false") + ")"
}

func commas(items []string) string { return strings.Join(items, ", ") }

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func filtered[T any](items []T, keep func(T) bool) []T {
	kept := make([]T, 0, len(items))
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
