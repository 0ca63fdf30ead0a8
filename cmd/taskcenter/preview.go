package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type previewCommand struct {
	Definition string `arg:"" help:"NAME or SERVICE/NAME."`
	File       string `arg:"" help:"A CSV or XLSX file; - for standard input."`
	Rows       int    `short:"n" default:"10" help:"Rows to show, up to 100."`
	Remembered bool   `help:"Use the mapping and options of your last import with these headers. Flags override them."`

	clientFlags `embed:""`
	readFlags   `embed:""`
}

func (c *previewCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		options, err := c.options()
		if err != nil {
			return err
		}
		definition, err := s.definition(ctx, c.Definition, tasks.KindImport)
		if err != nil {
			return err
		}
		upload, err := s.upload(ctx, c.File)
		if err != nil {
			return err
		}
		defer s.discard(ctx, upload)
		// The same flags must read the file here as they do in an import.
		request := rest.PreviewRequest{
			Service: definition.Service, Definition: definition.Name, Options: options, Rows: c.Rows, IgnoreRemembered: true,
		}
		if c.Remembered {
			if request.Options, err = s.withRemembered(ctx, definition.Service, definition.Name, upload, options); err != nil {
				return err
			}
		}
		preview, err := s.Preview(ctx, upload, request)
		if err != nil {
			return err
		}
		if s.json {
			err = stdout.json(preview)
		} else {
			err = printPreview(definition.Columns, preview)
		}
		if err == nil && preview.Problem != nil {
			return withCode(exitRefused, fmt.Errorf("%s (%s)", inert(preview.Problem.Message), preview.Problem.Code))
		}
		return err
	})
}

func printPreview(columns []rest.Column, preview *rest.Preview) error {
	preview.Options.Mapping = nil // It has lines of its own.
	options, err := json.Marshal(preview.Options)
	if err != nil {
		return err
	}
	facts := [][]string{{"Options", string(options)}}
	if len(preview.Sheets) > 0 {
		facts = append(facts, []string{"Sheets", strings.Join(preview.Sheets, ", ")})
	}
	headers := make([]string, len(preview.Headers))
	for i, header := range preview.Headers {
		headers[i] = fmt.Sprintf("#%d %s", i+1, clip(header))
	}
	if len(headers) > 0 {
		facts = append(facts, []string{"Headers", strings.Join(headers, ", ")})
	}
	var read []string
	for _, column := range columns {
		origin := "not in the file"
		if position := preview.Mapping[column.Name]; position >= 1 && position <= len(headers) {
			origin, read = headers[position-1], append(read, column.Name)
		}
		facts = append(facts, []string{"Column", column.Name + " ← " + origin})
	}
	for _, note := range preview.Notes {
		facts = append(facts, []string{"Note", note})
	}
	stdout.table(facts)
	if len(preview.Rows) > 0 {
		stdout.table(previewRows(read, preview.Rows))
	}
	return nil
}

func previewRows(columns []string, rows []rest.PreviewRow) [][]string {
	table := [][]string{{}, append([]string{"ROW"}, columns...)}
	for _, row := range rows {
		cells := []string{strconv.FormatInt(row.Row, 10)}
		for _, column := range columns {
			cells = append(cells, clip(row.Values[column]))
		}
		if row.Error != nil {
			cells = append(cells, "rejected: "+strings.TrimPrefix(row.Error.Column+": ", ": ")+row.Error.Message)
		}
		table = append(table, cells)
	}
	return table
}
