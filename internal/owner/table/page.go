package table

import (
	"encoding/binary"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

var textRowType = reflect.TypeFor[sheet.TextRow]()

// pageReader turns a query's rows into a TextPage.
type pageReader struct {
	// decoders has, for each column, the decoder of its binary form, or nil where Postgres's text will do.
	decoders []func(buf, value []byte) []byte
	text     []byte
	ends     []int
}

// binaryDecoders are for the types whose text depends on the session's settings, or is not a TextRow's.
var binaryDecoders = map[string]func(buf, value []byte) []byte{
	"bool": func(buf, value []byte) []byte { return strconv.AppendBool(buf, value[0] != 0) },
	"float4": func(buf, value []byte) []byte {
		return appendFloat(buf, float64(math.Float32frombits(binary.BigEndian.Uint32(value))), 32)
	},
	"float8": func(buf, value []byte) []byte {
		return appendFloat(buf, math.Float64frombits(binary.BigEndian.Uint64(value)), 64)
	},
	"date":        appendDate,
	"timestamp":   appendTimestamp,
	"timestamptz": appendTimestamp,
}

// newPageReader overwrites buffer.
func newPageReader(columns []*model.Column, rows int, buffer []byte) *pageReader {
	return &pageReader{text: buffer[:0], ends: make([]int, 0, rows*len(columns)), decoders: mapped(columns, func(c *model.Column) func(buf, value []byte) []byte {
		if c.Reference != nil || c.StoredValues != nil {
			return nil
		}
		return binaryDecoders[c.Stored.Type.Name]
	})}
}

func (p *pageReader) formats() []int16 {
	formats := make([]int16, len(p.decoders))
	for i, decode := range p.decoders {
		if decode != nil {
			formats[i] = pgtype.BinaryFormatCode
		}
	}
	return formats
}

func (p *pageReader) add(values [][]byte) {
	text, ends := p.text, p.ends
	for i, decode := range p.decoders {
		if decode != nil && values[i] != nil {
			text = decode(text, values[i])
		} else {
			text = append(text, values[i]...)
		}
		ends = append(ends, len(text))
	}
	p.text, p.ends = text, ends
}

func (p *pageReader) page() *sheet.TextPage {
	return &sheet.TextPage{Text: string(p.text), Ends: p.ends, Width: len(p.decoders)}
}

func appendFloat(buf []byte, f float64, bits int) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(buf, "Infinity"...)
	case math.IsInf(f, -1):
		return append(buf, "-Infinity"...)
	}
	return strconv.AppendFloat(buf, f, 'f', -1, bits)
}

// postgresEpoch is 2000-01-01, in Unix time.
const postgresEpoch = 946_684_800

func appendDate(buf, value []byte) []byte {
	const day = 24 * 60 * 60
	switch days := int32(binary.BigEndian.Uint32(value)); days {
	case math.MaxInt32:
		return append(buf, "infinity"...)
	case math.MinInt32:
		return append(buf, "-infinity"...)
	default:
		return grid.AppendDate(buf, time.Unix(postgresEpoch+int64(days)*day, 0).UTC())
	}
}

func appendTimestamp(buf, value []byte) []byte {
	switch micros := int64(binary.BigEndian.Uint64(value)); micros {
	case math.MaxInt64:
		return append(buf, "infinity"...)
	case math.MinInt64:
		return append(buf, "-infinity"...)
	default:
		return time.Unix(postgresEpoch+micros/1e6, micros%1e6*1e3).UTC().AppendFormat(buf, time.RFC3339Nano)
	}
}
