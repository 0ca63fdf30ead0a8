package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type previewCommand struct {
	Definition string `arg:"" help:"NAME or SERVICE/NAME."`
	File       string `arg:"" help:"A CSV, XLSX or ODS file; - for standard input."`
	Rows       int    `short:"n" default:"10" help:"Rows to show, up to 100."`
	Remembered bool   `help:"Fill in the flags that you leave out from your last import with these headers."`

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
			Service: definition.Service, Definition: definition.Name, Options: options, Rows: c.Rows, IgnoreRemembered: !c.Remembered,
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
			return withCode(exitRefused, fmt.Errorf("%s (%s)", inert(namingFlags(preview.Problem.Message)), preview.Problem.Code))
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
	if preview.Remembered != nil {
		facts = append(facts, []string{"As last time", shellLine(asFlags(*preview.Remembered)...)})
	}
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
	var read []rest.Column
	for _, column := range columns {
		origin := "not in the file"
		if position := preview.Mapping[column.Name]; position >= 1 && position <= len(headers) {
			origin, read = headers[position-1], append(read, column)
		}
		facts = append(facts, []string{"Column", column.Name + " ← " + origin})
	}
	for _, note := range preview.Notes {
		facts = append(facts, []string{"Note", namingFlags(note)})
	}
	stdout.table(append(facts, warningFacts(preview.Warnings)...))
	if len(preview.Rows) > 0 {
		stdout.table(previewRows(read, preview.Rows))
	}
	return nil
}

func previewRows(columns []rest.Column, rows []rest.PreviewRow) [][]string {
	header := []string{"ROW"}
	for _, column := range columns {
		header = append(header, column.Name)
	}
	table := [][]string{{}, header}
	for _, row := range rows {
		cells := []string{strconv.FormatInt(row.Row, 10)}
		for _, column := range columns {
			cells = append(cells, clip(valueText(column, *cmp.Or(row.Values[column.Name], new("")))))
		}
		if row.Error != nil {
			var why []string
			for _, cell := range reasons(*row.Error) {
				why = append(why, when(cell.Column != "", cell.Column+": ")+namingFlags(cell.Message))
			}
			cells = append(cells, "rejected: "+strings.Join(why, " "))
		}
		table = append(table, cells)
	}
	return table
}

// valueText names a date's month, which shows a wrong date order at once. A cell
// that could not be read stays as it was written.
func valueText(column rest.Column, value string) string {
	if day, err := time.Parse(time.DateOnly, value); err == nil && column.Type == "date" {
		return day.Format("2 Jan 2006")
	}
	if moment, err := time.Parse(time.RFC3339Nano, value); err == nil && column.Type == "timestamp" {
		return moment.Format("2 Jan 2006 15:04:05.999999999 -07:00")
	}
	return value
}
