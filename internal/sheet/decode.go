package sheet

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Decoder fills row structs from records. It is for one goroutine.
type Decoder struct {
	// parsers and setters have one entry for each of the plan's columns.
	parsers []parser
	setters []setter
	// secret marks the columns whose cell is that of a sensitive one.
	secret []bool
	value  parsed
	// keyColumn is the one that a repeated key is reported at, or -1, and key names them all.
	keyColumn int
	key       tasks.Text
	// text is set where the rows are TextRows.
	text *textSetter
	// cleanMessages is keyed by their English.
	cleanMessages map[string]tasks.Text
}

// Decoder fails where the plan's columns no longer fit the struct.
func (b *Binding) Decoder(plan *Plan) (*Decoder, error) {
	if err := b.Readable(); err != nil {
		return nil, err
	}
	d, err := newDecoder(b.columns, plan)
	if err != nil {
		return nil, fmt.Errorf("%v has changed since the file was scanned: %w", b.row, err)
	}
	for _, planned := range plan.Columns {
		d.setters = append(d.setters, setter{field: b.fields[columnIndex(b.columns, planned.Name)]})
	}
	if b.text {
		d.text = &textSetter{width: len(b.columns)}
	}
	return d, nil
}

// newDecoder makes one that parses and explains, but has no struct to fill.
func newDecoder(columns []Column, plan *Plan) (*Decoder, error) {
	zone, err := loadZone(plan.TimeZone)
	if err != nil {
		return nil, err
	}
	d := &Decoder{}
	var secretPositions []int
	for _, planned := range plan.Columns {
		i := columnIndex(columns, planned.Name)
		if i < 0 || columns[i].Type != planned.Type {
			return nil, fmt.Errorf("there is no %s column %q", planned.Type, planned.Name)
		}
		if d.parsers = append(d.parsers, newParser(columns[i], planned, zone)); columns[i].Sensitive {
			secretPositions = append(secretPositions, planned.Position)
		}
	}
	for _, planned := range plan.Columns {
		d.secret = append(d.secret, slices.Contains(secretPositions, planned.Position))
	}
	for _, column := range columns {
		if column.Required && d.indexOf(column.Name) < 0 {
			return nil, fmt.Errorf("the required column %q was not looked for", column.Name)
		}
	}
	var key []Column
	d.keyColumn = -1
	for i := range d.parsers {
		if d.parsers[i].Key {
			d.keyColumn, key = i, append(key, d.parsers[i].Column)
		}
	}
	d.key = label(key...)
	return d, nil
}

func (d *Decoder) indexOf(column string) int {
	for i := range d.parsers {
		if d.parsers[i].Name == column {
			return i
		}
	}
	return -1
}

// Decode fills row, an addressable zero struct, or tells why the record is rejected.
func (d *Decoder) Decode(record *Record, row reflect.Value) *tasks.RowError {
	if record.fault != nil {
		return d.reject(record, -1, record.fault)
	}
	if d.text != nil {
		return d.decodeText(record, pointerTo[TextRow](row))
	}
	var rejection *tasks.RowError
	for i, cell := range record.cells {
		f := d.parsers[i].parse(cell, &d.value)
		// A preview's decoder has no struct to fill.
		if f == nil && !d.value.empty && d.setters != nil {
			f = d.setters[i].set(row, &d.value)
			if f != nil && d.setters[i].unmarshals {
				rejection = also(rejection, new(d.Explain(record, d.parsers[i].Name, f.code, f.message)))
				continue
			}
		}
		if f != nil {
			rejection = also(rejection, d.reject(record, i, f))
		}
	}
	return d.withRepeat(rejection, record)
}

// withRepeat adds a repeated key to the reasons that a record's cells gave.
func (d *Decoder) withRepeat(rejection *tasks.RowError, record *Record) *tasks.RowError {
	if record.repeats == 0 {
		return rejection
	}
	return also(rejection, d.reject(record, d.keyColumn, duplicateKey(record.repeats, d.key)))
}

// also adds a reason to a row's rejection, which may be nil so far.
func also(rejection, reason *tasks.RowError) *tasks.RowError {
	if rejection == nil {
		return reason
	}
	rejection.Also = append(rejection.Also, *reason)
	return rejection
}

// setter stores values in one field.
type setter struct {
	field
	// slab holds what pointers will point to, so that they share an allocation.
	slab reflect.Value
	used int
}

func (s *setter) set(row reflect.Value, v *parsed) *fault {
	target := row.FieldByIndex(s.path)
	if s.pointer {
		if s.used%slabRows == 0 {
			s.slab = reflect.MakeSlice(reflect.SliceOf(target.Type().Elem()), slabRows, slabRows)
		}
		element := s.slab.Index(s.used % slabRows)
		s.used++
		target.Set(element.Addr())
		target = element
	}
	if s.nullable {
		target.Field(1).SetBool(true)
		target = target.Field(0)
	}
	if s.unmarshals {
		return unmarshal(target, v.text)
	}
	switch s.class {
	case stringClass:
		target.SetString(v.text)
	case boolClass:
		target.SetBool(v.truth)
	case decimalClass:
		*pointerTo[decimal.Decimal](target) = v.number.Decimal()
	case dateClass, timestampClass:
		*pointerTo[time.Time](target) = v.time
	default:
		return setNumber(target, s.class, v)
	}
	return nil
}

func pointerTo[T any](v reflect.Value) *T {
	pointer, _ := reflect.TypeAssert[*T](v.Addr())
	return pointer
}

func setNumber(target reflect.Value, c class, v *parsed) *fault {
	switch c {
	case intClass:
		if n, ok := v.number.Int64(); ok && !target.OverflowInt(n) {
			target.SetInt(n)
			return nil
		}
	case uintClass:
		if n, ok := v.number.Uint64(); ok && !target.OverflowUint(n) {
			target.SetUint(n)
			return nil
		}
	default:
		if f, ok := v.number.Float(target.Type().Bits()); ok {
			target.SetFloat(f)
			return nil
		}
	}
	return &outOfRange
}

func unmarshal(target reflect.Value, text string) *fault {
	unmarshaler, _ := reflect.TypeAssert[encoding.TextUnmarshaler](target.Addr())
	err := unmarshaler.UnmarshalText([]byte(text))
	if err == nil {
		return nil
	}
	if rejection, ok := errors.AsType[*tasks.Rejection](err); ok {
		return &fault{cmp.Or(rejection.Code, "invalid_value"), rejection.Message}
	}
	return invalidValue(strings.TrimSpace(scrub(err.Error(), spellingsOf(text))))
}
