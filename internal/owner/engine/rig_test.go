package engine_test

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	ana   = tasks.Actor{Tenant: "acme", Company: "north", ID: "ana", Name: "Ana"}
	boris = tasks.Actor{Tenant: "acme", Company: "north", ID: "boris"}
	admin = tasks.Actor{Tenant: "acme", ID: "root", Roles: []string{tasks.RoleAdmin}}
	none  = tasks.None{}

	newCommand = launch.NewCommand
)

type (
	run    = tasks.Run[tasks.None]
	number struct {
		N int `col:"n,required"`
	}
	numbers = tasks.Import[number, tasks.None]
	process = tasks.Process[tasks.None]
)

// rig is an engine on a database of its own, with a table seen (n int).
type rig struct {
	*engine.Engine
	t    *testing.T
	pool *pgxpool.Pool
}

func newRig(t *testing.T, config tasks.Config, service tasks.Service) *rig {
	t.Helper()
	t.Parallel()
	config.DatabaseURL, config.BlobURL = testenv.Postgres(t), testenv.Folder(t)
	r := (&rig{t: t, pool: testenv.Connect(t, config.DatabaseURL)}).with(config, service)
	r.exec(`CREATE TABLE seen (n int)`)
	return r
}

func rigOf(t *testing.T, definitions ...tasks.Definition) *rig {
	t.Helper()
	return newRig(t, tasks.Config{}, tasks.Service{Definitions: definitions})
}

// with returns another engine on the same database.
func (r *rig) with(config tasks.Config, service tasks.Service) *rig {
	r.t.Helper()
	service.Name = "test"
	config.Logger = cmp.Or(config.Logger, slog.New(slog.NewTextHandler(r.t.Output(), nil)))
	e, err := engine.New(r.t.Context(), config, service)
	r.must(err)
	r.t.Cleanup(e.Close)
	return &rig{Engine: e, t: r.t, pool: r.pool}
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) want(what string, got, want any) {
	r.t.Helper()
	if !reflect.DeepEqual(got, want) {
		r.t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func (r *rig) exec(sql string, args ...any) {
	r.t.Helper()
	_, err := r.pool.Exec(r.t.Context(), sql, args...)
	r.must(err)
}

// list joins a query's one column with spaces.
func (r *rig) list(sql string) string {
	r.t.Helper()
	rows, _ := r.pool.Query(r.t.Context(), `SELECT v::text FROM (`+sql+`) q (v)`)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	r.must(err)
	return strings.Join(values, " ")
}

func (r *rig) seen() string { return r.list(`SELECT n FROM seen ORDER BY n`) }

func (r *rig) queue(launch tasks.Launch) tasks.Task {
	r.t.Helper()
	task, err := r.Launcher.LaunchIn(r.t.Context(), r.pool, ana, launch)
	r.must(err)
	return task
}

// once holds the task one time.
func (r *rig) once(id string) tasks.Task {
	r.t.Helper()
	task, err := r.RunNow(r.t.Context(), id)
	r.must(err)
	return task
}

// start is once in the background.
func (r *rig) start(id string) <-chan tasks.Task {
	done := make(chan tasks.Task, 1)
	go func() {
		task, _ := r.RunNow(r.t.Context(), id)
		done <- task
	}()
	return done
}

func (r *rig) finish(id string) tasks.Task {
	r.t.Helper()
	for range 1000 {
		if task := r.once(id); task.Status.Ended() {
			return task
		}
	}
	r.t.Fatal("the task does not end")
	return tasks.Task{}
}

func (r *rig) run(launch tasks.Launch) tasks.Task { return r.finish(r.queue(launch).ID) }

func (r *rig) get(id string) tasks.Task {
	r.t.Helper()
	task, err := r.Get(r.t.Context(), id, admin)
	r.must(err)
	return task
}

func (r *rig) command(name tasks.Command, id string) (tasks.Task, error) {
	return r.Command(r.t.Context(), newCommand(name, id, ana))
}

func (r *rig) rejected(id string) string {
	r.t.Helper()
	rows, err := r.RejectedRows(r.t.Context(), id, ana, 0, 10_000)
	r.must(err)
	var described []string
	for _, row := range rows {
		described = append(described, fmt.Sprint(row.Row, ":", row.Code))
	}
	return strings.Join(described, " ")
}

func (r *rig) events(id string) (events []wire.Event) {
	r.t.Helper()
	rows, _ := r.pool.Query(r.t.Context(), `SELECT payload FROM tasks.outbox ORDER BY id`)
	payloads, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	r.must(err)
	for _, payload := range payloads {
		var event wire.Event
		if r.must(wire.Decode(payload, &event)); event.TaskID == id {
			events = append(events, event)
		}
	}
	return events
}

// answers describes each answer as command:code.
func (r *rig) answers(id string) string {
	var described []string
	for _, event := range r.events(id) {
		for _, answer := range event.Answers {
			code := "ok"
			if answer.Refusal != nil {
				code = answer.Refusal.Code
			}
			described = append(described, fmt.Sprint(answer.Command, ":", code))
		}
	}
	return strings.Join(described, " ")
}

func code(err error) string {
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		return refusal.Code
	}
	return fmt.Sprint(err)
}

func outcome(task tasks.Task) string {
	if task.Error != nil {
		return string(task.Status) + ":" + task.Error.Code
	}
	return string(task.Status)
}

// upTo is a file with the numbers 1 to n, so that n is on row n+1.
func upTo(n int) tasks.File {
	var file strings.Builder
	file.WriteString("n\n")
	for i := range n {
		fmt.Fprintln(&file, i+1)
	}
	return tasks.File{Name: "numbers.csv", Body: strings.NewReader(file.String())}
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func (r *rig) until(id string, holds func(tasks.Task) bool) {
	r.t.Helper()
	testenv.Eventually(r.t, "the task to get there", func() bool { return holds(r.get(id)) })
}
