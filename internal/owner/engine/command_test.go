package engine_test

import (
	"context"
	"errors"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// gate holds a handler until the test lets it go.
type gate struct{ reached, open chan struct{} }

func newGate() gate { return gate{make(chan struct{}, 100), make(chan struct{})} }

func (g gate) pass() {
	g.reached <- struct{}{}
	<-g.open
}

// twoSteps stops at the gate inside its first step.
func twoSteps(g gate) process {
	return process{Name: "steps", Pausable: true, Run: func(ctx context.Context, run *run) (any, error) {
		for n, name := range []string{"first", "second"} {
			_, err := tasks.Step(ctx, run, name, func(ctx context.Context, tx *tasks.Tx) (tasks.None, error) {
				g.pass()
				return none, see(ctx, tx, n+1)
			})
			if err != nil {
				// Swallowed on purpose: that must not turn a pause into a success.
				return nil, nil
			}
		}
		return "done", nil
	}}
}

func TestPauseWaitsForTheCheckpoint(t *testing.T) {
	g := newGate()
	r := rigOf(t, twoSteps(g))
	id := r.queue(twoSteps(g).With(none)).ID
	done := r.start(id)
	receive(t, g.reached)
	task, err := r.command(tasks.CommandPause, id)
	r.must(err)
	r.want("while it is held", []any{task.Status, task.PendingCommand, r.answers(id)}, []any{tasks.StatusRunning, tasks.CommandPause, "launch:ok"})
	close(g.open)
	r.want("then", []any{receive(t, done).Status, r.seen(), r.Running()}, []any{tasks.StatusPaused, "1", 0})
	r.want("a stray message", r.once(id).Status, tasks.StatusPaused)

	task, err = r.command(tasks.CommandResume, id)
	r.must(err)
	r.want("waiting", task.Waiting, true)
	r.want("end", []any{string(r.finish(id).Result), r.seen(), r.answers(id)}, []any{`"done"`, "1 2", "launch:ok pause:ok resume:ok"})
}

func TestALaterCommandOvertakesAPendingPause(t *testing.T) {
	g := newGate()
	r := rigOf(t, twoSteps(g))
	id := r.queue(twoSteps(g).With(none)).ID
	done := r.start(id)
	receive(t, g.reached)
	for _, name := range []tasks.Command{tasks.CommandPause, tasks.CommandResume, tasks.CommandPause, tasks.CommandCancel} {
		_, err := r.command(name, id)
		r.must(err)
	}
	close(g.open)
	r.want("end", []any{receive(t, done).Status, r.seen()}, []any{tasks.StatusCancelled, ""})
	r.want("answers", r.answers(id), "launch:ok pause:superseded resume:ok pause:superseded cancel:ok")
}

func TestCancelStopsALongQuery(t *testing.T) {
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		if row.N == 2 {
			return tasks.Reject("two")
		}
		_, err := tx.Exec(ctx, `INSERT INTO seen SELECT $1::int FROM pg_sleep(CASE WHEN $1 = 3 THEN 3600 ELSE 0 END)`, row.N)
		return err
	}}
	r := newRig(t, tasks.Config{BatchRows: 1}, tasks.Service{Definitions: []tasks.Definition{def}})
	id := r.queue(def.With(none, upTo(4))).ID
	done := r.start(id)
	const sleepers = `SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()`
	r.until(id, func(task tasks.Task) bool { return task.Progress.Processed() == 2 && r.list(sleepers) == "1" })
	_, err := r.command(tasks.CommandCancel, id)
	r.must(err)
	task := receive(t, done)
	r.want("end", []any{task.Status, task.Progress, r.seen()}, []any{tasks.StatusCancelled, tasks.Progress{Total: 4, Succeeded: 1, Rejected: 1}, "1"})
	r.until(id, func(tasks.Task) bool { return r.list(sleepers) == "0" })
	r.must(r.RunCleanups(t.Context()))
	r.want("its rejected rows", r.get(id).ResultFile.Name, "numbers-rejected.csv")
}

func TestCancelInTheQueueEndsAtOnce(t *testing.T) {
	def := numbers{Name: "rows", Row: seeRow}
	r := rigOf(t, def)
	id := r.queue(def.With(none, upTo(3))).ID
	task, err := r.command(tasks.CommandCancel, id)
	r.must(err)
	r.want("after a worker got the message", []any{task.Status, r.once(id).Status, r.seen()}, []any{tasks.StatusCancelled, tasks.StatusCancelled, ""})
}

func TestACommandThatLosesToCompletionSaysSo(t *testing.T) {
	g := newGate()
	def := process{Name: "work", Run: func(context.Context, *run) (any, error) { g.pass(); return 1, nil }}
	r := rigOf(t, def)
	id := r.queue(def.With(none)).ID
	done := r.start(id)
	receive(t, g.reached)
	_, err := r.command(tasks.CommandPause, id)
	r.want("pause of a process that does not offer it", code(err), "wrong_state")
	_, err = r.command(tasks.CommandCancel, id)
	r.must(err)
	close(g.open)
	r.want("end", []any{receive(t, done).Status, r.answers(id)}, []any{tasks.StatusCompleted, "launch:ok pause:wrong_state cancel:already_ended"})
}

func TestNoCancelPastThePointOfNoReturn(t *testing.T) {
	g := newGate()
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) {
		err := run.ForbidCancel(ctx)
		g.pass()
		return nil, err
	}}
	r := rigOf(t, def)
	id := r.queue(def.With(none)).ID
	done := r.start(id)
	receive(t, g.reached)
	task, err := r.command(tasks.CommandCancel, id)
	r.want("cancel", []any{code(err), len(task.AllowedCommands)}, []any{"wrong_state", 0})
	close(g.open)
	r.want("end", receive(t, done).Status, tasks.StatusCompleted)
}

func TestADoubledCommandAppliesOnce(t *testing.T) {
	def := process{Name: "work", Run: func(context.Context, *run) (any, error) { return nil, tasks.Fail("no") }}
	r := rigOf(t, def)
	launch := newCommand(tasks.CommandLaunch, "", ana)
	launch.Launch = &wire.Launch{Definition: "work"}
	retry := newCommand(tasks.CommandRetry, launch.TaskID, ana)
	for _, commands := range [][]wire.Command{{launch}, {launch, retry}, {launch, retry}} {
		r.must(r.Accept(t.Context(), commands))
		r.once(launch.TaskID)
	}
	var starts int
	for _, event := range r.events(launch.TaskID) {
		if len(event.Logs) > 0 && event.Logs[0].Status == tasks.StatusRunning {
			starts++
		}
	}
	r.want("starts", starts, 2)
	r.want("answers", r.answers(launch.TaskID), "launch:ok launch:ok retry:ok launch:ok retry:ok")
}

func TestALaunchOfAnUnknownDefinitionWaitsUnlessCancelled(t *testing.T) {
	r := rigOf(t)
	launch := newCommand(tasks.CommandLaunch, "", ana)
	launch.Launch = &wire.Launch{Definition: "newer", Kind: tasks.KindProcess}
	r.must(r.Accept(t.Context(), []wire.Command{launch}))
	r.want("answers", r.answers(launch.TaskID), "")
	r.must(r.Accept(t.Context(), []wire.Command{launch, newCommand(tasks.CommandCancel, launch.TaskID, ana)}))
	r.want("with a cancel", []any{r.answers(launch.TaskID), r.get(launch.TaskID).Status}, []any{"launch:ok cancel:ok", tasks.StatusCancelled})
}

func TestAuthorizeIsAskedWithTheRequester(t *testing.T) {
	def := process{Name: "work", Run: func(context.Context, *run) (any, error) { return nil, nil }}
	r := newRig(t, tasks.Config{}, tasks.Service{Definitions: []tasks.Definition{def}, Authorize: func(_ context.Context, request tasks.AuthorizeRequest) error {
		if request.By.ID == "boris" || (request.Command == tasks.CommandCancel && request.By.ID == request.Task.Actor.ID) {
			return tasks.Forbid("not %s", request.By.ID)
		}
		return nil
	}})
	_, err := r.Launch(t.Context(), boris, def.With(none))
	r.want("a forbidden launch", []any{errors.Is(err, tasks.ErrForbidden), err.Error()}, []any{true, "not boris"})

	refused := newCommand(tasks.CommandLaunch, "", boris)
	refused.Launch = &wire.Launch{Definition: "work"}
	r.must(r.Accept(t.Context(), []wire.Command{refused}))
	task := r.get(refused.TaskID)
	r.want("through the center", []any{outcome(task), len(task.AllowedCommands)}, []any{"FAILED:forbidden", 0})

	id := r.queue(def.With(none)).ID
	for _, c := range []struct {
		by   tasks.Actor
		want string
	}{{ana, "forbidden"}, {boris, "not_found"}, {admin, "<nil>"}} {
		_, err := r.Command(t.Context(), newCommand(tasks.CommandCancel, id, c.by))
		r.want("cancel by "+c.by.ID, code(err), c.want)
	}
	r.want("the record, which has nothing of a stranger", r.answers(id), "launch:ok cancel:forbidden cancel:ok")
}

func TestAUniqueKeyExcludesAcrossDefinitions(t *testing.T) {
	closing := process{
		Name: "close", UniqueKey: func(tasks.Actor, tasks.None) string { return "2026-10" },
		Run: func(context.Context, *run) (any, error) { return nil, tasks.Fail("no") },
	}
	reversal := closing
	reversal.Name = "reverse"
	r := rigOf(t, closing, reversal)
	first := r.queue(closing.With(none)).ID
	loser := func(err error) []any {
		refusal, _ := errors.AsType[*tasks.Refusal](err)
		return []any{code(err), refusal != nil && refusal.OtherTaskID != ""}
	}
	_, err := r.Launch(t.Context(), ana, reversal.With(none))
	r.want("its own user", loser(err), []any{"unique_key_taken", true})
	_, err = r.Launch(t.Context(), boris, reversal.With(none))
	r.want("another user", loser(err), []any{"unique_key_taken", false})
	_, err = r.Launch(t.Context(), tasks.Actor{Tenant: "other", ID: "ana"}, reversal.With(none))
	r.must(err)

	r.finish(first)
	second := r.queue(reversal.With(none)).ID
	task, err := r.command(tasks.CommandRetry, first)
	r.want("retry", []any{loser(err), task.Status}, []any{[]any{"unique_key_taken", true}, tasks.StatusFailed})
	r.finish(second)
	_, err = r.command(tasks.CommandRetry, first)
	r.must(err)
}
