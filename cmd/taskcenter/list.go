package main

import (
	"cmp"
	"context"
	"net/url"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

type listCommand struct {
	Status     []string `help:"Only these states, such as running,paused."`
	Kind       string   `placeholder:"import|export|process" help:"Only this kind."`
	Service    string   `help:"Only this service."`
	Definition string   `help:"Only this definition."`
	Subject    string   `help:"Only this subject."`
	Schedule   string   `placeholder:"ID" help:"Only the tasks that this schedule launched."`
	Search     string   `placeholder:"WORDS" help:"Words in the title, file name, main parameter, subject or user's name."`
	From       string   `placeholder:"DATE" help:"Launched on or after this date or RFC 3339 time."`
	To         string   `placeholder:"DATE" help:"Launched up to this date or RFC 3339 time."`
	Parent     string   `placeholder:"ID|none" help:"Only the children of this task; none leaves all children out."`
	Shared     bool     `xor:"scope" help:"The tasks that others have shared with you."`
	Own        bool     `xor:"scope" help:"For an admin: only your own tasks."`
	Limit      uint     `short:"n" default:"20" help:"Most tasks to list; 0 for all."`

	clientFlags `embed:""`
}

func (c *listCommand) Run(ctx context.Context) error {
	if service, name, ok := strings.Cut(c.Definition, "/"); ok {
		c.Service, c.Definition = service, name
	}
	const largestPage = 200
	filter := url.Values{
		"status": {strings.ToUpper(strings.Join(c.Status, ","))}, "kind": {strings.ToUpper(c.Kind)},
		"service": {c.Service}, "definition": {c.Definition}, "subject": {c.Subject}, "q": {c.Search}, "schedule": {c.Schedule},
		"parent": {c.Parent}, "from": {c.From}, "to": {c.To}, "limit": {strconv.Itoa(min(cmp.Or(int(c.Limit), largestPage), largestPage))},
	}
	if c.Shared {
		filter.Set("scope", "shared")
	}
	if c.Own {
		filter.Set("scope", "own")
	}
	return c.with(func(s *session) error {
		found, err := rest.Collect(s.Tasks(ctx, filter), int(c.Limit))
		if err != nil {
			return err
		}
		return printItems(s, found, []string{"ID", "DEFINITION", "STATUS", "PROGRESS", "FOR", "LAUNCHED", "BY"}, func(task rest.Task) []string {
			return []string{
				task.ID, task.Service + "/" + task.Definition, stateText(&task), remarks(when(task.DryRun, "dry run"), progressText(&task)),
				clip(task.MainParameter), timeText(task.CreatedAt), clip(userText(task.CreatedBy)),
			}
		})
	})
}

type logsCommand struct {
	Task        string `arg:"" help:"The task's id."`
	clientFlags `embed:""`
}

func (c *logsCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		lines, err := rest.Collect(s.Logs(ctx, c.Task), 0)
		if err != nil {
			return err
		}
		return printItems(s, lines, []string{"TIME", "LEVEL", "MESSAGE"}, func(line rest.LogLine) []string {
			return []string{timeText(line.At), line.Level, when(line.Stage, "Stage: ") + namingFlags(line.Message)}
		})
	})
}

type errorsCommand struct {
	Task        string `arg:"" help:"The task's id."`
	clientFlags `embed:""`
}

func (c *errorsCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		rejected, err := rest.Collect(s.Errors(ctx, c.Task), 0)
		if err != nil {
			return err
		}
		if s.json {
			return printItems(s, rejected, nil, nil)
		}
		return printItems(s, reasons(rejected...), errorHeader, errorRow)
	})
}

var errorHeader = []string{"ROW", "COLUMN", "VALUE", "REASON"}

// reasons lists each bad cell by itself, under the number of its row.
func reasons(rejected ...rest.RowError) (all []rest.RowError) {
	for _, row := range rejected {
		all = append(all, row)
		for _, cell := range row.Also {
			all = append(all, rest.RowError{Row: row.Row, CellError: cell})
		}
	}
	return all
}

func errorRow(rejected rest.RowError) []string {
	return []string{strconv.FormatInt(rejected.Row, 10), rejected.Column, clip(rejected.Value), namingFlags(rejected.Message)}
}
