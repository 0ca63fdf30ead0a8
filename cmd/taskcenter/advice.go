package main

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const defaultURL = "http://127.0.0.1:8080"

// advice is one thing to do next, and the arguments of the command that does it.
type advice struct {
	purpose string
	args    []string
}

// suggest prints the safe ways to go on. Each command has a line to itself, to
// be pasted. saved is where the task's file was just saved, if anywhere.
func (s *session) suggest(task *rest.Task, saved string) {
	if s.quiet || s.json {
		return
	}
	for _, step := range nextSteps(task, s.imported, saved) {
		if s.URL != cmp.Or(os.Getenv("TASKS_URL"), defaultURL) {
			step.args = append(step.args, "--url="+s.URL)
		}
		stderr.line("")
		stderr.line("%s:", step.purpose)
		stderr.line("  taskcenter %s", shellLine(step.args...))
	}
}

// nextSteps follows what the center allows. source and result are the paths of
// the task's files, where the user is known to have them.
func nextSteps(task *rest.Task, source, result string) (steps []advice) {
	add := func(applies bool, purpose string, args ...string) {
		if applies {
			steps = append(steps, advice{purpose, args})
		}
	}
	// fetch returns a path for one of the task's files, and says how to get it there.
	fetch := func(path string, file *rest.FileInfo, purpose string, flags ...string) string {
		if path != "" && path != "-" {
			return path
		}
		if file == nil || task.Expired {
			return "FILE"
		}
		path = unusedPath(".", file.Name)
		add(true, purpose, slices.Concat([]string{"download", task.ID}, flags, []string{"-o", path})...)
		return path
	}
	wholeFile := func() string { return fetch(source, task.Source, "To get the file that was imported", "--source") }
	offers := func(kind tasks.LinkKind) bool { return slices.Contains(task.AllowedLinks, kind) }
	progress := task.Progress

	add(slices.Contains(task.AllowedCommands, tasks.CommandResume), "To go on", "resume", task.ID, "--wait")
	add(slices.Contains(task.AllowedCommands, tasks.CommandRetry), retryPurpose(task), "retry", task.ID, "--wait")
	add(offers(tasks.LinkForReal), "To import it for real"+when(progress.Rejected > 0, ", as it is"), "import-for-real", task.ID)
	add(task.Changes != nil && task.Status.Ended() && !task.Expired, "To see the changes", "changes", task.ID)
	add(offers(tasks.LinkUndo), "To undo them", "undo", task.ID)
	// As a repair or a correction, the file of a sync would leave alone the rows that it lacks.
	syncsAnew := task.CorrectionTakes != nil && *task.CorrectionTakes == rest.TakesWholeFile &&
		task.Link == nil && importsTable(task) && modeOf(task) == string(tasks.ModeSync)
	add(offers(tasks.LinkRepair) && !syncsAnew, repairPurpose(progress), "repair", task.ID)

	if task.CorrectionTakes != nil && *task.CorrectionTakes == rest.TakesRejectedRows {
		path := fetch(result, task.ResultFile, "To save the rejected rows")
		add(true, "To import the rejected rows, once you have corrected them in "+path, "correct", task.ID, path)
		return steps
	}
	if result == "" && task.ResultFile != nil && !task.Expired {
		if task.Kind == tasks.KindImport {
			add(true, "To see every rejected row, with its reason", "download", task.ID)
		} else {
			add(true, "To save the file", "download", task.ID)
		}
	}
	switch {
	case syncsAnew:
		path := wholeFile()
		add(true, "To replace the whole list, once you have corrected "+path, importAgain(task, path)...)
		add(task.Error != nil && task.Error.Code == "too_many_missing", "Or, if those rows really are gone, put their number in place of N",
			append(importAgain(task, path), "--param=allow_missing=N")...)
	case offers(tasks.LinkCorrection):
		path := wholeFile()
		add(task.DryRun, "To check the whole file again, once you have corrected "+path, "correct", task.ID, path)
		add(task.DryRun, "To import the whole corrected file for real", "correct", task.ID, path, "--for-real")
		add(!task.DryRun, "To import the whole file, once you have corrected "+path, "correct", task.ID, path)
	case task.WholeFile && task.Status.Ended() && progress.Rejected+progress.Unread > 0 && !takenOver(task):
		path := wholeFile()
		add(true, "This import takes only a complete file. To run it again, once you have corrected "+path, importAgain(task, path)...)
	}
	return steps
}

func retryPurpose(task *rest.Task) string {
	switch startsOver := task.DryRun || task.Atomic; {
	case startsOver && task.Error != nil && task.Error.Code == "too_many_errors":
		return "To go through the whole file again, with no limit on rejected rows"
	case startsOver:
		return "To run it again"
	}
	return "To go on from where it stopped"
}

func repairPurpose(progress rest.Progress) string {
	if progress.Unread == 0 {
		return "To try the rejected rows again unchanged, if the cause was in your data and not in the file"
	}
	return fmt.Sprintf("To import the rows that were never read (%d)", progress.Unread) + when(progress.Rejected > 0, ", and try the rejected ones again")
}

// importAgain gives the arguments of a new import that is like the task.
func importAgain(task *rest.Task, path string) []string {
	options := task.Options
	options.Encoding = "" // Saving the file may change it, and a file that needs one says so.
	args := append([]string{"import", task.Service + "/" + task.Definition, path}, asFlags(options)...)
	return slices.DeleteFunc(append(args,
		when(len(task.Params) > len("{}"), "--params="+string(task.Params)),
		when(task.Subject != "", "--subject="+task.Subject),
		whenSet(options.MaxErrors, "--max-errors=%d"),
		when(task.DryRun, "--dry-run"),
	), func(arg string) bool { return arg == "" })
}

var plainWord = regexp.MustCompile(`^[\pL\pN_./-][\pL\pN_./:=,@+-]*$`)

// shellLine quotes arguments for a POSIX shell. They may hold other users' text.
func shellLine(args ...string) string {
	quoted := slices.Clone(args)
	for i, arg := range args {
		if !plainWord.MatchString(arg) {
			quoted[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
