package engine_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// hundred is the numbers 1 to 100, with each of the given ones mistyped.
func hundred(mistyped ...int) tasks.File {
	var content strings.Builder
	content.WriteString("n\n")
	for n := 1; n <= 100; n++ {
		if slices.Contains(mistyped, n) {
			content.WriteString("x")
		}
		fmt.Fprintln(&content, n)
	}
	return text(content.String())
}

// corrected is a task's rejected-rows file, with the mistyped numbers put right.
func (r *rig) corrected(id string) tasks.File {
	r.t.Helper()
	r.must(r.RunCleanups(r.t.Context()))
	return text(strings.ReplaceAll(r.result(id), "\nx", "\n"))
}

func correction(def numbers, id string, file tasks.File) tasks.Launch {
	launch := def.With(none, file)
	launch.Link = &tasks.Link{TaskID: id, Kind: tasks.LinkCorrection}
	return launch
}

func dryRun(launch tasks.Launch) tasks.Launch {
	launch.Options.DryRun = true
	return launch
}

func limited(launch tasks.Launch, maxErrors int64) tasks.Launch {
	launch.Options.MaxErrors = &maxErrors
	return launch
}

// try returns the code of a launch's refusal, or else its task's outcome.
func (r *rig) try(launch tasks.Launch) string {
	r.t.Helper()
	task, err := r.Launcher.LaunchIn(r.t.Context(), r.pool, ana, launch)
	if err != nil {
		return code(err)
	}
	return outcome(r.finish(task.ID))
}

func (r *rig) rows() string { return r.list(`SELECT count(*) || '/' || count(DISTINCT n) FROM seen`) }

func TestACorrectionWaitsForTheRowsThatWereNeverRead(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch}
	r := rigOf(t, def)
	first := r.run(limited(def.With(none, hundred(10, 30, 77)), 1))
	r.want("the first import", []any{outcome(first), followup.Unread(&first), r.rows()}, []any{"FAILED:too_many_errors", int64(70), "28/28"})
	r.want("a correction", r.try(correction(def, first.ID, r.corrected(first.ID))), "rows_unread")
	r.want("its file as a new import", r.try(def.With(none, r.corrected(first.ID))), "FAILED:whole_file_needed")

	repair := r.run(def.Repair(first.ID))
	r.want("the repair", []any{repair.Progress, r.rejected(repair.ID)},
		[]any{tasks.Progress{Total: 72, Succeeded: 69, Rejected: 3}, "11:invalid_number 31:invalid_number 78:invalid_number"})
	_, err := r.command(tasks.CommandRetry, first.ID)
	r.want("a retry of the first", code(err), "already_followed")
	r.want("the correction then", r.try(correction(def, repair.ID, r.corrected(repair.ID))), "COMPLETED")
	r.want("table", r.rows(), "100/100")
	r.want("another repair", r.try(def.Repair(first.ID)), "already_followed")
}

func TestRepairsOfCancelledImportsTakeEachRowOnce(t *testing.T) {
	var stopAt int
	def := numbers{Name: "rows", Row: func(ctx context.Context, _ *run, tx *tasks.Tx, row number) error {
		if row.N == stopAt {
			return tasks.Snooze(time.Hour)
		}
		return see(ctx, tx, row.N)
	}}
	r := newRig(t, tasks.Config{BatchRows: 5}, tasks.Service{Definitions: []tasks.Definition{def}})
	cancelAt := func(n int, launch tasks.Launch) tasks.Task {
		stopAt = n
		task, err := r.command(tasks.CommandCancel, r.once(r.queue(launch).ID).ID)
		r.must(err)
		return task
	}
	first := cancelAt(41, def.With(none, hundred(7)))
	r.want("after the cancel", []any{followup.Unread(&first), r.try(correction(def, first.ID, r.corrected(first.ID)))}, []any{int64(60), "rows_unread"})
	second := cancelAt(90, def.Repair(first.ID))
	r.want("the repair has rows left", followup.Unread(&second) > 0, true)
	stopAt = 0
	last := r.run(def.Repair(first.ID))
	r.want("the last repair", []string{r.rejected(last.ID), r.rows()}, []string{"8:invalid_number", "99/99"})
}

func TestAnImportThatSavedNothingTakesOnlyTheWholeFileAgain(t *testing.T) {
	atomic, plain := numbers{Name: "atomic", Atomic: true, Batch: seeBatch}, numbers{Name: "plain", AllowDryRun: true, Batch: seeBatch}
	r := rigOf(t, atomic, plain)
	for def, launch := range map[*numbers]tasks.Launch{&atomic: atomic.With(none, hundred(5)), &plain: dryRun(plain.With(none, hundred(5)))} {
		r.exec(`TRUNCATE seen`)
		first := r.run(launch)
		r.want(def.Name+": unread", followup.Unread(&first), int64(0))
		r.want(def.Name+": the rejected rows alone", []string{
			r.try(correction(*def, first.ID, r.corrected(first.ID))), r.try(def.With(none, r.corrected(first.ID))), r.try(correction(*def, first.ID, text("n\n5\n"))),
		}, slices.Repeat([]string{"FAILED:whole_file_needed"}, 3))
		r.want(def.Name+": a repair", r.try(def.Repair(first.ID)), "nothing_to_repair")
		r.want(def.Name+": the whole file", []string{r.rows(), r.try(correction(*def, first.ID, hundred())), r.rows()}, []string{"0/0", "COMPLETED", "100/100"})
	}
}

func TestAnImportOfTheCompleteListTakesNoPart(t *testing.T) {
	var finalSteps int
	def := numbers{Name: "rows", WholeFile: true, Batch: seeBatch, After: func(context.Context, *run) error { finalSteps++; return nil }}
	r := rigOf(t, def)
	first := r.run(def.With(none, hundred(5)))
	r.want("follow-ups", []string{r.try(def.Repair(first.ID)), r.try(correction(def, first.ID, r.corrected(first.ID))), r.try(def.With(none, r.corrected(first.ID)))},
		[]string{"whole_file_needed", "whole_file_needed", "FAILED:whole_file_needed"})
	r.want("calls of After", finalSteps, 1)
}

func TestADryRunIsImportedForRealOnce(t *testing.T) {
	def := numbers{Name: "rows", AllowDryRun: true, Batch: seeBatch}
	r := rigOf(t, def)
	dry := r.run(dryRun(def.With(none, upTo(3)))).ID
	_, err := r.command(tasks.CommandCancel, r.queue(def.ForReal(dry)).ID)
	r.must(err)

	codes := make([]string, 4)
	var presses sync.WaitGroup
	for i := range codes {
		presses.Go(func() {
			_, err := r.Launch(t.Context(), ana, def.ForReal(dry))
			codes[i] = code(err)
		})
	}
	presses.Wait()
	slices.Sort(codes)
	r.want("after one that saved nothing", codes, []string{"<nil>", "already_followed", "already_followed", "already_followed"})
	r.finish(r.list(`SELECT id FROM tasks.runs WHERE follows IS NOT NULL AND status <> 'CANCELLED'`))
	r.want("at the end", []string{r.try(def.ForReal(dry)), r.seen()}, []string{"already_followed", "1 2 3"})
}

func TestARetryOfADryRunGetsPastItsErrorLimit(t *testing.T) {
	def := numbers{Name: "rows", AllowDryRun: true, MaxErrors: new(int64(1)), Batch: seeBatch}
	r := rigOf(t, def)
	dry := r.run(dryRun(def.With(none, hundred(10, 20, 30, 40, 50))))
	r.want("under the definition's limit", []any{outcome(dry), followup.Unread(&dry)}, []any{"FAILED:too_many_errors", int64(80)})
	_, err := r.command(tasks.CommandRetry, dry.ID)
	r.must(err)
	r.want("after the retry", r.finish(dry.ID).Progress, tasks.Progress{Total: 100, Succeeded: 95, Rejected: 5})
	r.want("for real", []string{r.try(def.ForReal(dry.ID)), r.rows()}, []string{"COMPLETED_WITH_ERRORS", "95/95"})
	r.want("a launch's own limit", r.try(limited(def.With(none, hundred(1, 2, 3)), 3)), "COMPLETED_WITH_ERRORS")
}

func TestAHandlerKnowsItsLinkItsColumnsAndTheRejectedRows(t *testing.T) {
	type row struct {
		N    int  `col:"n"`
		Size *int `col:"size"`
	}
	var known []string
	def := tasks.Import[row, tasks.None]{
		Name: "rows", Row: func(context.Context, *run, *tasks.Tx, row) error { return nil },
		After: func(_ context.Context, run *run) error {
			known = append(known, fmt.Sprintln(run.Link, run.Columns(), run.HasColumn("size"), run.Rejected()))
			return nil
		},
	}
	r := rigOf(t, def)
	r.run(def.Repair(r.run(def.With(none, text("n\n1\nx\ny\n"))).ID))
	r.run(def.With(none, text("n,size\n1,\n")))
	r.want("known", known, []string{" [n] false 2\n", "repair [n] false 2\n", " [n size] true 0\n"})
}

func TestAGroupsErrorBlamesNoInnocentRow(t *testing.T) {
	def := tasks.Import[grouped, tasks.None]{Name: "rows", GroupBy: []string{"group"}, Group: func(ctx context.Context, _ *run, tx *tasks.Tx, group *tasks.Batch[grouped]) error {
		for _, row := range group.Rows {
			if err := see(ctx, tx, row.N); err != nil {
				return err
			}
		}
		return nil
	}}
	r := rigOf(t, def)
	r.exec(`ALTER TABLE seen ADD CHECK (n > 0)`)
	rejected, err := r.RejectedRows(t.Context(), r.run(def.With(none, text("group,n\n1,7\n1,2\n1,0\n"))).ID, ana, 0, 10)
	r.must(err)
	r.want("rejected rows", len(rejected), 3)
	for _, row := range rejected {
		r.want(fmt.Sprint("row ", row.Row), []any{row.Code, row.Value, strings.Contains(row.Message.String(), "any of the group's rows")}, []any{"check_failed", "", true})
	}
}

func TestSQLThatDoesNotFitTheDatabaseFailsAtOnce(t *testing.T) {
	def := numbers{Name: "rows", Row: seeRow}
	r := rigOf(t, def)
	r.exec(`ALTER TABLE seen RENAME TO elsewhere`)
	task := r.once(r.queue(def.With(none, upTo(2))).ID)
	r.want("after one attempt", outcome(task), "FAILED:internal_error")
	r.exec(`ALTER TABLE elsewhere RENAME TO seen`)
	_, err := r.command(tasks.CommandRetry, task.ID)
	r.must(err)
	r.want("after the fix", []string{outcome(r.finish(task.ID)), r.seen()}, []string{"COMPLETED", "1 2"})
}

func TestASnoozeShowsItsReasonAndEachStageIsLoggedOnce(t *testing.T) {
	var calls int
	def := process{Name: "work", Run: func(_ context.Context, run *run) (any, error) {
		run.SetStage(tasks.Text{"en": "Asking"})
		if calls++; calls == 1 {
			return nil, tasks.SnoozeBecause(time.Hour, tasks.Text{"en": "The bank is closed."})
		}
		run.SetStage(tasks.Text{"en": "Paying"})
		return nil, nil
	}}
	r := rigOf(t, def)
	task := r.once(r.queue(def.With(none)).ID)
	r.want("snoozed", []any{task.SnoozeReason.String(), time.Until(task.SnoozedUntil) > time.Hour/2}, []any{"The bank is closed.", true})
	task = r.finish(task.ID)
	var stages []string
	for _, event := range r.events(task.ID) {
		for _, line := range event.Logs {
			if line.Stage {
				stages = append(stages, line.Message.String())
			}
		}
	}
	r.want("at the end", []any{stages, task.SnoozedUntil.IsZero()}, []any{[]string{"Asking", "Paying"}, true})
}

func TestADefaultReachesTheHandlerOnlyWhereTheDefinitionAsks(t *testing.T) {
	type params struct {
		Copies int `json:"copies,omitempty" jsonschema:"default=3"`
	}
	shown := tasks.Process[params]{Name: "shown", Run: func(_ context.Context, run *tasks.Run[params]) (any, error) { return run.Params.Copies, nil }}
	applied := shown
	applied.Name, applied.ApplyDefaults = "applied", true
	r := rigOf(t, shown, applied)
	var got []string
	for _, launch := range []tasks.Launch{shown.With(params{}), applied.With(params{}), applied.With(params{Copies: 1})} {
		got = append(got, string(r.run(launch).Result))
	}
	r.want("copies", got, []string{"0", "3", "1"})
}

func TestALateWriteOfAFailedImportsFileLeavesTheRetrysAlone(t *testing.T) {
	def := numbers{Name: "rows", Batch: seeBatch}
	r := rigOf(t, def)
	failed := r.run(limited(def.With(none, hundred(10, 20, 30)), 1))
	stale := r.result(failed.ID)
	_, err := r.command(tasks.CommandRetry, failed.ID)
	r.must(err)
	r.finish(failed.ID)
	_, err = r.blobs().Put(t.Context(), failed.ResultFile.Key, strings.NewReader(stale), -1)
	r.must(err)
	r.want("the retry's rejected rows", strings.Count(r.result(failed.ID), "\nx"), 3)
}
