package main

import (
	"context"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// saveFlags are those of a command whose one job is to save a file.
type saveFlags struct {
	Output      string `short:"o" placeholder:"FILE" help:"Where to save it; - for standard output. By default it keeps its own name."`
	clientFlags `embed:""`
}

func (f saveFlags) download(open func(*session) (*rest.File, error)) error {
	return f.with(func(s *session) error {
		output, err := s.destination(f.Output)
		if err != nil {
			return err
		}
		file, err := open(s)
		if err != nil {
			return err
		}
		path, err := s.save(file, output.orOwnName())
		if err != nil || !s.json {
			return err
		}
		return stdout.json(map[string]string{"path": path})
	})
}

type downloadCommand struct {
	Task      string `arg:"" help:"The task's id."`
	Source    bool   `help:"Save the file that an import read, instead."`
	saveFlags `embed:""`
}

func (c *downloadCommand) Run(ctx context.Context) error {
	return c.download(func(s *session) (*rest.File, error) {
		if c.Source {
			return s.Source(ctx, c.Task)
		}
		return s.Result(ctx, c.Task)
	})
}

type templateCommand struct {
	Definition string       `arg:"" help:"NAME or SERVICE/NAME."`
	Format     tasks.Format `placeholder:"csv|xlsx" help:"By default that of the output's name, or else csv."`
	Locale     string       `help:"Locale of its header and delimiter, if not the token's. Import it with the same one."`
	saveFlags  `embed:""`
}

func (c *templateCommand) Run(ctx context.Context) error {
	return c.download(func(s *session) (*rest.File, error) {
		format, err := formatFor(c.Format, c.Output)
		if err != nil {
			return nil, err
		}
		definition, err := s.definition(ctx, c.Definition, tasks.KindImport)
		if err != nil {
			return nil, err
		}
		return s.Template(ctx, definition.Service, definition.Name, format, c.Locale)
	})
}
