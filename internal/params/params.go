// Package params describes a definition's parameters as a JSON Schema, and
// checks values against it.
package params

import (
	"bytes"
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

var (
	invalid = tasks.Text{
		"en": "The parameters are not valid: %s.",
		"es": "Los parámetros no son válidos: %s.",
		"ru": "Недопустимые параметры: %s.",
	}
	// compiled maps a schema's text to its *jsonschema.Schema.
	compiled sync.Map
)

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

// Invalid is the refusal of parameters, for the given cause.
func Invalid(cause string) *tasks.Refusal {
	return &tasks.Refusal{Reason: tasks.ErrInvalid, Code: "invalid_params", Message: invalid.With(strings.TrimSuffix(cause, "."))}
}

// Validate returns nil where value fits the schema. No value counts as {}.
func Validate(schema, value json.RawMessage) *tasks.Refusal {
	if len(value) > MaxBytes {
		return Invalid(fmt.Sprintf("they take %d bytes, and the limit is %d", len(value), MaxBytes))
	}
	if len(value) == 0 || string(value) == "null" {
		value = json.RawMessage("{}")
	}
	validator, err := compile(schema)
	if err != nil {
		return Invalid(err.Error())
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(value))
	if err != nil {
		return Invalid(err.Error())
	}
	if holdsNUL(document) {
		return Invalid("a text has a NUL character, which PostgreSQL cannot take")
	}
	if mismatch, ok := errors.AsType[*jsonschema.ValidationError](validator.Validate(withoutNulls(document))); ok {
		return Invalid(strings.Join(causes(mismatch), "; "))
	}
	return nil
}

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

func causes(mismatch *jsonschema.ValidationError) []string {
	if len(mismatch.Causes) == 0 {
		_, cause, _ := strings.Cut(mismatch.Error(), "': ")
		if len(mismatch.InstanceLocation) > 0 {
			cause = strings.Join(mismatch.InstanceLocation, ".") + ": " + cause
		}
		return []string{cause}
	}
	const most = 5
	var all []string
	for _, cause := range mismatch.Causes[:min(most, len(mismatch.Causes))] {
		all = append(all, causes(cause)...)
	}
	return all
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
