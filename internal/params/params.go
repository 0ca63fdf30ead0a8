// Package params describes a definition's parameters as a JSON Schema, and
// checks values against it.
package params

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	generator "github.com/invopop/jsonschema"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// MaxBytes bounds a task's parameters, which travel with each of its events.
const MaxBytes = 64 << 10

// compiled maps a schema's text to its *jsonschema.Schema.
var compiled sync.Map

// Schema describes a struct by its json and jsonschema tags.
func Schema(params reflect.Type) (json.RawMessage, error) {
	if params.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the parameters must be a struct, not %s", params)
	}
	if _, err := json.Marshal(reflect.New(params).Interface()); err != nil {
		return nil, fmt.Errorf("the parameters do not survive JSON: %w", err)
	}
	reflector := generator.Reflector{
		Anonymous: true, DoNotReference: !refersToItself(params, nil), RequiredFromJSONSchemaTags: true, Mapper: selfEncoded,
	}
	schema, err := json.Marshal(reflector.ReflectFromType(params))
	if err != nil {
		return nil, err
	}
	if _, err := compile(schema); err != nil {
		return nil, fmt.Errorf("the parameters' jsonschema tags are not valid: %w", err)
	}
	return schema, nil
}

// Validate returns nil where value fits the schema. No value counts as {}. The
// refusal calls a parameter by its label, where it has one.
func Validate(schema json.RawMessage, labels map[string]tasks.Text, value json.RawMessage) *tasks.Refusal {
	if len(value) > MaxBytes {
		return refuse(tooLarge.With(len(value), MaxBytes))
	}
	validator, err := compile(schema)
	if err != nil {
		return Invalid(err.Error())
	}
	document, err := parse(value)
	if err != nil {
		return Invalid(err.Error())
	}
	if holdsNUL(document) {
		return refuse(hasNUL)
	}
	if mismatch, ok := errors.AsType[*jsonschema.ValidationError](validator.Validate(withoutNulls(document))); ok {
		return refuse(wording{validator, labels}.causes(mismatch)...)
	}
	return nil
}

func parse(value json.RawMessage) (any, error) {
	if len(value) == 0 || string(value) == "null" {
		value = json.RawMessage("{}")
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(value))
}

// WithDefaults gives each absent parameter of a valid value its schema's default.
func WithDefaults(schema, value json.RawMessage) (json.RawMessage, error) {
	validator, err := compile(schema)
	if err != nil {
		return nil, err
	}
	document, err := parse(value)
	if err != nil {
		return nil, err
	}
	fillDefaults(validator, document)
	return json.Marshal(document)
}

func fillDefaults(schema *jsonschema.Schema, document any) {
	object, _ := document.(map[string]any)
	if object == nil {
		return
	}
	for name, property := range resolved(schema).Properties {
		if object[name] != nil {
			fillDefaults(property, object[name])
		} else if property.Default != nil {
			object[name] = *property.Default
		}
	}
}

// resolved follows the reference that stands for a type which refers to itself.
func resolved(schema *jsonschema.Schema) *jsonschema.Schema { return cmp.Or(schema.Ref, schema) }

func holdsNUL(document any) bool {
	switch value := document.(type) {
	case string:
		return strings.ContainsRune(value, 0)
	case []any:
		return slices.ContainsFunc(value, holdsNUL)
	case map[string]any:
		return holdsNUL(slices.Collect(maps.Values(value)))
	}
	return false
}

// withoutNulls treats a null property as an absent one, as encoding/json does.
func withoutNulls(document any) any {
	switch value := document.(type) {
	case map[string]any:
		for name, property := range value {
			if withoutNulls(property) == nil {
				delete(value, name)
			}
		}
	case []any:
		for _, item := range value {
			withoutNulls(item)
		}
	}
	return document
}

func compile(schema json.RawMessage) (*jsonschema.Schema, error) {
	if cached, ok := compiled.Load(string(schema)); ok {
		if validator, ok := cached.(*jsonschema.Schema); ok {
			return validator, nil
		}
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err != nil {
		return nil, err
	}
	const name = "urn:taskcenter:params"
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	// With no loader, a $ref cannot reach a file or a host.
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	validator, err := compiler.Compile(name)
	if err != nil {
		return nil, err
	}
	compiled.Store(string(schema), validator)
	return validator, nil
}
