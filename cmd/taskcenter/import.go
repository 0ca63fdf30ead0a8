package main

import (
	"context"
	"encoding/json"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// importFlags are those of every command that launches an import.
type importFlags struct {
	launchFlags `embed:""`

	Rejected string `xor:"wait" placeholder:"FILE" help:"Save the rejected rows, if there are any; - for standard output."`
}

// fileImport is an import that brings a file of its own.
type fileImport struct {
	DryRun     bool   `help:"Run the import and roll it back, to see what would be rejected."`
	MaxErrors  *int64 `placeholder:"N" help:"Fail at the first rejected row past this number."`
	Remembered bool   `help:"Use the mapping and options of your last import with these headers. Flags override them."`

	inputFlags  `embed:""`
	importFlags `embed:""`
	readFlags   `embed:""`
}

func (f *fileImport) run(ctx context.Context, s *session, definition, file string, link *tasks.Link) error {
	rejected, err := s.destination(f.Rejected)
	if err != nil {
		return err
	}
	options, err := f.options()
	if err != nil {
		return err
	}
	options.DryRun, options.MaxErrors = f.DryRun, f.MaxErrors
	request, err := f.request(ctx, s, definition, tasks.KindImport)
	if err != nil {
		return err
	}
	request.Options, request.Link = options, link
	if request.UploadID, err = s.upload(ctx, file); err != nil {
		return err
	}
	if f.Remembered {
		if request.Options, err = s.withRemembered(ctx, request.Service, request.Definition, request.UploadID, options); err != nil {
			s.discard(ctx, request.UploadID)
			return err
		}
	}
	return f.launch(ctx, s, request, rejected)
}

// withRemembered lays the options over those that the center remembers.
func (s *session) withRemembered(ctx context.Context, service, definition, uploadID string, options tasks.FileOptions) (tasks.FileOptions, error) {
	preview, err := s.Preview(ctx, uploadID, rest.PreviewRequest{Service: service, Definition: definition, Rows: 1})
	if err != nil {
		return options, err
	}
	if preview.Remembered == nil {
		s.note("No options are remembered for these headers.")
		return options, nil
	}
	// JSON leaves out what is unset, and merges the mappings.
	given, err := json.Marshal(options)
	if err == nil {
		err = json.Unmarshal(given, preview.Remembered)
	}
	return *preview.Remembered, err
}

type importCommand struct {
	Definition string `arg:"" help:"NAME or SERVICE/NAME."`
	File       string `arg:"" help:"A CSV or XLSX file; - for standard input."`
	fileImport `embed:""`
}

func (c *importCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error { return c.run(ctx, s, c.Definition, c.File, nil) })
}

type correctCommand struct {
	Task       string `arg:"" help:"The earlier import. Its parameters and subject are used unless you give others."`
	File       string `arg:"" help:"The corrected file; - for standard input."`
	fileImport `embed:""`
}

func (c *correctCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		earlier, err := s.Task(ctx, c.Task)
		if err != nil {
			return err
		}
		return c.run(ctx, s, earlier.Service+"/"+earlier.Definition, c.File, &tasks.Link{TaskID: earlier.ID, Kind: tasks.LinkCorrection})
	})
}

// linkedImport takes its file, parameters and options from an earlier task.
type linkedImport struct {
	Task        string `arg:"" help:"The earlier import."`
	importFlags `embed:""`
}

func (c *linkedImport) run(ctx context.Context, kind tasks.LinkKind) error {
	return c.with(func(s *session) error {
		rejected, err := s.destination(c.Rejected)
		if err != nil {
			return err
		}
		return c.launch(ctx, s, rest.Launch{Link: &tasks.Link{TaskID: c.Task, Kind: kind}}, rejected)
	})
}

type forRealCommand struct {
	linkedImport `embed:""`
}

func (c *forRealCommand) Run(ctx context.Context) error { return c.run(ctx, tasks.LinkForReal) }

type repairCommand struct {
	linkedImport `embed:""`
}

func (c *repairCommand) Run(ctx context.Context) error { return c.run(ctx, tasks.LinkRepair) }
