package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

type definitionsCommand struct {
	Definition  string `arg:"" optional:"" help:"NAME or SERVICE/NAME, to see its columns and parameters."`
	clientFlags `embed:""`
}

func (c *definitionsCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		if c.Definition != "" {
			return s.describe(ctx, c.Definition)
		}
		all, err := s.Definitions(ctx)
		if err != nil {
			return err
		}
		return printItems(s, all, definitionHeader, definitionRow)
	})
}

var definitionHeader = []string{"DEFINITION", "KIND", "TITLE", "NOTES"}

func definitionRow(d rest.Definition) []string {
	return []string{fullName(d), string(d.Kind), d.Title, remarks(
		when(!d.Available, "no worker runs it now"),
		when(d.AllowsDryRun, "has a dry run"),
		when(d.Atomic, "all or nothing"),
		when(d.WholeFile, "takes the whole file only"),
		whenSet(d.MaxErrors, "--max-errors is %d by default"),
		when(len(d.GroupBy) > 0, "grouped by "+strings.Join(d.GroupBy, " and ")),
	)}
}

func (s *session) describe(ctx context.Context, name string) error {
	definition, err := s.definition(ctx, name, "")
	if err != nil {
		return err
	}
	if s.json {
		return stdout.json(definition)
	}
	stdout.table([][]string{definitionHeader, definitionRow(*definition)})

	var inputs [][]string
	if len(definition.Columns) > 0 {
		inputs = append(inputs, nil, []string{"COLUMN", "TYPE", "NOTES"})
	}
	for _, column := range definition.Columns {
		inputs = append(inputs, []string{column.Name, column.Type, remarks(
			when(column.Required, "required"),
			when(column.Key, "part of the key, which must not repeat"),
			when(column.MaxLength > 0, fmt.Sprintf("up to %d characters", column.MaxLength)),
			when(column.Min != "", "at least "+column.Min),
			when(column.Max != "", "at most "+column.Max),
			whenSet(column.Scale, "up to %d decimals"),
			when(len(column.Enum) > 0, "one of "+strings.Join(column.Enum, ", ")),
			when(len(column.Aliases) > 0, "also called "+strings.Join(column.Aliases, ", ")),
		)})
	}
	schema := readSchema(definition.ParamsSchema)
	if len(schema.Properties) > 0 {
		inputs = append(inputs, nil, []string{"PARAMETER", "TYPE", "NOTES"})
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		param := schema.Properties[name]
		inputs = append(inputs, []string{name, param.typeName(), remarks(
			when(slices.Contains(schema.Required, name), "required"),
			when(len(param.Enum) > 0, "one of "+strings.Join(words(param.Enum), ", ")),
			when(param.Default != nil, fmt.Sprintf("by default %v", param.Default)),
			cmp.Or(definition.Labels[name+".help"], param.Description),
		)})
		for _, value := range words(param.Enum) {
			if help := explained(definition.Labels, name, value); help != "" {
				inputs = append(inputs, []string{"  " + value, "", help})
			}
		}
	}
	stdout.table(inputs)
	return nil
}

// explained is the label and the help of a parameter's value, or "" if it has no help.
func explained(labels map[string]string, name, value string) string {
	key := name + "." + value
	return when(labels[key+".help"] != "", cmp.Or(labels[key], value)+". "+labels[key+".help"])
}

func when(applies bool, remark string) string {
	if applies {
		return remark
	}
	return ""
}

func whenSet[T any](value *T, format string) string {
	if value == nil {
		return ""
	}
	return fmt.Sprintf(format, *value)
}

func remarks(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(remark string) bool { return remark == "" }), "; ")
}
