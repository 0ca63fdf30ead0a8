package main

import (
	"context"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// launchFlags are those of every command that launches a task.
type launchFlags struct {
	clientFlags `embed:""`

	NoWait         bool   `xor:"wait" help:"Print the task and return, without waiting for its end."`
	IdempotencyKey string `placeholder:"KEY" help:"Repeating the command with the same key gives the same task."`
}

// inputFlags say what a new task works on.
type inputFlags struct {
	paramFlags `embed:""`

	Subject string   `help:"What the task is about, such as agenda:42, to find it by."`
	Share   []string `placeholder:"ROLE" help:"Let the members of these roles see the task and download its result."`
}

func (f inputFlags) request(ctx context.Context, s *session, name string, kind tasks.Kind) (rest.Launch, error) {
	definition, err := s.definition(ctx, name, kind)
	if err != nil {
		return rest.Launch{}, err
	}
	params, err := f.encode(definition.ParamsSchema)
	return rest.Launch{Service: definition.Service, Definition: definition.Name, Params: params, Subject: f.Subject, SharedWith: f.Share}, err
}

// launch starts a task and, unless told not to, waits for it.
func (f launchFlags) launch(ctx context.Context, s *session, request rest.Launch, result destination) error {
	request.IdempotencyKey = f.IdempotencyKey
	task, err := s.Launch(ctx, request)
	if rest.Refused(err) && request.UploadID != "" {
		s.discard(ctx, request.UploadID)
	}
	if err != nil {
		return err
	}
	if f.NoWait {
		return s.printTask(ctx, stdout, task)
	}
	return s.follow(ctx, task, result)
}

type exportCommand struct {
	Definition string `arg:"" help:"NAME or SERVICE/NAME."`
	Output     string `short:"o" xor:"wait" placeholder:"FILE" help:"Where to save the file; - for standard output. By default it keeps its own name."`

	inputFlags  `embed:""`
	launchFlags `embed:""`
	formatFlags `embed:""`
}

func (c *exportCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		output, err := s.destination(c.Output)
		if err != nil {
			return err
		}
		request, err := c.request(ctx, s, c.Definition, tasks.KindExport)
		if err != nil {
			return err
		}
		request.Options = c.options()
		if request.Options.Format, err = formatFor(c.Format, c.Output); err != nil {
			return err
		}
		return c.launch(ctx, s, request, output.orOwnName())
	})
}

type runCommand struct {
	Definition string `arg:"" help:"NAME or SERVICE/NAME."`
	Output     string `short:"o" xor:"wait" placeholder:"FILE" help:"Save the process's file, if it writes one; - for standard output."`

	inputFlags  `embed:""`
	launchFlags `embed:""`
}

func (c *runCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		output, err := s.destination(c.Output)
		if err != nil {
			return err
		}
		request, err := c.request(ctx, s, c.Definition, tasks.KindProcess)
		if err != nil {
			return err
		}
		return c.launch(ctx, s, request, output)
	})
}
