package engine_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// parentOf launches the children in one step, and fails unless all of them complete.
func parentOf(name string, children ...tasks.Launch) process {
	return process{Name: name, Pausable: true, Run: func(ctx context.Context, run *run) (any, error) {
		if err := launchChildren(ctx, run, "launch", children...); err != nil {
			return nil, err
		}
		ended, err := run.WaitForChildren(ctx, "launch")
		var results []string
		for _, child := range ended {
			if child.Status != tasks.StatusCompleted {
				return nil, tasks.Fail("a child did not complete")
			}
			results = append(results, string(child.Result))
		}
		return strings.Join(results, " "), err
	}}
}

func launchChildren(ctx context.Context, run *run, step string, children ...tasks.Launch) error {
	_, err := tasks.Step(ctx, run, step, func(ctx context.Context, tx *tasks.Tx) (_ tasks.None, err error) {
		for _, child := range children {
			if _, err := tx.LaunchChild(ctx, child); err != nil {
				return none, err
			}
		}
		return none, nil
	})
	return err
}

// seeOne writes its number once. The table's checks can make it fail.
var seeOne = tasks.Process[number]{Name: "see", Pausable: true, Policy: tasks.Policy{Attempts: 1}, Run: func(ctx context.Context, run *tasks.Run[number]) (any, error) {
	return tasks.Step(ctx, run, "see", func(ctx context.Context, tx *tasks.Tx) (int, error) { return run.Params.N, see(ctx, tx, run.Params.N) })
}}

func (r *rig) children(id string) []string {
	return strings.Fields(r.list(`SELECT id FROM tasks.runs WHERE parent_id = '` + id + `' ORDER BY id`))
}

// tree advances the parents, and describes each task in launch order. A + marks those in the backlog.
func (r *rig) tree() string {
	r.t.Helper()
	r.must(r.AdvanceParents(r.t.Context()))
	return r.list(`SELECT status || CASE WHEN ready_at IS NOT NULL THEN '+' ELSE '' END FROM tasks.runs ORDER BY id`)
}

func (r *rig) obeyed(name tasks.Command, id string) {
	r.t.Helper()
	_, err := r.command(name, id)
	r.must(err)
}

func TestARetryOfTheParentRepeatsOnlyItsFailedChildren(t *testing.T) {
	parent := parentOf("parent", seeOne.With(number{1}), seeOne.With(number{2}))
	r := rigOf(t, parent, seeOne)
	r.exec(`ALTER TABLE seen ADD CONSTRAINT no_two CHECK (n <> 2)`)
	id := r.once(r.queue(parent.With(none)).ID).ID
	r.want("waiting", r.tree(), "RUNNING PENDING+ PENDING+")
	children := r.children(id)
	r.finish(children[0])
	r.want("after the first child", r.tree(), "RUNNING COMPLETED PENDING+")
	r.finish(children[1])
	r.want("after the last", r.tree(), "RUNNING+ COMPLETED FAILED")
	r.want("the parent decides", outcome(r.once(id)), "FAILED:failed")

	r.exec(`ALTER TABLE seen DROP CONSTRAINT no_two`)
	r.obeyed(tasks.CommandRetry, id)
	r.want("a parent that runs before its retry has reached the children", r.once(id).Waiting, true)
	r.want("retried", r.tree(), "RUNNING COMPLETED PENDING+")
	r.finish(children[1])
	r.want("result, writes and children", []any{string(r.once(id).Result), r.seen(), r.children(id)}, []any{`"1 2"`, "1 2", children})
}

func TestPauseResumeAndCancelReachTheWholeTree(t *testing.T) {
	middle := parentOf("middle", seeOne.With(number{2}))
	middle.Pausable = false
	napper := process{Name: "nap", Pausable: true, Run: func(context.Context, *run) (any, error) { return nil, tasks.Snooze(time.Hour) }}
	top := parentOf("top", seeOne.With(number{1}), napper.With(none), middle.With(none))
	r := rigOf(t, top, middle, napper, seeOne)
	id := r.once(r.queue(top.With(none)).ID).ID
	for _, child := range r.children(id) {
		r.once(child)
	}
	const running = "RUNNING COMPLETED RUNNING+ RUNNING PENDING+"
	r.want("running", r.tree(), running)
	r.obeyed(tasks.CommandPause, id)
	r.want("paused", r.tree(), "PAUSED COMPLETED PAUSED RUNNING PENDING")
	r.obeyed(tasks.CommandResume, id)
	r.tree()
	r.once(id)
	r.want("resumed", r.tree(), running)

	// A worker that knows nothing of children cancels like this.
	r.exec(`UPDATE tasks.runs SET status = 'CANCELLED' WHERE id = $1`, id)
	r.want("cancelled", r.tree(), "CANCELLED COMPLETED CANCELLED CANCELLED CANCELLED")
	r.want("answers of a child", r.answers(r.children(id)[1]), "launch:ok pause:ok resume:ok cancel:ok")
}

func TestAParentWaitsByStepAndNeverEndsBeforeAChild(t *testing.T) {
	rows := numbers{Name: "rows", Row: seeRow}
	parent := process{Name: "parent", Run: func(ctx context.Context, run *run) (any, error) {
		if err := errors.Join(launchChildren(ctx, run, "aside", idle.With(none)), launchChildren(ctx, run, "export", countTo.With(number{3}))); err != nil {
			return nil, err
		}
		exports, _ := run.WaitForChildren(ctx, "export") // ignoring the error must not let it succeed
		if len(exports) == 0 {
			return nil, nil
		}
		file, err := run.OpenChildResult(ctx, exports[0].ID)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return nil, launchChildren(ctx, run, "import", rows.With(none, tasks.File{Name: "numbers.csv", Body: file}))
	}}
	r := rigOf(t, parent, idle, countTo, rows)
	id := r.once(r.queue(parent.With(none)).ID).ID
	r.finish(r.children(id)[1])
	r.want("woken by its step's child alone", r.tree(), "RUNNING+ PENDING+ COMPLETED")
	r.once(id)
	r.finish(r.children(id)[2])
	r.want("one child is left", []string{r.tree(), r.seen()}, []string{"RUNNING PENDING+ COMPLETED COMPLETED", "1 2 3"})
	r.finish(r.children(id)[0])
	r.want("outcome", outcome(r.once(id)), "COMPLETED")
}

func TestAChildThatEndsBeforeItsParentHasParkedStillWakesIt(t *testing.T) {
	var r *rig
	parent := process{Name: "parent", Run: func(ctx context.Context, run *run) (any, error) {
		if err := launchChildren(ctx, run, "launch", idle.With(none)); err != nil {
			return nil, err
		}
		_, err := run.WaitForChildren(ctx, "launch")
		r.finish(r.children(run.ID)[0])
		r.tree()
		return nil, err
	}}
	r = rigOf(t, parent, idle)
	r.once(r.queue(parent.With(none)).ID)
	r.want("tree", r.tree(), "RUNNING+ COMPLETED")
}

func TestAChildIsKeptWhileItsParentMayRun(t *testing.T) {
	brief := idle
	brief.Policy.Retention = 1
	parent := parentOf("parent", brief.With(none))
	r := newRig(t, tasks.Config{ExpireAt: "always"}, tasks.Service{Definitions: []tasks.Definition{parent, brief}})
	expire := func() int {
		expired, err := r.Expire(t.Context())
		r.must(err)
		return expired
	}
	id := r.once(r.queue(parent.With(none)).ID).ID
	r.finish(r.children(id)[0])
	r.want("expired while the parent runs", expire(), 0)
	r.finish(id)
	r.want("expired afterwards", expire(), 1)

	id = r.once(r.queue(parent.With(none)).ID).ID
	r.exec(`DELETE FROM tasks.runs WHERE parent_id = $1`, id)
	r.want("a parent whose child an older worker has expired", outcome(r.once(id)), "FAILED:child_expired")
}

func TestTheLimitsOfATree(t *testing.T) {
	nested := process{Name: "nested"}
	nested = parentOf("nested", nested.With(none))
	pair := parentOf("pair", idle.With(none), idle.With(none))
	once := parentOf("once", idle.With(none))
	once.Pausable, once.AtMostOnce = false, true
	stray := parentOf("stray", countTo.With(number{}))
	r := rigOf(t, nested, pair, once, stray, idle)
	task, levels := r.once(r.queue(nested.With(none)).ID), 1
	for ; !task.Status.Ended(); levels++ {
		task = r.once(r.children(task.ID)[0])
	}
	r.want("levels", []any{levels, outcome(task)}, []any{5, "FAILED:too_many_levels"})

	id := r.queue(pair.With(none)).ID
	r.exec(`UPDATE tasks.runs SET state = jsonb_set(state::jsonb, '{children}', '9999')::json WHERE id = $1`, id)
	r.want("one child too many", []any{outcome(r.once(id)), len(r.children(id))}, []any{"FAILED:too_many_children", 0})
	r.want("at most once", outcome(r.run(once.With(none))), "FAILED:misplaced_call")
	r.want("a refused child", outcome(r.run(stray.With(none))), "FAILED:unknown_definition")
}
