package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
)

type paramFlags struct {
	Param  []string `short:"p" sep:"none" placeholder:"NAME=VALUE" help:"A parameter. Repeat it."`
	Params string   `placeholder:"JSON" help:"Parameters as a JSON object, or @FILE. --param overrides them."`
}

// paramsSchema is the part of a JSON Schema that the command line needs.
type paramsSchema struct {
	Required   []string               `json:"required"`
	Properties map[string]paramSchema `json:"properties"`
}

type paramSchema struct {
	// Type is a name, or a list of them.
	Type        any    `json:"type"`
	Enum        []any  `json:"enum"`
	Default     any    `json:"default"`
	Description string `json:"description"`
}

func (p paramSchema) typeName() string {
	types, isList := p.Type.([]any)
	if !isList {
		return fmt.Sprint(cmp.Or(p.Type, any("any")))
	}
	names := slices.DeleteFunc(words(types), func(name string) bool { return name == "null" })
	// A decimal may come as text, so that it loses no digit.
	if slices.Equal(names, []string{"string", "number"}) {
		return "decimal"
	}
	return strings.Join(names, " or ")
}

func words(values []any) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return texts
}

// readSchema keeps what fits: a property may be just `true`, and the center
// checks the values anyway.
func readSchema(text json.RawMessage) paramsSchema {
	var schema paramsSchema
	_ = json.Unmarshal(text, &schema)
	return schema
}

// encode returns nil where no parameter was given. A --param is text where the
// schema wants text, so that 007 stays 007, and JSON otherwise.
func (f paramFlags) encode(schemaText json.RawMessage) (json.RawMessage, error) {
	if f.Params == "" && len(f.Param) == 0 {
		return nil, nil
	}
	given, err := f.object()
	if err != nil {
		return nil, withCode(exitUsage, err)
	}
	params := map[string]any{}
	for name, value := range given {
		params[name] = value
	}
	schema := readSchema(schemaText)
	for _, entry := range f.Param {
		name, value, ok := strings.Cut(entry, "=")
		switch {
		case !ok || name == "":
			return nil, withCode(exitUsage, fmt.Errorf("--param %s: give NAME=VALUE", entry))
		case strings.Contains(fmt.Sprint(schema.Properties[name].Type), "string") || !json.Valid([]byte(value)):
			params[name] = value
		default:
			params[name] = json.RawMessage(value)
		}
	}
	return json.Marshal(params)
}

func (f paramFlags) object() (object map[string]json.RawMessage, err error) {
	if f.Params == "" {
		return nil, nil
	}
	text := []byte(f.Params)
	if file, ok := strings.CutPrefix(f.Params, "@"); ok {
		if text, err = os.ReadFile(file); err != nil {
			return nil, fmt.Errorf("--params: %w", err)
		}
	}
	if err := json.Unmarshal(text, &object); err != nil {
		return nil, fmt.Errorf(`--params takes a JSON object such as {"mode":"upsert"}: %w`, err)
	}
	return object, nil
}
