package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	propertySeeds = 8
	propertyRows  = 24
)

// mischief disturbs one task from a seed, until its budget is spent.
type mischief struct {
	*rig
	mu     sync.Mutex
	random *rand.Rand
	budget int
	// mayCancel is off for most seeds, so that most tasks get to their end.
	mayCancel bool
	sent      []string
}

// pick returns a number under n, or n once the budget is spent or by chance.
func (m *mischief) pick(n, oneIn int) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.budget == 0 || m.random.IntN(oneIn) > 0 {
		return n
	}
	m.budget--
	return m.random.IntN(n)
}

func (m *mischief) send(name tasks.Command, id string) {
	if name == tasks.CommandCancel && !m.mayCancel {
		return
	}
	command := newCommand(name, id, ana)
	if _, err := m.Command(context.Background(), command); err != nil && !errors.Is(err, tasks.ErrConflict) {
		m.t.Errorf("%s: %v", name, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sent = append(m.sent, command.ID)
}

var allCommands = []tasks.Command{tasks.CommandPause, tasks.CommandResume, tasks.CommandRetry, tasks.CommandCancel}

// strike is called from inside every handler, after its writes.
func (m *mischief) strike(ctx context.Context, id string, tx *tasks.Tx) (err error) {
	switch choice := m.pick(12, 6); choice {
	case 0, 1, 2, 3:
		m.send(allCommands[choice], id)
	case 4:
		err = errors.New("a passing fault")
	case 5:
		panic("a bug")
	case 6:
		err = tasks.Fail("a lasting fault")
	case 7:
		err = tasks.Snooze(0)
	case 8:
		err = &pgconn.PgError{Code: "40001"}
	case 9:
		_, err = tx.Exec(ctx, `SELECT pg_terminate_backend(pg_backend_pid())`)
	case 10:
		if _, err = m.pool.Exec(ctx, `UPDATE tasks.runs SET lease_until = now() WHERE id = $1 AND lease_until IS NOT NULL`, id); err == nil {
			_, err = m.RecoverLeases(context.Background())
		}
	case 11:
		m.send(tasks.CommandPause, id)
		m.send(tasks.CommandResume, id)
	}
	return err
}

type grouped struct {
	Group int `col:"group"`
	N     int `col:"n"`
}

func (m *mischief) definitions() (definitions []tasks.Definition, launches map[string]func() tasks.Launch) {
	write := func(ctx context.Context, run *run, tx *tasks.Tx, n int) error {
		tx.Count("written", 1)
		if err := see(ctx, tx, n); err != nil {
			return err
		}
		return m.strike(ctx, run.ID, tx)
	}
	many := func(ctx context.Context, run *run, tx *tasks.Tx, batch *tasks.Batch[grouped]) error {
		for _, row := range batch.Rows {
			if err := write(ctx, run, tx, row.N); err != nil {
				return err
			}
		}
		return nil
	}
	one := func(ctx context.Context, run *run, tx *tasks.Tx, row grouped) error {
		return write(ctx, run, tx, row.N)
	}
	launches = map[string]func() tasks.Launch{}
	for _, def := range []tasks.Import[grouped, tasks.None]{
		{Name: "row", Row: one},
		{Name: "batch", Batch: many},
		{Name: "parallel", Batch: many, Parallel: func(tasks.None) int { return 3 }},
		{Name: "dry", Batch: many, AllowDryRun: true},
		{Name: "after", Batch: many, After: func(ctx context.Context, run *run) error {
			return tasks.Loop(ctx, run, "review", func(ctx context.Context, tx *tasks.Tx, after *int) (*int, error) {
				if after == nil {
					after = new(2)
				}
				if *after > 6 {
					return nil, nil
				}
				tx.RejectRow(int64(*after), tasks.Reject("on second thoughts"))
				return new(*after + 2), write(ctx, run, tx, *after*700+1)
			})
		}},
		{Name: "group", Group: many, GroupBy: []string{"group"}},
		{Name: "atomic", Atomic: true, Row: func(ctx context.Context, run *run, tx *tasks.Tx, row grouped) error {
			return write(ctx, run, tx, row.N*7+1)
		}},
	} {
		definitions = append(definitions, def)
		launches[def.Name] = func() tasks.Launch {
			file := bytes.NewBufferString("group,n\n")
			for n := range propertyRows {
				fmt.Fprintf(file, "%d,%d\n", n/3, n)
			}
			launch := def.With(none, tasks.File{Name: "rows.csv", Body: file})
			launch.Options.DryRun = def.Name == "dry"
			return launch
		}
	}
	export := tasks.Export[number, tasks.None, int]{
		Name: "export", Cursor: countTo.Cursor,
		Page: func(ctx context.Context, run *run, tx *tasks.Tx, after *int, limit int) ([]number, error) {
			rows, err := countTo.Page(ctx, &tasks.Run[number]{Params: number{propertyRows * 2}}, tx, after, limit)
			return rows, errors.Join(err, m.strike(ctx, run.ID, tx))
		},
	}
	steps := process{Name: "process", Pausable: true, Run: func(ctx context.Context, run *run) (any, error) {
		first, err := tasks.Step(ctx, run, "first", func(ctx context.Context, tx *tasks.Tx) (int, error) { return 100, write(ctx, run, tx, 100) })
		if err != nil {
			return nil, err
		}
		return first, tasks.Loop(ctx, run, "rest", func(ctx context.Context, tx *tasks.Tx, after *int) (*int, error) {
			if after == nil {
				after = new(0)
			}
			if *after == propertyRows/2 {
				return nil, nil
			}
			return new(*after + 1), write(ctx, run, tx, *after*7+1)
		})
	}}
	launches[export.Name] = func() tasks.Launch { return export.With(none) }
	launches[steps.Name] = func() tasks.Launch { return steps.With(none) }
	return append(definitions, export, steps), launches
}

// drive runs a task to COMPLETED or CANCELLED, and describes what it left.
func (m *mischief) drive(launch tasks.Launch) (tasks.Task, string) {
	m.exec(`TRUNCATE seen`)
	task := m.queue(launch)
	for {
		if choice := m.pick(len(allCommands), 4); choice < len(allCommands) {
			m.send(allCommands[choice], task.ID)
		}
		switch task = m.once(task.ID); task.Status {
		case tasks.StatusPaused:
			m.send(tasks.CommandResume, task.ID)
		case tasks.StatusFailed:
			m.send(tasks.CommandRetry, task.ID)
		case tasks.StatusPending, tasks.StatusRunning:
		default:
			left := fmt.Sprint(task.Status, task.Progress, task.Counts, string(task.Result), m.rejected(task.ID), m.seen())
			if task.ResultFile != nil {
				left += m.result(task.ID)
			}
			return task, left
		}
	}
}

func (m *mischief) checkHistory(id string) {
	status, answered := tasks.StatusPending, map[string]int{}
	for i, event := range m.events(id) {
		if next := event.Task.Status; event.Seq != int64(i+1) || (next != status && !status.CanBecome(next)) {
			m.t.Errorf("event %d has number %d, and goes from %s to %s", i+1, event.Seq, status, next)
		}
		status = event.Task.Status
		for _, answer := range event.Answers {
			answered[answer.CommandID]++
		}
	}
	want := map[string]int{id: 1}
	for _, command := range m.sent {
		want[command] = 1
	}
	m.want("answers by command", answered, want)
}

func TestAnyDisturbanceGivesTheUndisturbedResult(t *testing.T) {
	_, kinds := new(mischief).definitions()
	for kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			m := &mischief{}
			definitions, launches := m.definitions()
			m.rig = newRig(t, tasks.Config{BatchRows: 4, BatchTime: time.Nanosecond, Attempts: 2}, tasks.Service{Definitions: definitions})
			m.exec(`ALTER TABLE seen ADD CHECK (n % 7 <> 0)`)
			m.Intercept = func(bool) error {
				if m.pick(1, 8) == 0 {
					return errors.New("interrupted")
				}
				return nil
			}
			_, want := m.drive(launches[kind]())
			// Each run tries other seeds. To repeat a failure, put its seed here.
			first := rand.Uint64N(1e9)
			for seed := first; seed < first+propertySeeds; seed++ {
				t.Log("seed", seed)
				m.mu.Lock()
				m.random, m.budget, m.mayCancel, m.sent = rand.New(rand.NewPCG(seed, 0)), 15, seed%3 == 0, nil
				m.mu.Unlock()
				task, got := m.drive(launches[kind]())
				m.checkHistory(task.ID)
				switch {
				case task.Status != tasks.StatusCancelled:
					m.want(fmt.Sprint("what seed ", seed, " left"), got, want)
				case kind == "dry":
					m.want("rows kept by a dry run", m.seen(), "")
				default:
					m.want(fmt.Sprint("rows kept by the cancel of seed ", seed), m.list(`SELECT (count(*), count(DISTINCT n)) FROM seen`),
						fmt.Sprintf("(%[1]d,%[1]d)", task.Counts["written"]))
				}
			}
		})
	}
}
