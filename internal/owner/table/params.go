package table

import (
	"encoding/json"
	"slices"

	"github.com/invopop/jsonschema"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func newSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Version: jsonschema.Version, Type: "object", Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema}
}

func encodeSchema(schema *jsonschema.Schema) json.RawMessage {
	encoded, _ := json.Marshal(schema) //nolint:errchkjson // It holds only strings and numbers.
	return encoded
}

func anys[T any](items []T) []any { return mapped(items, func(item T) any { return item }) }

// importSchema has only the parameters that the table's modes have a use for.
func importSchema(table *model.Table) json.RawMessage {
	schema := newSchema()
	schema.Properties.Set("mode", &jsonschema.Schema{Type: "string", Enum: anys(table.Modes), Default: table.Modes[0]})
	if !slices.Equal(table.Modes, []tasks.Mode{tasks.ModeInsert}) {
		schema.Properties.Set("empty", &jsonschema.Schema{Type: "string", Enum: []any{emptyClears, emptyKeeps}, Default: emptyClears})
	}
	if slices.Contains(table.Modes, tasks.ModeSync) {
		schema.Properties.Set("allow_missing", &jsonschema.Schema{Type: "integer", Minimum: "0"})
	}
	return encodeSchema(schema)
}

func exportSchema(table *model.Table) json.RawMessage {
	schema := newSchema()
	for _, c := range table.Filters {
		filter := &jsonschema.Schema{Type: "string"}
		switch c.Sheet.Type {
		case sheet.TypeBoolean:
			// A form then offers a choice that can be left open. A checkbox would always filter.
			filter.Type, filter.Enum = "boolean", []any{true, false}
		case sheet.TypeInteger:
			filter.Type = c.Sheet.Type
		case sheet.TypeDecimal:
			filter.Type = "number"
		case sheet.TypeDate:
			filter.Format = "date"
		case sheet.TypeTimestamp:
			filter.Format = "date-time"
		case sheet.TypeEnum:
			filter.Enum = anys(c.Sheet.Enum)
		}
		schema.Properties.Set(c.Name, filter)
	}
	return encodeSchema(schema)
}
