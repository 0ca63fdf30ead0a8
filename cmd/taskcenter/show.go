package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// shownErrors is how many rejected rows are printed with a task.
const shownErrors = 10

// taskFlags are those of a command on one task.
type taskFlags struct {
	Task        string `arg:"" help:"The task's id."`
	Wait        bool   `short:"w" help:"Wait until it has ended or is paused, and exit by its state."`
	clientFlags `embed:""`
}

func (f taskFlags) finish(ctx context.Context, s *session, task *rest.Task) error {
	if f.Wait {
		return s.follow(ctx, task, destination{})
	}
	if err := s.printTask(ctx, stdout, task); err != nil {
		return err
	}
	s.suggest(task, true)
	return nil
}

type showCommand struct {
	taskFlags `embed:""`
}

func (c *showCommand) Run(ctx context.Context) error {
	return c.with(func(s *session) error {
		task, err := s.Task(ctx, c.Task)
		if err != nil {
			return err
		}
		return c.finish(ctx, s, task)
	})
}

func (s *session) printTask(ctx context.Context, out terminal, task *rest.Task) error {
	if s.json {
		return out.json(task)
	}
	out.table(taskFacts(task))
	if task.Progress.Rejected == 0 {
		return nil
	}
	// The task may be readable where its rows are not: under soft ownership, or once expired.
	rejected, _ := rest.Collect(s.Errors(ctx, task.ID), shownErrors)
	if len(rejected) > 0 {
		rows := [][]string{{}, errorHeader}
		for _, rowError := range rejected {
			rows = append(rows, errorRow(rowError))
		}
		out.table(rows)
	}
	if more := task.Progress.Rejected - int64(len(rejected)); more > 0 && len(rejected) > 0 {
		out.line("… and %d more", more)
	}
	return nil
}

func taskFacts(task *rest.Task) [][]string {
	var facts [][]string
	add := func(label, value string) {
		if value != "" && value != "null" && value != "{}" {
			facts = append(facts, []string{label, value})
		}
	}
	add("Task", task.ID)
	add("Title", fmt.Sprintf("%s (%s/%s)", task.Title, task.Service, task.Definition))
	add("Status", stateText(task))
	if task.DryRun {
		add("Dry run", "nothing is saved")
	}
	if task.Error != nil {
		add("Error", fmt.Sprintf("%s (%s)", task.Error.Message, task.Error.Code))
	}
	add("Progress", progressText(task))
	add("Stage", task.Progress.Stage)
	var counts []string
	for _, name := range slices.Sorted(maps.Keys(task.Counts)) {
		counts = append(counts, fmt.Sprintf("%s: %d", cmp.Or(task.Labels[name], name), task.Counts[name]))
	}
	add("Counts", strings.Join(counts, ", "))
	add("Result", string(task.Result))
	add("Result file", fileText(task.ResultFile))
	add("Source", fileText(task.Source))
	add("Parameters", string(task.Params))
	add("Subject", task.Subject)
	if task.Link != nil {
		add("Follows", fmt.Sprintf("%s (%s)", task.Link.TaskID, task.Link.Kind))
	}
	for _, follower := range task.Followers {
		add("Followed by", fmt.Sprintf("%s (%s)", follower.TaskID, follower.Kind))
	}
	add("Launched", timeText(task.CreatedAt)+" by "+cmp.Or(task.CreatedBy.Name, task.CreatedBy.ID))
	if !task.FinishedAt.IsZero() {
		add("Ended", fmt.Sprintf("%s, after %v", timeText(task.FinishedAt), task.FinishedAt.Sub(task.CreatedAt).Round(time.Millisecond)))
	}
	if task.Expired {
		add("Expired", "its files are gone")
	}
	return facts
}

func stateText(task *rest.Task) string {
	switch {
	case task.PendingCommand != "":
		return fmt.Sprintf("%s (%s requested)", task.Status, task.PendingCommand)
	case task.Waiting:
		return fmt.Sprintf("%s (waiting)", task.Status)
	}
	return string(task.Status)
}

func progressText(task *rest.Task) string {
	progress := task.Progress
	if progress.Processed == 0 && progress.Total == 0 && task.Kind == tasks.KindProcess {
		return ""
	}
	text := strconv.FormatInt(progress.Processed, 10)
	if progress.Total > 0 {
		text += fmt.Sprintf(" of %d", progress.Total)
	}
	if task.Kind != tasks.KindProcess {
		text += " rows"
	}
	if progress.Rejected > 0 {
		text += fmt.Sprintf(", %d rejected", progress.Rejected)
	}
	return text
}

func fileText(file *rest.FileInfo) string {
	if file == nil {
		return ""
	}
	return fmt.Sprintf("%s (%d bytes)", file.Name, file.Size)
}

func timeText(at time.Time) string { return at.Local().Format(time.DateTime) }

// suggest prints the commands that make sense next.
func (s *session) suggest(task *rest.Task, offerFile bool) {
	if s.quiet || s.json {
		return
	}
	steps := [][]string{{}}
	add := func(applies bool, command, rest, purpose string) {
		if applies {
			steps = append(steps, []string{"taskcenter " + command + " " + task.ID + rest, "# " + purpose})
		}
	}
	hasFile := offerFile && task.ResultFile != nil && !task.Expired
	add(hasFile && task.Kind == tasks.KindImport, "download", "", "save the rejected rows")
	add(hasFile && task.Kind != tasks.KindImport, "download", "", "save the file")
	add(slices.Contains(task.AllowedLinks, tasks.LinkForReal), "import-for-real", "", "import it for real")
	add(slices.Contains(task.AllowedLinks, tasks.LinkCorrection), "correct", " FILE", "import a corrected file")
	add(slices.Contains(task.AllowedLinks, tasks.LinkRepair), "repair", "", "try the rejected rows again")
	add(slices.Contains(task.AllowedCommands, tasks.CommandResume), "resume", "", "go on")
	add(slices.Contains(task.AllowedCommands, tasks.CommandRetry), "retry", "", "run it again from its checkpoint")
	if len(steps) > 1 {
		stderr.table(steps)
	}
}
