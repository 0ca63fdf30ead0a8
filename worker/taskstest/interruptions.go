package taskstest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const disturbedBatchRows = 3

var errInterrupted = errors.New("interrupted by the test")

// CheckInterruptions runs a task twice: undisturbed, and then in batches of a few
// rows, interrupted before every commit and after every checkpoint. It fails the
// test unless both runs end with the same state, counts, rejected rows, result
// file, follow-up tasks and snapshot, and also if the undisturbed run fails for
// anything but its rejected rows. It returns the undisturbed run. Follow-up tasks
// are cancelled, not run.
//
// reset is called before each run, to put the owner's data back. snapshot is
// called after each, and returns what the task should have changed, in a form
// that JSON can show. Leave out values from sequences and clocks, which differ
// from run to run; a process's result is compared only if snapshot returns it.
func (r *Runner) CheckInterruptions(actor tasks.Actor, launch tasks.Launch, reset func(), snapshot func(Result) any) Result {
	r.t.Helper()
	inner := seam.Unpack(&launch)
	var file []byte
	if inner.File != nil {
		var err error
		if file, err = io.ReadAll(inner.File); err != nil {
			r.t.Fatalf("read the file: %v", err)
		}
	}
	run := func(runner *Runner) (Result, []string) {
		r.t.Helper()
		if inner.File != nil {
			inner.File = bytes.NewReader(file)
		}
		reset()
		result := runner.Run(actor, launch)
		defer runner.cancelUnfinished()
		return result, r.describe(result, snapshot(result))
	}

	calm, want := run(r)
	if calm.Error != nil && calm.Progress.Rejected == 0 {
		r.t.Errorf("the undisturbed run failed with %s; its cause is in the log above", calm.Error.Code)
		return calm
	}
	disturbed := r.disturbed(calm.Task)
	defer disturbed.engine.Close()
	if _, got := run(disturbed); !slices.Equal(got, want) {
		r.t.Errorf("an interrupted run differs from an undisturbed one:\n%s", firstDifference(want, got))
	}
	return calm
}

func (r *Runner) disturbed(task tasks.Task) *Runner {
	config := r.engine.Config
	// With no time to spare, each transaction holds one call of the handler.
	config.BatchRows, config.BatchTime = disturbedBatchRows, time.Nanosecond
	runner := newRunner(r.t, config, r.service)
	runner.engine.Intercept = everyCommit()
	atomic := func(d wire.Definition) bool { return d.Name == task.Definition && d.Atomic }
	if task.Options.DryRun || slices.ContainsFunc(r.engine.Definitions.Catalog(), atomic) {
		runner.engine.Intercept = everLater()
	}
	return runner
}

// everyCommit lets a commit through on its second try, and interrupts after it.
func everyCommit() func(committed bool) error {
	var mu sync.Mutex
	var refused bool
	return func(committed bool) error {
		mu.Lock()
		defer mu.Unlock()
		if !committed {
			if refused = !refused; !refused {
				return nil
			}
		}
		return errInterrupted
	}
}

// everLater is for a task that starts over: each try gets one commit further.
func everLater() func(committed bool) error {
	var allowed, passed int
	return func(bool) error {
		if passed++; passed <= allowed {
			return nil
		}
		allowed, passed = allowed+1, 0
		return errInterrupted
	}
}

func (r *Runner) describe(result Result, snapshot any) []string {
	r.t.Helper()
	var launched []string
	for _, task := range result.Launched {
		launched = append(launched, task.Definition+" "+string(task.Params))
	}
	slices.Sort(launched)
	for _, child := range result.Children {
		launched = append(launched, fmt.Sprint("child ", child.Definition, " ", string(child.Params), " ", child.Status, " ", child.Progress))
	}
	described, err := json.MarshalIndent(map[string]any{
		"status": result.Status, "error": result.Error, "progress": result.Progress, "counts": result.Counts,
		"rejected": result.Rejected, "file": strings.Split(string(result.File), "\n"), "launched": launched, "snapshot": snapshot,
	}, "", " ")
	if err != nil {
		r.t.Fatalf("the snapshot does not fit JSON: %v", err)
	}
	return strings.Split(string(described), "\n")
}

func firstDifference(want, got []string) string {
	const context = 6
	at := 0
	for at < min(len(want), len(got)) && want[at] == got[at] {
		at++
	}
	around := func(lines []string) string {
		return strings.Join(lines[max(at-context, 0):min(at+context, len(lines))], "\n")
	}
	return "undisturbed:\n" + around(want) + "\ninterrupted:\n" + around(got)
}
