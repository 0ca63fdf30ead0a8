package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const (
	// announcePatience is how long the welcome waits for COMMAND's definitions,
	// so that what it suggests works at once.
	announcePatience = 10 * time.Second
	announcePoll     = 200 * time.Millisecond

	sampleMarker = "sample-imported"
)

// welcome tells how to use the stack, and imports the sample.
func (c *devCommand) welcome(ctx context.Context, client *rest.Client, dir *devDir) {
	patience, cancel := context.WithTimeout(ctx, announcePatience)
	defer cancel()
	announced := (len(c.Command) == 0 && c.Tables == "") || awaitDefinitions(patience, client)
	if ctx.Err() != nil {
		return
	}
	kept := "data stays"
	if c.DatabaseURL != "" {
		kept = "files stay"
	}
	where := ""
	if url, _, _ := devClient(); url == client.URL {
		where = " in another folder"
	}
	for _, line := range []string{
		"",
		"Task Center is running. Ctrl-C stops it, and its " + kept + " in " + c.Dir + ".",
		"",
		"Sign in:",
		"  " + client.URL + "/auth/dev?token=" + client.Token,
		"",
		"For the command line" + where + ", paste these, or source " + filepath.Join(c.Dir, "env") + ":",
		"  export TASKS_URL=" + client.URL,
		"  export TASKS_TOKEN=" + client.Token,
		"",
	} {
		stdout.line("%s", line)
	}
	if !announced {
		stderr.line("%s has announced no definition that is open to role %s yet. If it uses other roles, name them with --role.",
			append(c.Command, c.Tables)[0], strings.Join(c.Role, " or "))
	}
	if _, err := os.Stat(dir.join(sampleMarker)); c.Sample == "" || err == nil || !awaitDefinitions(ctx, client) {
		return
	}
	if err := c.importSample(ctx, client, dir); err != nil && ctx.Err() == nil {
		stderr.line("The sample was not imported: %s", err)
	}
}

// awaitDefinitions reports whether the user could launch anything before ctx ended.
func awaitDefinitions(ctx context.Context, client *rest.Client) bool {
	for {
		// The catalog of the last run is still there, until a worker of this one replaces it.
		if definitions, _ := client.Definitions(ctx); slices.ContainsFunc(definitions, func(d rest.Definition) bool { return d.Available }) {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(announcePoll):
		}
	}
}

func (c *devCommand) importSample(ctx context.Context, client *rest.Client, dir *devDir) error {
	name, file, _ := strings.Cut(c.Sample, "=")
	s := &session{Client: client, quiet: true}
	definition, err := s.definition(ctx, name, "")
	if err != nil {
		return err
	}
	upload, err := s.upload(ctx, file)
	if err != nil {
		return err
	}
	// The key covers a crash between the launch and the marker.
	task, err := s.Launch(ctx, rest.Launch{
		Service: definition.Service, Definition: definition.Name, UploadID: upload, IdempotencyKey: "dev-sample",
	})
	if err != nil {
		return err
	}
	if err := dir.write(sampleMarker, task.ID+"\n"); err != nil {
		return err
	}
	if task, err = s.Wait(ctx, task.ID, nil); err != nil {
		return err
	}
	stdout.line("The sample, %s: %s, %s.", file, task.Status, progressText(task))
	return nil
}
