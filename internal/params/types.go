package params

import (
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	generator "github.com/invopop/jsonschema"
	"github.com/shopspring/decimal"
)

// selfEncoded describes the types whose JSON is not that of their fields.
func selfEncoded(t reflect.Type) *generator.Schema {
	pointer := reflect.PointerTo(t)
	_, describesItself := pointer.MethodByName("JSONSchema")
	switch {
	case t == reflect.TypeFor[time.Time]() || describesItself:
		return nil
	case t == reflect.TypeFor[decimal.Decimal]():
		return &generator.Schema{Extras: map[string]any{"type": []string{"string", "number"}}}
	case pointer.Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &generator.Schema{}
	case pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return &generator.Schema{Type: "string"}
	}
	return nil
}

// refersToItself finds the types whose schema cannot be written inline.
func refersToItself(t reflect.Type, enclosing []reflect.Type) bool {
	if slices.Contains(enclosing, t) {
		return true
	}
	enclosing = append(enclosing, t)
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return refersToItself(t.Elem(), enclosing)
	case reflect.Struct:
		for field := range t.Fields() {
			if (field.IsExported() || field.Anonymous) && refersToItself(field.Type, enclosing) {
				return true
			}
		}
	default:
	}
	return false
}
