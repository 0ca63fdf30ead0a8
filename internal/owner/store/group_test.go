package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/db"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// groupRig holds the group's turn, so that statements pile up until release.
type groupRig struct {
	*Group
	t     *testing.T
	calls sync.WaitGroup
}

func newGroupRig(t *testing.T) (*groupRig, *pgxpool.Pool) {
	t.Helper()
	pool := testenv.Pool(t)
	if _, err := pool.Exec(t.Context(), `CREATE TABLE numbers (n int PRIMARY KEY CHECK (n > 0))`); err != nil {
		t.Fatal(err)
	}
	rig := &groupRig{Group: NewGroup(pool, time.Minute), t: t}
	rig.turn <- struct{}{}
	return rig, pool
}

type groupCall struct {
	value string
	err   error
	done  chan struct{}
}

func (r *groupRig) queue(ctx context.Context, query string, args ...any) *groupCall {
	waiting := func() int {
		r.mu.Lock()
		defer r.mu.Unlock()
		return len(r.waiting)
	}
	call, before := &groupCall{done: make(chan struct{})}, waiting()
	r.calls.Go(func() {
		defer close(call.done)
		call.err = r.QueryRow(ctx, query, args...).Scan(&call.value)
	})
	testenv.Eventually(r.t, "the statement to wait", func() bool { return waiting() > before })
	return call
}

func (r *groupRig) release() { <-r.turn }

const insertNumber = `INSERT INTO numbers VALUES ($1) RETURNING pg_current_xact_id()::text`

func storedNumbers(t *testing.T, pool *pgxpool.Pool) (list string) {
	t.Helper()
	if err := pool.QueryRow(t.Context(), `SELECT coalesce(array_agg(n ORDER BY n), '{}')::text FROM numbers`).Scan(&list); err != nil {
		t.Fatal(err)
	}
	return list
}

func TestGroupSharesOneCommit(t *testing.T) {
	rig, pool := newGroupRig(t)
	first := rig.queue(t.Context(), insertNumber, 1)
	none := rig.queue(t.Context(), `SELECT '' WHERE false`)
	second := rig.queue(t.Context(), insertNumber, 2)
	rig.release()
	rig.calls.Wait()
	if first.err != nil || second.err != nil || first.value != second.value {
		t.Errorf("the inserts gave %+v and %+v, want one transaction", first, second)
	}
	if !errors.Is(none.err, pgx.ErrNoRows) {
		t.Errorf("the empty query gave %v", none.err)
	}
	if got := storedNumbers(t, pool); got != "{1,2}" {
		t.Errorf("stored %s", got)
	}
}

func TestGroupKeepsAFaultToItsMember(t *testing.T) {
	for name, bad := range map[string]any{"refused by Postgres": -1, "refused by the driver": struct{}{}} {
		t.Run(name, func(t *testing.T) {
			rig, pool := newGroupRig(t)
			before, faulty, after := rig.queue(t.Context(), insertNumber, 1), rig.queue(t.Context(), insertNumber, bad), rig.queue(t.Context(), insertNumber, 2)
			rig.release()
			rig.calls.Wait()
			if before.err != nil || faulty.err == nil || after.err != nil {
				t.Errorf("the errors are %v, %v and %v", before.err, faulty.err, after.err)
			}
			if got := storedNumbers(t, pool); got != "{1,2}" {
				t.Errorf("stored %s", got)
			}
		})
	}
}

func TestGroupLetsALockedMemberWaitAlone(t *testing.T) {
	rig, pool := newGroupRig(t)
	holder, err := pool.Begin(t.Context())
	if err == nil {
		_, err = holder.Exec(t.Context(), insertNumber, 1)
	}
	if err != nil {
		t.Fatal(err)
	}
	locked, free := rig.queue(t.Context(), insertNumber, 1), rig.queue(t.Context(), insertNumber, 2)
	rig.release()
	testenv.Eventually(t, "the free member's commit", func() bool { return storedNumbers(t, pool) == "{2}" })
	if err := holder.Rollback(t.Context()); err != nil {
		t.Fatal(err)
	}
	rig.calls.Wait()
	if got := storedNumbers(t, pool); locked.err != nil || free.err != nil || got != "{1,2}" {
		t.Errorf("stored %s, with the errors %v and %v", got, locked.err, free.err)
	}
}

func TestGroupDropsAMemberThatGaveUp(t *testing.T) {
	rig, pool := newGroupRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	impatient, patient := rig.queue(ctx, insertNumber, 1), rig.queue(t.Context(), insertNumber, 2)
	cancel()
	<-impatient.done
	rig.release()
	rig.calls.Wait()
	if got := storedNumbers(t, pool); !errors.Is(impatient.err, context.Canceled) || patient.err != nil || got != "{2}" {
		t.Errorf("stored %s, with the errors %v and %v", got, impatient.err, patient.err)
	}
}

func TestGroupDoesNotRepeatWhatIsInDoubt(t *testing.T) {
	rig, pool := newGroupRig(t)
	insert := rig.queue(t.Context(), insertNumber, 1)
	rig.queue(t.Context(), `SELECT pg_terminate_backend(pg_backend_pid())::text`)
	rig.release()
	rig.calls.Wait()
	if got := storedNumbers(t, pool); insert.err == nil || got != "{}" {
		t.Errorf("stored %s, with the error %v", got, insert.err)
	}
}

// together makes the calls share one batch, in order, and returns their errors.
func (r *groupRig) together(calls ...func() error) []error {
	errs := make([]error, len(calls))
	for i, call := range calls {
		r.calls.Go(func() { errs[i] = call() })
		testenv.Eventually(r.t, "the call to join", func() bool {
			r.mu.Lock()
			defer r.mu.Unlock()
			return len(r.waiting) == i+1
		})
	}
	r.release()
	r.calls.Wait()
	r.turn <- struct{}{}
	return errs
}

func TestGroupMergesWritesAndAnswersEach(t *testing.T) {
	rig, pool := newGroupRig(t)
	if err := db.MigrateTasks(t.Context(), pool); err != nil {
		t.Fatal(err)
	}
	newRun := func(n int) *Run {
		return &Run{Version: 1, Task: tasks.Task{ID: fmt.Sprintf("00000000-0000-0000-0000-%012d", n), Service: "test", Status: tasks.StatusPending}}
	}
	errTaken := errors.New("taken")
	insert := func(n int) func() error {
		return func() error {
			if inserted, err := Insert(t.Context(), rig.Group, newRun(n), Change{Place: Queue}); err != nil || inserted {
				return err
			}
			return errTaken
		}
	}
	end := func(n int, version int64) func() error {
		run := newRun(n)
		run.Version, run.Status, run.FinishedAt, run.Subject = version, tasks.StatusCompleted, time.Now(), fmt.Sprint("end ", n)
		return func() error { return Save(t.Context(), rig.Group, run, Change{Place: Park, Cleanup: true}) }
	}
	want := func(what string, got []error, want ...error) {
		if !slices.EqualFunc(got, want, errors.Is) {
			t.Errorf("%s gave %v, want %v", what, got, want)
		}
	}
	want("the inserts", rig.together(insert(1), insert(2), insert(1), insert(3)), nil, nil, errTaken, nil)
	want("the saves", rig.together(end(1, 7), end(2, 1), end(3, 1)), ErrStale, nil, nil)

	var stored string
	// Rows that one statement wrote have the same xmin and cmin.
	err := pool.QueryRow(t.Context(), `SELECT concat_ws(' | ',
		(SELECT string_agg(concat_ws(' ', status, state#>>'{task,subject}'), ', ' ORDER BY id) FROM tasks.runs),
		(SELECT string_agg(task->>'subject', ', ' ORDER BY task->>'id') FROM tasks.endings),
		(SELECT count(*) || ' events by ' || count(DISTINCT (xmin::text, cmin::text)) FROM tasks.outbox))`).Scan(&stored)
	if want := "PENDING, COMPLETED end 2, COMPLETED end 3 | end 2, end 3 | 5 events by 2"; err != nil || stored != want {
		t.Errorf("stored %q, %v; want %q", stored, err, want)
	}
}
