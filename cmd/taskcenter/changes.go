package main

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type changesCommand struct {
	Task        string       `arg:"" help:"The task's id."`
	Action      tasks.Action `xor:"all" placeholder:"insert|update|missing|kept" help:"List only these."`
	Output      string       `xor:"all" short:"o" placeholder:"FILE" help:"Save all the changes as CSV or XLSX, instead; - for standard output."`
	clientFlags `embed:""`
}

func (c *changesCommand) Run(ctx context.Context) error {
	if c.Output != "" {
		return saveFlags{Output: c.Output, clientFlags: c.clientFlags}.download(func(s *session) (*rest.File, error) {
			format, err := formatFor("", c.Output)
			if err != nil {
				return nil, err
			}
			return s.ChangesFile(ctx, c.Task, format)
		})
	}
	return c.with(func(s *session) error {
		listed, err := rest.Collect(s.Changes(ctx, c.Task, c.Action), 0)
		if err != nil {
			return err
		}
		if s.json {
			return printItems(s, listed, nil, nil)
		}
		var lines [][]string
		for _, change := range listed {
			lines = append(lines, changeLines(change)...)
		}
		return printItems(s, lines, []string{"ROW", "ACTION", "KEY", "CHANGE"}, func(line []string) []string { return line })
	})
}

// changeLines has a line for each changed column.
func changeLines(change rest.Change) (lines [][]string) {
	var row string
	if change.Row != nil {
		row = strconv.FormatInt(*change.Row, 10)
	}
	line := func(text string) []string { return []string{row, string(change.Action), clip(change.KeyText()), text} }
	valueText := func(value *string) string {
		if value == nil {
			return "(empty)"
		}
		return clip(*value)
	}
	for _, name := range slices.Sorted(maps.Keys(change.Fields)) {
		lines = append(lines, line(name+": "+valueText(change.Fields[name].Before)+" → "+valueText(change.Fields[name].After)))
	}
	if lines == nil {
		return [][]string{line(change.Reason)}
	}
	return lines
}

type undoCommand struct {
	Task        string `arg:"" help:"The import."`
	DryRun      bool   `help:"Run the undo and roll it back, to see what it would do."`
	launchFlags `embed:""`
}

func (c *undoCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		nowhere, err := s.destination("")
		if err != nil {
			return err
		}
		launch := rest.Launch{Link: &tasks.Link{TaskID: c.Task, Kind: tasks.LinkUndo}, Options: tasks.FileOptions{DryRun: c.DryRun}}
		return c.launch(ctx, s, launch, nowhere)
	})
}
