package engine_test

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func (r *rig) result(id string) string {
	r.t.Helper()
	file, err := r.OpenResult(r.t.Context(), id, ana)
	r.must(err)
	defer file.Close()
	content, err := io.ReadAll(file)
	r.must(err)
	return string(content)
}

// takeOver makes a lease lapse, as if its holder had frozen.
func (r *rig) takeOver(id string) {
	r.t.Helper()
	testenv.Eventually(r.t, "the takeover", func() bool {
		r.exec(`UPDATE tasks.runs SET lease_until = now() - interval '1s' WHERE id = $1 AND lease_until IS NOT NULL`, id)
		recovered, err := r.RecoverLeases(r.t.Context())
		r.must(err)
		return recovered == 1
	})
}

func TestAFrozenHolderBlocksNobodyAndCommitsNothing(t *testing.T) {
	g := newGate()
	frozen := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		err := see(ctx, tx, row.N)
		if row.N == 2 {
			g.pass()
		}
		return err
	}}
	r := newRig(t, tasks.Config{BatchRows: 1}, tasks.Service{Definitions: []tasks.Definition{frozen}})
	r.exec(`ALTER TABLE seen ADD UNIQUE (n)`)
	id := r.queue(frozen.With(none, upTo(3))).ID
	done := r.start(id)
	receive(t, g.reached)

	successor := r.with(r.Config, tasks.Service{Definitions: []tasks.Definition{numbers{Name: "rows", Row: seeRow}}})
	successor.takeOver(id)
	r.want("the successor", successor.finish(id).Progress, tasks.Progress{Total: 3, Succeeded: 3})
	close(g.open)
	r.want("after the thaw", []any{receive(t, done).Status, r.seen()}, []any{tasks.StatusCompleted, "1 2 3"})
}

func TestTheFenceChecksTheCheckpointToo(t *testing.T) {
	var r *rig
	def := numbers{Name: "rows", Row: func(ctx context.Context, run *run, tx *tasks.Tx, row number) error {
		// Stands in for an earlier COMMIT of this holder that landed without an answer.
		r.exec(`UPDATE tasks.runs SET version = version + 1, state = jsonb_set(state::jsonb, '{checkpoint_no}', '99')::json WHERE id = $1`, run.ID)
		return see(ctx, tx, row.N)
	}}
	r = rigOf(t, def)
	task := r.once(r.queue(def.With(none, upTo(1))).ID)
	r.want("handed back", []any{task.Waiting, task.Progress.Succeeded, r.seen()}, []any{true, int64(0), ""})
}

func TestAnInterruptionFailsWhatMustNotRunTwice(t *testing.T) {
	g := newGate()
	def := process{Name: "script", AtMostOnce: true, Run: func(ctx context.Context, _ *run) (any, error) {
		g.reached <- struct{}{}
		<-ctx.Done()
		return nil, ctx.Err()
	}}
	r := newRig(t, tasks.Config{DrainTimeout: time.Millisecond}, tasks.Service{Definitions: []tasks.Definition{def}})
	for _, interrupt := range []func(string){r.takeOver, func(string) { r.Drain() }} {
		id := r.queue(def.With(none)).ID
		done := r.start(id)
		receive(t, g.reached)
		interrupt(id)
		r.want("outcome", outcome(receive(t, done)), "FAILED:outcome_unknown")
	}
}

func TestAHungHandlerTimesOutAndIsAbandoned(t *testing.T) {
	g := newGate()
	def := numbers{Name: "rows", Policy: tasks.Policy{Timeout: 3 * time.Second}, Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		err := see(ctx, tx, row.N)
		g.pass()
		return err
	}}
	r := rigOf(t, def)
	defer close(g.open)
	r.want("outcome", outcome(r.run(def.With(none, upTo(1)))), "FAILED:timeout")
	r.exec(`SET lock_timeout = '30s'; TRUNCATE seen`)
}

func TestSnoozeCostsNoAttempt(t *testing.T) {
	var calls int
	def := process{Name: "work", Policy: tasks.Policy{Attempts: 1}, Run: func(context.Context, *run) (any, error) {
		if calls++; calls < 4 {
			return nil, tasks.Snooze(time.Hour)
		}
		return nil, nil
	}}
	r := rigOf(t, def)
	id := r.queue(def.With(none)).ID
	r.want("snoozed", []any{r.once(id).Waiting, r.list(`SELECT ready_at > now() + interval '59m' FROM tasks.runs`)}, []any{true, "true"})
	r.want("outcome", outcome(r.finish(id)), "COMPLETED")
}

func TestMisusedStepsFailTheTask(t *testing.T) {
	step := func(ctx context.Context, run *run) error {
		_, err := tasks.Step(ctx, run, "same", func(context.Context, *tasks.Tx) (int, error) { return 1, nil })
		return err
	}
	misuses := map[string]func(context.Context, *run) error{
		"step_repeated": func(ctx context.Context, run *run) error { return errors.Join(step(ctx, run), step(ctx, run)) },
		"cursor_stuck": func(ctx context.Context, run *run) error {
			return tasks.Loop(ctx, run, "loop", func(context.Context, *tasks.Tx, *int) (*int, error) { return new(7), nil })
		},
		"misplaced_call": func(ctx context.Context, run *run) error {
			return tasks.Loop(ctx, run, "outer", func(ctx context.Context, _ *tasks.Tx, _ *int) (*int, error) { return nil, step(ctx, run) })
		},
	}
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) { return nil, misuses[run.Subject](ctx, run) }}
	r := rigOf(t, def)
	for name := range misuses {
		launch := def.With(none)
		launch.Subject = name
		r.want("outcome", outcome(r.run(launch)), "FAILED:"+name)
	}
}

func TestAProcessReportsAndLeavesAFile(t *testing.T) {
	g := newGate()
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) {
		run.SetStage(tasks.Text{"en": "Adding up"})
		run.SetProgress(3, 10)
		g.pass()
		return nil, run.WriteResultFile(ctx, "report.pdf", func(w io.Writer) error { _, err := io.WriteString(w, "totals"); return err })
	}}
	r := rigOf(t, def)
	id := r.queue(def.With(none)).ID
	done := r.start(id)
	r.until(id, func(task tasks.Task) bool {
		return task.Progress.Succeeded == 3 && task.Progress.Stage.String() == "Adding up"
	})
	close(g.open)
	r.want("progress", receive(t, done).Progress, tasks.Progress{Total: 10, Succeeded: 10})
	r.must(r.RunCleanups(t.Context()))
	r.want("files", []any{r.files(), r.result(id)}, []any{[]string{"acme/north/" + id + "/result.pdf"}, "totals"})
}

func TestRunTimeColumnsAreFixedAtTheFirstCheckpoint(t *testing.T) {
	type wide struct {
		N       int            `col:"n"`
		Centers map[string]int `col:"*"`
	}
	columns := []tasks.Column{{Name: "a", Title: tasks.Text{"en": "Sales", "es": "Ventas"}}}
	def := tasks.Export[wide, tasks.None, int]{
		Name: "wide", Cursor: func(row wide) int { return row.N },
		Columns: func(context.Context, *run, *tasks.Tx) ([]tasks.Column, error) { return columns, nil },
		Page: func(_ context.Context, _ *run, _ *tasks.Tx, after *int, _ int) ([]wide, error) {
			switch {
			case after == nil:
				return []wide{{1, map[string]int{"a": 10}}}, nil
			case len(columns) == 1:
				columns = append(columns, tasks.Column{Name: "b"})
				return nil, tasks.Snooze(0)
			case *after == 1:
				return []wide{{2, map[string]int{"a": 20, "b": 30}}}, nil
			}
			return nil, nil
		},
	}
	r := newRig(t, tasks.Config{BatchTime: 1}, tasks.Service{Definitions: []tasks.Definition{def}})
	launch := def.With(none)
	launch.Options.Locale = "es-CO"
	r.want("file", r.result(r.run(launch).ID), "\ufeffn;Ventas\r\n1;10\r\n2;20\r\n")
}

func TestTheLogIsCutButKeepsTheEnd(t *testing.T) {
	def := process{Name: "work", Run: func(_ context.Context, run *run) (any, error) {
		for n := range 50 {
			run.Log(slog.LevelWarn+1, tasks.Text{"en": "line %d"}.With(n))
		}
		return nil, tasks.Fail("the last word")
	}}
	r := newRig(t, tasks.Config{LogLines: 2}, tasks.Service{Definitions: []tasks.Definition{def}})
	var lines []string
	for _, event := range r.events(r.run(def.With(none)).ID) {
		for _, line := range event.Logs {
			lines = append(lines, line.Level+" "+strings.Split(line.Message.String(), ".")[0])
		}
	}
	r.want("log", lines, []string{
		"info Launched by Ana", "info Started", "warn line 0", "warn line 1", "warn The log is cut after 2 lines", "error the last word",
	})
}

func TestOnEndRunsUntilItSucceedsAndWritesOnce(t *testing.T) {
	def := process{Name: "work", Run: func(context.Context, *run) (any, error) { return nil, nil }}
	var calls int
	r := newRig(t, tasks.Config{RetryDelay: 1}, tasks.Service{Definitions: []tasks.Definition{def}, OnEnd: func(ctx context.Context, tx *tasks.Tx, task tasks.Task) error {
		err := see(ctx, tx, len(task.Status))
		if calls++; calls == 1 {
			panic("not yet")
		}
		return err
	}})
	r.run(def.With(none))
	_, err := r.command(tasks.CommandCancel, r.queue(def.With(none)).ID)
	r.must(err)
	testenv.Eventually(t, "the hooks", func() bool {
		r.must(r.RunCleanups(t.Context()))
		return r.list(`SELECT count(*) FROM tasks.endings`) == "0"
	})
	r.want("calls and writes", []any{calls, r.seen()}, []any{3, "9 9"})
}

func TestExpiryRemovesStateAndFilesButNotTheID(t *testing.T) {
	brief := numbers{Name: "rows", Policy: tasks.Policy{Retention: 1}, Row: func(context.Context, *run, *tasks.Tx, number) error { return tasks.Reject("no") }}
	service := tasks.Service{Definitions: []tasks.Definition{brief}, OnExpire: func(ctx context.Context, tx *tasks.Tx, _ tasks.Task) error { return see(ctx, tx, 1) }}
	r := newRig(t, tasks.Config{ExpireAt: "always"}, service)
	first := r.run(brief.With(none, upTo(2)))
	repair := r.queue(brief.Repair(first.ID))

	daily := r.Config
	daily.ExpireAt = time.Now().Add(-12 * time.Hour).Format("15:04")
	expire := func(r *rig) int {
		expired, err := r.Expire(t.Context())
		r.must(err)
		return expired
	}
	r.want("before the hour", expire(r.with(daily, service)), 0)
	r.want("expired", expire(r), 1)
	events := r.events(first.ID)
	r.want("reported", events[len(events)-1].Task.Expired, true)
	r.want("the source that a live task uses", r.files(), []string{first.Source.Key})

	_, err := r.command(tasks.CommandCancel, repair.ID)
	r.must(err)
	r.want("expired next", expire(r), 1)
	r.want("left", []any{len(r.files()), r.seen(), r.list(`SELECT (SELECT count(*) FROM tasks.runs) + (SELECT count(*) FROM tasks.rejected_rows)
		+ (SELECT count(*) FROM tasks.batches) + (SELECT count(*) FROM tasks.commands) + (SELECT count(*) FROM tasks.sources)`)}, []any{0, "1 1", "0"})

	late := newCommand(tasks.CommandLaunch, "", ana)
	late.ID, late.TaskID, late.Launch = first.ID, first.ID, &wire.Launch{Definition: "rows", Source: first.Source}
	r.must(r.Accept(t.Context(), []wire.Command{late}))
	r.want("a late launch", []any{r.answers(first.ID), r.list(`SELECT count(*) FROM tasks.runs`)}, []any{"launch:ok launch:not_found", "0"})
}
