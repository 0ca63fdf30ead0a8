package sheet

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Encoder turns row structs into the bytes of a segment. It is for one goroutine.
type Encoder struct {
	columns []encodedColumn
	cells   cellEncoder
	scratch []byte
	// shapes caches those of the values found in interfaces.
	shapes map[reflect.Type]*shape
	// wallClockCells is set where the rows are TextRows. Its zone is UTC.
	wallClockCells cellEncoder
}

type encodedColumn struct {
	field
	name      string
	described *Column
	// For a run-time column: its key, and addressable space for its value.
	key, holder reflect.Value
}

// cellEncoder appends one cell in a format's segment form.
type cellEncoder interface {
	startRow(buf []byte) []byte
	text(buf []byte, text string) []byte
	// number takes digits with a point. Those of a float are all that it has.
	number(buf, digits []byte, float bool) []byte
	boolean(buf []byte, truth bool) []byte
	date(buf []byte, t time.Time) []byte
	// isoDate is date, for a day that is written as 2006-01-02.
	isoDate(buf []byte, day string) []byte
	timestamp(buf []byte, t time.Time) []byte
	endRow(buf []byte, start int) []byte
}

func newCellEncoder(layout *Layout, zone *time.Location) cellEncoder {
	if layout.FileFormat == tasks.FormatXLSX {
		return &packedCells{mark: layout.Decimal[0], zone: zone}
	}
	return newDelimitedCells(layout, zone)
}

// Encoder fails where the layout's columns no longer fit the struct.
func (b *Binding) Encoder(layout *Layout) (*Encoder, error) {
	if err := b.Writable(); err != nil {
		return nil, err
	}
	zone, err := loadZone(layout.TimeZone)
	if err != nil {
		return nil, err
	}
	e := &Encoder{shapes: map[reflect.Type]*shape{}, cells: newCellEncoder(layout, zone)}
	if b.text {
		e.wallClockCells = newCellEncoder(layout, time.UTC)
	}
	for _, column := range layout.Columns {
		encoded := encodedColumn{name: column.Name}
		switch i := columnIndex(b.columns, column.Name); {
		case column.Extra && b.extra != nil:
			mapType := b.row.FieldByIndex(b.extra.path).Type
			encoded.field = *b.extra
			encoded.key, encoded.holder = reflect.ValueOf(column.Name).Convert(mapType.Key()), reflect.New(mapType.Elem()).Elem()
		case !column.Extra && i >= 0:
			encoded.field, encoded.described = b.fields[i], &b.columns[i]
		default:
			return nil, fmt.Errorf("%v has changed since the export began: there is no column %q", b.row, column.Name)
		}
		e.columns = append(e.columns, encoded)
	}
	return e, nil
}

// Append adds row, an addressable struct. After an error, buf is as it was.
func (e *Encoder) Append(buf []byte, row reflect.Value) ([]byte, error) {
	if e.wallClockCells != nil {
		return e.appendText(buf, *pointerTo[TextRow](row)), nil
	}
	start := len(buf)
	buf = e.cells.startRow(buf)
	for i := range e.columns {
		column := &e.columns[i]
		v := row.FieldByIndex(column.path)
		if column.key.IsValid() {
			if v = v.MapIndex(column.key); !v.IsValid() {
				buf = e.cells.text(buf, "")
				continue
			}
			column.holder.Set(v)
			v = column.holder
		}
		var err error
		if buf, err = e.appendValue(buf, v, &column.shape); err != nil {
			return buf[:start], fmt.Errorf("write column %q: %w", column.name, err)
		}
	}
	return e.cells.endRow(buf, start), nil
}

func (e *Encoder) appendValue(buf []byte, v reflect.Value, s *shape) ([]byte, error) {
	if s.pointer {
		if v.IsNil() {
			return e.cells.text(buf, ""), nil
		}
		v = v.Elem()
	}
	if s.nullable {
		if !v.Field(1).Bool() {
			return e.cells.text(buf, ""), nil
		}
		v = v.Field(0)
	}
	if s.marshals {
		marshaler, _ := reflect.TypeAssert[encoding.TextMarshaler](v.Addr())
		text, err := marshaler.MarshalText()
		return e.cells.text(buf, string(text)), err
	}
	switch s.class {
	case stringClass:
		return e.cells.text(buf, v.String()), nil
	case boolClass:
		return e.cells.boolean(buf, v.Bool()), nil
	case dateClass, timestampClass:
		return e.appendTime(buf, *pointerTo[time.Time](v), s.class), nil
	case dynamicClass:
		return e.appendDynamic(buf, v, s.dateOnly)
	case intClass:
		e.scratch = strconv.AppendInt(e.scratch[:0], v.Int(), 10)
	case uintClass:
		e.scratch = strconv.AppendUint(e.scratch[:0], v.Uint(), 10)
	case decimalClass:
		e.scratch = appendDecimal(e.scratch[:0], pointerTo[decimal.Decimal](v))
	default:
		f := v.Float()
		if e.scratch = strconv.AppendFloat(e.scratch[:0], f, 'f', -1, v.Type().Bits()); math.IsNaN(f) || math.IsInf(f, 0) {
			return e.cells.text(buf, string(e.scratch)), nil
		}
	}
	return e.cells.number(buf, e.scratch, s.class == floatClass), nil
}

// appendTime leaves the zero time empty, which is also how an empty cell is read.
func (e *Encoder) appendTime(buf []byte, t time.Time, c class) []byte {
	switch {
	case t.IsZero():
		return e.cells.text(buf, "")
	case c == dateClass:
		return e.cells.date(buf, t)
	}
	return e.cells.timestamp(buf, t)
}

func (e *Encoder) appendDynamic(buf []byte, v reflect.Value, dateOnly bool) ([]byte, error) {
	if v.IsNil() {
		return e.cells.text(buf, ""), nil
	}
	v = v.Elem()
	s := e.shapes[v.Type()]
	if s == nil {
		found, err := shapeOf(v.Type(), dateOnly)
		if err != nil || !found.writable() || found.class == dynamicClass {
			return buf, fmt.Errorf("%v needs a MarshalText method", v.Type())
		}
		s, e.shapes[v.Type()] = &found, &found
	}
	holder := reflect.New(v.Type()).Elem()
	holder.Set(v)
	return e.appendValue(buf, holder, s)
}

// appendDecimal keeps the number's scale, and allocates only for a long one.
func appendDecimal(buf []byte, d *decimal.Decimal) []byte {
	scale := -int(d.Exponent())
	if scale < 0 || d.NumDigits() > 18 {
		return append(buf, d.StringFixed(int32(max(scale, 0)))...)
	}
	coefficient := d.CoefficientInt64()
	if coefficient < 0 {
		buf, coefficient = append(buf, '-'), -coefficient
	}
	var space [20]byte
	digits := strconv.AppendInt(space[:0], coefficient, 10)
	switch whole := len(digits) - scale; {
	case scale == 0:
	case whole > 0:
		buf, digits = append(append(buf, digits[:whole]...), '.'), digits[whole:]
	default:
		for buf = append(buf, "0."...); whole < 0; whole++ {
			buf = append(buf, '0')
		}
	}
	return append(buf, digits...)
}
