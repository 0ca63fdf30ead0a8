// Package pgfast shortens pgx's way for the values that imports are made of. Left
// to itself, pgx spends longer on encoding a file than it takes to parse it.
package pgfast

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"
)

const copyHeader = "PGCOPY\n\377\r\n\000" + "\000\000\000\000" + "\000\000\000\000"

// Copy does what pgx's CopyFrom does. It finds the commonest types by a switch
// rather than by reflection, and returns a panic of the source as an error, where
// pgx would let it end the process.
func Copy(ctx context.Context, conn *pgx.Conn, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = pgx.Identifier{column}.Sanitize()
	}
	list := strings.Join(quoted, ", ")
	described, err := conn.PgConn().Prepare(ctx, "", "SELECT "+list+" FROM "+table.Sanitize(), nil)
	if err != nil {
		return 0, err
	}
	stream := &copyStream{types: conn.TypeMap(), rows: rows, pending: []byte(copyHeader)}
	for _, field := range described.Fields {
		stream.oids = append(stream.oids, field.DataTypeOID)
	}
	// Through a pipe, so that the source is left alone once Copy has returned.
	reader, writer := io.Pipe()
	failed := make(chan error, 1)
	go func() {
		err := stream.writeTo(writer)
		writer.CloseWithError(err)
		failed <- err
	}()
	tag, err := conn.PgConn().CopyFrom(ctx, reader, "COPY "+table.Sanitize()+" ("+list+") FROM STDIN BINARY")
	_ = reader.Close()
	if sourceErr := <-failed; sourceErr != nil && ctx.Err() == nil && !conn.IsClosed() {
		// In place of the server's "COPY failed", so that its type can be seen.
		return 0, sourceErr
	}
	return tag.RowsAffected(), err
}

type copyStream struct {
	types   *pgtype.Map
	oids    []uint32
	rows    pgx.CopyFromSource
	pending []byte
}

// writeTo returns only the source's errors: the pipe closes when the server has its own.
func (s *copyStream) writeTo(w io.Writer) (err error) {
	// Just under what pgconn sends in one message.
	const flushAt = 60 << 10
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	for s.rows.Next() {
		if err := s.appendRow(); err != nil {
			return err
		}
		if len(s.pending) >= flushAt {
			if _, closed := w.Write(s.pending); closed != nil {
				return nil
			}
			s.pending = s.pending[:0]
		}
	}
	if err := s.rows.Err(); err != nil {
		return err
	}
	_, _ = w.Write(s.pending)
	return nil
}

func (s *copyStream) appendRow() error {
	values, err := s.rows.Values()
	if err != nil {
		return err
	}
	if len(values) != len(s.oids) {
		return fmt.Errorf("a row has %d values for %d columns", len(values), len(s.oids))
	}
	buf := binary.BigEndian.AppendUint16(s.pending, uint16(len(values)))
	for i, value := range values {
		// The length of NULL, until there is a value.
		buf = append(buf, 0xff, 0xff, 0xff, 0xff)
		start, filled := len(buf), appendCommon(buf, s.oids[i], value)
		if filled == nil {
			if filled, err = s.appendAny(buf, s.oids[i], value); err != nil {
				return err
			}
		}
		if filled != nil {
			buf = filled
			binary.BigEndian.PutUint32(buf[start-4:], uint32(len(buf)-start))
		}
	}
	s.pending = buf
	return nil
}

// appendCommon returns nil for whatever it leaves to pgx, NULL included.
func appendCommon(buf []byte, oid uint32, value any) []byte {
	switch oid {
	case pgtype.TextOID, pgtype.VarcharOID:
		if text, ok := deref[string](value); ok {
			return append(buf, text...)
		}
		if text, ok := deref[pgtype.Text](value); ok && text.Valid {
			return append(buf, text.String...)
		}
	case pgtype.NumericOID:
		if number, ok := deref[decimal.Decimal](value); ok {
			return appendShort(buf, number)
		}
	case pgtype.BoolOID:
		if yes, ok := deref[bool](value); ok && yes {
			return append(buf, 1)
		} else if ok {
			return append(buf, 0)
		}
	case pgtype.DateOID:
		if moment, ok := deref[time.Time](value); ok {
			const day, daysBefore2000 = 24 * 60 * 60, 10957
			_, offset := moment.Zone()
			if local := moment.Unix() + int64(offset); local >= 0 && local < 1<<40 {
				return binary.BigEndian.AppendUint32(buf, uint32(local/day-daysBefore2000))
			}
		}
	}
	return nil
}

func deref[T any](value any) (plain T, ok bool) {
	if pointer, isPointer := value.(*T); isPointer && pointer != nil {
		return *pointer, true
	}
	plain, ok = value.(T)
	return plain, ok
}

// appendAny goes through text for a value with no binary form, such as a string
// for a uuid.
func (s *copyStream) appendAny(buf []byte, oid uint32, value any) ([]byte, error) {
	filled, err := s.types.Encode(oid, pgtype.BinaryFormatCode, value, buf)
	if err == nil {
		return filled, nil
	}
	var parsed any
	text, textErr := s.types.Encode(oid, pgtype.TextFormatCode, value, []byte{})
	if textErr != nil {
		return nil, err
	}
	if err := s.types.Scan(oid, pgtype.TextFormatCode, text, &parsed); err != nil {
		return nil, fmt.Errorf("%s a value for the type with OID %d: %w", unableToEncode, oid, err)
	}
	return s.types.Encode(oid, pgtype.BinaryFormatCode, parsed, buf)
}
