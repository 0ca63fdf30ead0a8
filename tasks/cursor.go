package tasks

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

func fault(code string, cause error) error {
	return &Failure{Code: code, Message: seam.FaultyDefinition, Cause: cause}
}

func cursorStuck(cursor json.RawMessage) error {
	return fault("cursor_stuck", fmt.Errorf("the cursor does not advance past %s", cursor))
}

func cursorShared(cursor any) error {
	return fault("cursor_not_unique", fmt.Errorf("the cursor is not unique: two rows have %v; add a unique key to it", cursor))
}

func encodeCursor(cursor any, previous json.RawMessage) (json.RawMessage, error) {
	encoded, err := json.Marshal(cursor)
	if err != nil {
		return nil, fault("not_json", err)
	}
	if bytes.Equal(encoded, previous) {
		return nil, cursorStuck(previous)
	}
	return encoded, nil
}

func decodeCursor[C any](stored json.RawMessage) (cursor *C, err error) {
	if stored != nil {
		cursor = new(C)
		if err := json.Unmarshal(stored, cursor); err != nil {
			return nil, fault("not_json", fmt.Errorf("the stored value %s does not fit %T: %w", stored, *cursor, err))
		}
	}
	return cursor, nil
}

// survivesJSON refuses a type whose values would come back from a checkpoint
// changed: a resumed task would silently go on from the wrong place.
func survivesJSON(what string, t reflect.Type) error {
	if reason := lostInJSON(t, map[reflect.Type]bool{}); reason != "" {
		return fmt.Errorf("%s, a %s, does not survive JSON: %s", what, t, reason)
	}
	return nil
}

func lostInJSON(t reflect.Type, seen map[reflect.Type]bool) string {
	pointer := reflect.PointerTo(t)
	if seen[t] || pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return ""
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface, reflect.Chan, reflect.Func, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return "it holds a " + t.String()
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return lostInJSON(t.Elem(), seen)
	case reflect.Struct:
		for field := range t.Fields() {
			embedded := field.Anonymous && field.Type.Kind() == reflect.Struct
			if (!field.IsExported() && !embedded) || field.Tag.Get("json") == "-" {
				return "its field " + field.Name + " is unexported or left out"
			}
			if reason := lostInJSON(field.Type, seen); reason != "" {
				return reason
			}
		}
	default:
	}
	return ""
}
