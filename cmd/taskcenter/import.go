package main

import (
	"cmp"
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
	DryRun     bool   `xor:"real" help:"Run the import and roll it back, to see what would be rejected."`
	MaxErrors  *int64 `placeholder:"N" help:"Fail at the first rejected row past this number."`
	Remembered bool   `help:"Fill in the flags that you leave out from your last import with these headers."`

	inputFlags  `embed:""`
	importFlags `embed:""`
	readFlags   `embed:""`
}

// run imports a file. adjust, if not nil, may change the launch before the upload.
func (f *fileImport) run(ctx context.Context, s *session, definition, file string, adjust func(*rest.Launch)) error {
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
	if request.Options = options; adjust != nil {
		adjust(&request)
	}
	if request.UploadID, err = s.upload(ctx, file); err != nil {
		return err
	}
	if f.Remembered || request.Link != nil {
		if err := s.fillInOptions(ctx, &request); err != nil {
			s.discard(ctx, request.UploadID)
			return err
		}
	}
	return f.launch(ctx, s, request, rejected)
}

// fillInOptions adds to a launch the earlier choices that its preview takes.
func (s *session) fillInOptions(ctx context.Context, launch *rest.Launch) error {
	request := rest.PreviewRequest{Service: launch.Service, Definition: launch.Definition, Options: launch.Options, Rows: 1}
	if launch.Link != nil {
		request.Corrects = launch.Link.TaskID
	}
	preview, err := s.Preview(ctx, launch.UploadID, request)
	if err != nil {
		return err
	}
	if preview.Remembered == nil {
		if launch.Link == nil {
			s.note("No earlier choice applies to this file.")
		}
		return nil
	}
	s.note("As last time: %s", shellLine(asFlags(*preview.Remembered)...))
	// JSON leaves out what is unset, and merges the mappings.
	given, err := json.Marshal(launch.Options)
	if err == nil {
		err = json.Unmarshal(given, preview.Remembered)
	}
	launch.Options = *preview.Remembered
	return err
}

type importCommand struct {
	Definition string `arg:"" help:"NAME or SERVICE/NAME."`
	File       string `arg:"" help:"A CSV, XLSX or ODS file; - for standard input."`
	fileImport `embed:""`
}

func (c *importCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error { return c.run(ctx, s, c.Definition, c.File, nil) })
}

type correctCommand struct {
	Task       string `arg:"" help:"The earlier import. Its parameters, subject and file options are used unless you give others."`
	File       string `arg:"" help:"The corrected file; - for standard input."`
	ForReal    bool   `xor:"real" help:"Save the rows. Without it, the correction of a dry run is a dry run too."`
	fileImport `embed:""`
}

func (c *correctCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		earlier, err := s.Task(ctx, c.Task)
		if err != nil {
			return err
		}
		return c.run(ctx, s, earlier.Service+"/"+earlier.Definition, c.File, func(launch *rest.Launch) {
			launch.Link, launch.ForReal = &tasks.Link{TaskID: earlier.ID, Kind: tasks.LinkCorrection}, c.ForReal
			// The values are the earlier file's, and must read as they did there.
			launch.Options.Locale = cmp.Or(launch.Options.Locale, earlier.Options.Locale)
		})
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
