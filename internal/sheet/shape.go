package sheet

import (
	"encoding"
	"fmt"
	"reflect"
	"time"

	"github.com/shopspring/decimal"
)

// class is the way in which a Go type is read and written.
type class uint8

const (
	opaqueClass class = iota // only through its text methods
	stringClass
	intClass
	uintClass
	floatClass
	boolClass
	decimalClass
	dateClass
	timestampClass
	dynamicClass // an interface, looked at for each value
)

// shape is what Bind learns of a field's type.
type shape struct {
	// base is the type inside any pointer and nullable wrapper.
	base  reflect.Type
	class class
	// nullable is a struct of a value and Valid, such as sql.NullString.
	pointer, nullable    bool
	unmarshals, marshals bool
	dateOnly             bool
}

var (
	timeType    = reflect.TypeFor[time.Time]()
	decimalType = reflect.TypeFor[decimal.Decimal]()
)

func shapeOf(t reflect.Type, dateOnly bool) (shape, error) {
	s := shape{base: t, dateOnly: dateOnly}
	if s.pointer = t.Kind() == reflect.Pointer; s.pointer {
		s.base = t.Elem()
	}
	if isNullable(s.base) {
		if inner, err := shapeOf(s.base.Field(0).Type, dateOnly); err == nil && !inner.pointer && !inner.nullable {
			inner.pointer, inner.nullable = s.pointer, true
			return inner, nil
		}
	}
	switch {
	case s.base == timeType && dateOnly:
		s.class = dateClass
	case s.base == timeType:
		s.class = timestampClass
	case s.base == decimalType:
		s.class = decimalClass
	default:
		methods := reflect.PointerTo(s.base)
		s.unmarshals = methods.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
		s.marshals = methods.Implements(reflect.TypeFor[encoding.TextMarshaler]())
		s.class = classOf(s.base)
	}
	if !s.readable() && !s.writable() {
		return s, fmt.Errorf("%v cannot be a column: use a string, a number, a bool, decimal.Decimal, time.Time, or a type with UnmarshalText and MarshalText", t)
	}
	return s, nil
}

func isNullable(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).IsExported() &&
		t.Field(1).Name == "Valid" && t.Field(1).Type.Kind() == reflect.Bool
}

func classOf(t reflect.Type) class {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.String:
		return stringClass
	case t.Kind() == reflect.Bool:
		return boolClass
	case t.Kind() == reflect.Interface:
		return dynamicClass
	case zero.CanInt():
		return intClass
	case zero.CanUint():
		return uintClass
	case zero.CanFloat():
		return floatClass
	}
	return opaqueClass
}

func (s *shape) readable() bool { return s.class != opaqueClass || s.unmarshals }

func (s *shape) writable() bool { return s.class != opaqueClass || s.marshals }

func (s *shape) columnType() string {
	if s.unmarshals {
		return TypeText
	}
	switch s.class {
	case intClass, uintClass:
		return TypeInteger
	case floatClass, decimalClass:
		return TypeDecimal
	case boolClass:
		return TypeBoolean
	case dateClass:
		return TypeDate
	case timestampClass:
		return TypeTimestamp
	}
	return TypeText
}
