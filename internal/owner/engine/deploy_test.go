package engine_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestFieldsOfANewerVersionSurviveASave(t *testing.T) {
	def := numbers{Name: "rows", Row: seeRow}
	r := newRig(t, tasks.Config{BatchRows: 1}, tasks.Service{Definitions: []tasks.Definition{def}})
	r.Intercept = func(committed bool) error {
		if committed {
			return errors.New("hand it back")
		}
		return nil
	}
	id := r.once(r.queue(def.With(none, upTo(3))).ID).ID
	r.exec(`UPDATE tasks.runs SET checkpoint = jsonb_set(checkpoint::jsonb, '{undo}', '[1]')::json,
		state = jsonb_set(jsonb_set(state::jsonb, '{a.b}', '{"c":1}'), '{task,progress,skipped}', '2')::json`)
	r.want("outcome", []any{outcome(r.finish(id)), r.seen()}, []any{"COMPLETED", "1 2 3"})
	r.want("newer fields", r.list(`SELECT concat_ws(' ', state->'a.b'->'c', state#>'{task,progress,skipped}', checkpoint->'undo') FROM tasks.runs`), "1 2 [1]")
}

func TestFieldsSurviveAWorkerOfVersion1(t *testing.T) {
	def := process{Name: "work", Run: func(_ context.Context, run *run) (any, error) {
		run.SetStage(tasks.Text{"en": "Asking the bank"})
		return nil, tasks.Snooze(time.Hour)
	}}
	r := rigOf(t, def)
	before := r.once(r.queue(def.With(none)).ID)
	r.want("snoozed", before.SnoozedUntil.IsZero(), false)
	// This is what such a worker's save leaves of the state.
	r.exec(`UPDATE tasks.runs SET state = (state::jsonb #- '{task,snoozed_until}' #- '{stages}')::json`)
	r.want("the task", r.get(before.ID), before)
	r.once(before.ID)
	r.want("stages", r.list(`SELECT json_array_length(state->'stages') FROM tasks.runs`), "1")
}

func TestALaunchAndARefusedCancelAtAWorkerThatLacksTheDefinition(t *testing.T) {
	noCancels := func(_ context.Context, request tasks.AuthorizeRequest) error {
		if request.Command == tasks.CommandCancel {
			return &tasks.Refusal{Code: "not_yours"}
		}
		return nil
	}
	older := newRig(t, tasks.Config{}, tasks.Service{Authorize: noCancels})
	start := newCommand(tasks.CommandLaunch, "", ana)
	start.Launch = &wire.Launch{Definition: "idle"}
	older.must(older.Accept(t.Context(), []wire.Command{start, newCommand(tasks.CommandCancel, start.ID, ana)}))
	older.want("answers of the older worker", older.answers(start.ID), "cancel:not_yours")

	// The center repeats the launch, which has no answer yet.
	newer := older.with(older.Config, tasks.Service{Definitions: []tasks.Definition{idle}, Authorize: noCancels})
	newer.must(newer.Accept(t.Context(), []wire.Command{start}))
	newer.want("in the backlog", newer.list(`SELECT ready_at IS NOT NULL FROM tasks.runs`), "true")
}

func TestManyStepsAreEachWrittenOnceAndOutliveTheirWorker(t *testing.T) {
	const steps = 40
	g := newGate()
	var r *rig
	var largest int
	value := strings.Repeat("v", 1000) + "\x00"
	def := process{Name: "work", Run: func(ctx context.Context, run *run) (any, error) {
		for n := range steps {
			got, err := tasks.Step(ctx, run, fmt.Sprint("step \"", n), func(ctx context.Context, tx *tasks.Tx) (string, error) {
				return value + strconv.Itoa(n), see(ctx, tx, n)
			})
			if err != nil || got != value+strconv.Itoa(n) {
				return nil, cmp.Or(err, tasks.Fail("a step gave another value"))
			}
		}
		if largest == 0 {
			largest, _ = strconv.Atoi(r.list(`SELECT length(checkpoint::text) FROM tasks.runs`))
			g.pass()
		}
		return nil, nil
	}}
	r = rigOf(t, def)
	id := r.queue(def.With(none)).ID
	done := r.start(id)
	receive(t, g.reached)
	if largest > steps*len(value)/3 {
		t.Errorf("the checkpoint was rewritten up to a size of %d bytes", largest)
	}

	// A worker of version 1 takes the task over like this, and reads only the checkpoint.
	r.exec(`UPDATE tasks.runs SET version = version + 1, epoch = epoch + 1, lease_until = NULL, ready_at = now()`)
	var checkpoint struct{ Steps map[string]any }
	r.must(json.Unmarshal([]byte(r.list(`SELECT checkpoint FROM tasks.runs`)), &checkpoint))
	r.want("steps in the checkpoint, and apart", []any{len(checkpoint.Steps), r.list(`SELECT count(*) FROM tasks.steps`)}, []any{steps, "0"})
	close(g.open)
	receive(t, done)
	r.want("outcome and writes", []any{outcome(r.finish(id)), r.list(`SELECT count(*) FROM seen`)}, []any{"COMPLETED", strconv.Itoa(steps)})
}
