package lifecycle

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var testSettings = Settings{LogLines: 10, Attempts: 2, RetryDelay: time.Second, MaxRetryDelay: time.Minute}

// step makes one edit as a save would, and returns it.
func step(t *testing.T, run *store.Run, change func(*Edit)) *Edit {
	t.Helper()
	ed := NewEdit(run, testSettings, time.Now())
	change(ed)
	if err := ed.Seal(""); err != nil {
		t.Fatal(err)
	}
	return ed
}

func launched(t *testing.T) *store.Run {
	run := &store.Run{Task: tasks.Task{Kind: tasks.KindProcess, Status: tasks.StatusPending, CreatedAt: time.Now().Add(-time.Hour)}, Pausable: true}
	return step(t, run, func(ed *Edit) { ed.Launch(false, nil) }).Run
}

func TestWhatEachErrorDoesToATask(t *testing.T) {
	bug := errors.New("a bug")
	for _, test := range []struct {
		cause               error
		prepare             func(*store.Run)
		want, wantIfRunOnce string
	}{
		{bug, nil, "retried RUNNING", "failed FAILED internal_error"},
		{bug, func(r *store.Run) { r.Failures = 1 }, "failed FAILED internal_error", "failed FAILED internal_error"},
		{tasks.Fail("no"), nil, "failed FAILED failed", "failed FAILED failed"},
		{errors.Join(errs.Outage, tasks.Fail("no")), nil, "failed FAILED failed", "failed FAILED failed"},
		{&pgconn.PgError{Code: "42P01"}, nil, "failed FAILED internal_error", "failed FAILED internal_error"},
		{tasks.Snooze(time.Minute), nil, "snoozed RUNNING", "snoozed RUNNING"},
		{errs.Outage, nil, "outage RUNNING", "failed FAILED outcome_unknown"},
		{blob.ErrUnavailable, nil, "outage RUNNING", "failed FAILED outcome_unknown"},
		{&pgconn.PgError{Code: "40P01"}, nil, "outage RUNNING", "failed FAILED outcome_unknown"},
		{errs.ConnectionClosed{}, func(r *store.Run) { r.Outages = 2 }, "outage RUNNING", "failed FAILED outcome_unknown"},
		{errs.ConnectionClosed{}, func(r *store.Run) { r.Outages = 3 }, "retried RUNNING", "failed FAILED internal_error"},
		{errs.SliceOver, nil, "yielded RUNNING", "failed FAILED outcome_unknown"},
		{errs.Drained, nil, "interrupted RUNNING", "failed FAILED outcome_unknown"},
		{bug, func(r *store.Run) { r.Request = &wire.Answer{Command: tasks.CommandCancel} }, "interrupted CANCELLED", "interrupted CANCELLED"},
		{errs.Paused, func(r *store.Run) { r.Request = &wire.Answer{Command: tasks.CommandPause} }, "interrupted PAUSED", "failed FAILED outcome_unknown"},
	} {
		for atMostOnce, want := range map[bool]string{false: test.want, true: test.wantIfRunOnce} {
			run := step(t, launched(t), func(ed *Edit) { _ = ed.Claim(time.Second) }).Run
			if run.AtMostOnce = atMostOnce; test.prepare != nil {
				test.prepare(run)
			}
			var got string
			ed := step(t, run, func(ed *Edit) { ed.Release(); got = ed.Stop(test.cause) })
			if got += " " + string(ed.Status); ed.Error != nil {
				got += " " + ed.Error.Code
			}
			if got != want {
				t.Errorf("%v, at most once %t: got %q, want %q", test.cause, atMostOnce, got, want)
			}
		}
	}
}

// Every sequence of six moves is played, and each edit is checked.
func TestNoSequenceOfMovesStrandsATaskOrACommand(t *testing.T) {
	var commands int
	command := func(name tasks.Command) func(*Edit) {
		return func(ed *Edit) {
			commands++
			allowed, id := slices.Contains(ed.AllowedCommands, name), strconv.Itoa(commands)
			if ed.Apply(wire.Command{ID: id, Command: name}, nil); allowed != (ed.RefusalOf(id) == nil) {
				t.Fatalf("%s: allowed is %t, and the refusal %v", name, allowed, ed.RefusalOf(id))
			}
			if pending := ed.Request != nil && ed.Request.CommandID == id; pending == answers(ed, id) {
				t.Fatalf("%s must be either answered or pending", name)
			}
		}
	}
	anyTime := []func(*Edit){command(tasks.CommandPause), command(tasks.CommandResume), command(tasks.CommandCancel), command(tasks.CommandRetry)}
	whileFree := append(slices.Clone(anyTime), func(ed *Edit) { _ = ed.Claim(time.Second) })
	whileHeld := append(slices.Clone(anyTime), (*Edit).TakeOver,
		func(ed *Edit) { ed.Release(); ed.Complete(nil) },
		func(ed *Edit) { ed.Release(); ed.Stop(errs.Drained) },
		func(ed *Edit) { ed.Release(); ed.Stop(errors.New("a bug")) })

	var explore func(run *store.Run, place store.Place, depth int)
	explore = func(run *store.Run, place store.Place, depth int) {
		wantPlace := store.Queue
		if run.Held {
			wantPlace = store.Hold
		} else if run.Status.Ended() || run.Status == tasks.StatusPaused {
			wantPlace = store.Park
		}
		if place != wantPlace || (run.Request != nil && !run.Held) {
			t.Fatalf("a %s task is in place %d, with request %v", run.Status, place, run.Request)
		}
		if depth == 0 {
			return
		}
		moves := whileFree
		if run.Held {
			moves = whileHeld
		}
		for _, move := range moves {
			ed := step(t, run, move)
			if run.Request != nil && ed.Request != run.Request && !answers(ed, run.Request.CommandID) {
				t.Fatalf("a pending %s was dropped with no answer", run.Request.Command)
			}
			explore(ed.Run, cmp.Or(ed.Place, place), depth-1)
		}
	}
	explore(launched(t), store.Queue, 6)
}

func answers(ed *Edit, commandID string) bool {
	return slices.ContainsFunc(ed.Event.Answers, func(answer wire.Answer) bool { return answer.CommandID == commandID })
}
