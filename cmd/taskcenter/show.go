package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// How many rejected rows and stages are printed with a task.
const shownErrors, shownStages = 10, 10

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
	s.suggest(task, "")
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
	out.table(append(taskFacts(task), s.stages(ctx, task)...))
	if task.Progress.Rejected == 0 {
		return nil
	}
	// The task may be readable where its rows are not: under soft ownership, or once expired.
	rejected, _ := rest.Collect(s.Errors(ctx, task.ID), shownErrors)
	if len(rejected) > 0 {
		rows := [][]string{{}, errorHeader}
		for _, rowError := range reasons(rejected...) {
			rows = append(rows, errorRow(rowError))
		}
		out.table(rows)
	}
	if more := task.Progress.Rejected - int64(len(rejected)); more > 0 && len(rejected) > 0 {
		out.line("… and %d more", more)
	}
	return nil
}

// stages lists the latest stages that a task began, if its log can be had.
func (s *session) stages(ctx context.Context, task *rest.Task) (facts [][]string) {
	for line, err := range s.Logs(ctx, task.ID) {
		if err == nil && line.Stage {
			facts = append(facts, []string{"Stage begun", timeText(line.At) + "  " + line.Message})
		}
	}
	return facts[max(len(facts)-shownStages, 0):]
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
	if task.Snoozed != nil {
		add("Snoozed", remarks("until "+timeText(task.Snoozed.Until), task.Snoozed.Reason))
	}
	if task.DryRun {
		if takenOver(task) {
			add("Dry run", "it saved nothing itself, but see what followed it")
		} else {
			add("Dry run", "nothing is saved")
		}
	}
	if task.Error != nil {
		add("Error", fmt.Sprintf("%s (%s)", namingFlags(task.Error.Message), task.Error.Code))
	}
	facts = append(facts, warningFacts(task.Warnings)...)
	add("Progress", progressText(task))
	add("Stage", task.Progress.Stage)
	var counts []string
	for _, name := range countNames(task) {
		counts = append(counts, fmt.Sprintf("%s: %d", cmp.Or(task.Labels[name], name), task.Counts[name]))
	}
	add("Counts", when(task.DryRun && counts != nil, "a real import of the rows read would give ")+strings.Join(counts, ", "))
	add("Result", string(task.Result))
	add("Result file", fileText(task.ResultFile))
	add("Source", fileText(task.Source))
	add("Parameters", string(task.Params))
	add("Mode", explained(task.Labels, "mode", modeOf(task)))
	add("Subject", task.Subject)
	add("Shared with", strings.Join(task.SharedWith, ", "))
	if task.ParentID != nil {
		add("Child of", *task.ParentID)
	}
	if task.Children != nil {
		add("Children", childrenText(task.Children)+"; see `taskcenter list --parent "+task.ID+"`")
	}
	if task.Link != nil {
		add("Follows", fmt.Sprintf("%s (%s)", task.Link.TaskID, task.Link.Kind))
	}
	for _, follower := range task.Followers {
		add("Followed by", followerText(follower))
	}
	add("Launched", timeText(task.CreatedAt)+" by "+userText(task.CreatedBy))
	if task.FinishedAt != nil {
		add("Ended", fmt.Sprintf("%s, after %v", timeText(*task.FinishedAt), task.FinishedAt.Sub(task.CreatedAt).Round(time.Millisecond)))
	}
	if task.UndoUntil != nil {
		add("Undo", "possible until "+timeText(*task.UndoUntil))
	}
	if task.Expired {
		add("Expired", "its files are gone")
	}
	add("Trace id", task.TraceID)
	return facts
}

func warningFacts(warnings []rest.Warning) (facts [][]string) {
	for _, warning := range warnings {
		facts = append(facts, []string{"Warning", namingFlags(warning.Message)})
	}
	return facts
}

func modeOf(task *rest.Task) string {
	var params struct{ Mode string }
	_ = json.Unmarshal(task.Params, &params) // Any other definition has no such mode.
	return params.Mode
}

var tableCounts = []string{"inserted", "updated", "unchanged", "missing"}

func importsTable(task *rest.Task) bool {
	return !slices.ContainsFunc(tableCounts, func(name string) bool { return task.Labels[name] == "" })
}

// countNames puts a declared table's counts first, even where they are 0.
func countNames(task *rest.Task) (names []string) {
	if task.Progress.Processed > 0 && importsTable(task) {
		names = slices.DeleteFunc(slices.Clone(tableCounts), func(name string) bool { return name == "missing" && modeOf(task) != string(tasks.ModeSync) })
	}
	for _, name := range slices.Sorted(maps.Keys(task.Counts)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// takenOver reports whether a follow-up has saved rows of the task's file, or is about to.
func takenOver(task *rest.Task) bool {
	return slices.ContainsFunc(task.Followers, func(follower rest.Follower) bool { return follower.TookOver })
}

var followUpsDone = map[tasks.LinkKind]string{
	tasks.LinkForReal: "imported for real", tasks.LinkRepair: "repaired", tasks.LinkCorrection: "corrected", tasks.LinkUndo: "undone",
}

func followerText(follower rest.Follower) string {
	did := "tried, saving no row,"
	switch {
	case follower.DryRun:
		did = "tried as a dry run"
	case !follower.Status.Ended():
		did = "being " + followUpsDone[follower.Kind]
	case follower.TookOver:
		did = followUpsDone[follower.Kind]
	}
	return fmt.Sprintf("%s (%s): %s by %s, %s, %s", follower.TaskID, follower.Kind, did, userText(follower.CreatedBy), timeText(follower.CreatedAt), follower.Status)
}

func childrenText(counts map[tasks.Status]int64) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return strings.Join(parts, ", ")
}

func userText(user rest.User) string { return cmp.Or(user.Name, user.ID) }

func stateText(task *rest.Task) string {
	switch {
	case task.PendingCommand != nil:
		return fmt.Sprintf("%s (%s requested)", task.Status, *task.PendingCommand)
	case task.Snoozed != nil:
		return fmt.Sprintf("%s (snoozed)", task.Status)
	case task.Waiting:
		return fmt.Sprintf("%s (waiting)", task.Status)
	}
	return string(task.Status)
}

func progressText(task *rest.Task) string {
	progress := task.Progress
	if progress.Processed == 0 && progress.Total == 0 && task.Kind == tasks.KindProcess {
		return when(task.Children != nil, "children: "+childrenText(task.Children))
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
	if progress.Unread > 0 {
		text += fmt.Sprintf(", %d never read", progress.Unread)
	}
	return text + when(progress.Finishing, ", final steps not yet done")
}

func fileText(file *rest.FileInfo) string {
	if file == nil {
		return ""
	}
	return fmt.Sprintf("%s (%d bytes)", file.Name, file.Size)
}

func timeText(at time.Time) string { return at.Local().Format(time.DateTime) }
