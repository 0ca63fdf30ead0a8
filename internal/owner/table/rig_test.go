package table_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/launch"
	"github.com/taskcenter-go/taskcenter/internal/owner/table"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	ann = tasks.Actor{Tenant: "acme", Company: "north", ID: "ann"}
	bob = tasks.Actor{Tenant: "bolt", Company: "south", ID: "bob"}

	byTenant = map[string]string{"tenant": "tenant"}

	insert = tasks.TableParams{Mode: tasks.ModeInsert}
	update = tasks.TableParams{Mode: tasks.ModeUpdate}
	upsert = tasks.TableParams{Mode: tasks.ModeUpsert}
	syncs  = tasks.TableParams{Mode: tasks.ModeSync}
)

func columns(names ...string) (declared []tasks.TableColumn) {
	for _, name := range names {
		declared = append(declared, tasks.TableColumn{Name: name})
	}
	return declared
}

// rig is a database, and an engine with one declared table.
type rig struct {
	t      testing.TB
	url    string
	db     *pgxpool.Pool
	config tasks.Config
	// service holds the hooks for the next declare.
	service  tasks.Service
	declared tasks.Table
	engine   *engine.Engine
}

func newRig(t testing.TB) *rig {
	t.Helper()
	url := testenv.Postgres(t)
	r := &rig{t: t, url: url, db: testenv.Connect(t, url)}
	r.config = tasks.Config{DatabaseURL: url, BlobURL: blob.FolderURL(t.TempDir()), Logger: slog.New(slog.NewTextHandler(t.Output(), nil))}
	t.Cleanup(r.stop)
	return r
}

func (r *rig) stop() {
	if r.engine != nil {
		r.engine.Close()
		r.engine = nil
	}
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) exec(sql string) {
	r.t.Helper()
	_, err := r.db.Exec(r.t.Context(), sql)
	r.check(err)
}

// reset empties the database of all but schema tasks, and runs sql.
func (r *rig) reset(sql string) {
	r.t.Helper()
	r.exec("DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT USAGE ON SCHEMA public TO PUBLIC;" + sql)
}

// query writes a result as "a,b;c,∅".
func (r *rig) query(sql string) string {
	r.t.Helper()
	rows, _ := r.db.Query(r.t.Context(), sql, pgx.QueryExecModeSimpleProtocol)
	lines, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (string, error) {
		var cells []string
		for _, value := range row.RawValues() {
			if value == nil {
				value = []byte("∅")
			}
			cells = append(cells, string(value))
		}
		return strings.Join(cells, ","), nil
	})
	r.check(err)
	return strings.Join(lines, ";")
}

func (r *rig) expect(sql, want string) {
	r.t.Helper()
	if got := r.query(sql); got != want {
		r.t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

func (r *rig) expand(declared tasks.Table) (tasks.Service, error) {
	if declared.Name == "" {
		declared.Name = "items"
	}
	r.declared = declared
	service := r.service
	service.Name, service.Definitions = "shop", append([]tasks.Definition{declared}, service.Definitions...)
	return table.Expand(r.t.Context(), r.config, service)
}

// declare starts an engine with the table, which is called items unless it says otherwise.
func (r *rig) declare(declared tasks.Table) {
	r.t.Helper()
	r.stop()
	service, err := r.expand(declared)
	r.check(err)
	r.engine, err = engine.New(r.t.Context(), r.config, service)
	r.check(err)
}

var errInterrupted = errors.New("interrupted by the test")

// interruptEvery stops each attempt at its nth chance, before or after a commit.
func (r *rig) interruptEvery(n int64) {
	var chances atomic.Int64
	r.engine.Intercept = func(bool) error {
		if chances.Add(1)%n == 0 {
			return errInterrupted
		}
		return nil
	}
}

// result is how a task ended.
type result struct {
	tasks.Task
	rejected []tasks.RowError
	file     []byte
}

// String is like "inserted=2 | 3:duplicate:sku".
func (r result) String() string {
	var words []string
	if r.Error != nil {
		words = append(words, "failed:"+r.Error.Code)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Counts)) {
		words = append(words, fmt.Sprint(name, "=", r.Counts[name]))
	}
	if len(r.rejected) > 0 {
		words = append(words, "|")
	}
	for _, row := range r.rejected {
		words = append(words, strings.TrimSuffix(fmt.Sprint(row.Row, ":", row.Code, ":", row.Column), ":"))
	}
	return strings.Join(words, " ")
}

func (r *rig) launch(actor tasks.Actor, request tasks.Launch) tasks.Task {
	r.t.Helper()
	task, err := r.engine.Launcher.LaunchIn(r.t.Context(), r.engine.Control, actor, request)
	r.check(err)
	return task
}

func (r *rig) command(command tasks.Command, task tasks.Task) tasks.Task {
	r.t.Helper()
	task, err := r.engine.Command(r.t.Context(), launch.NewCommand(command, task.ID, task.Actor))
	r.check(err)
	return task
}

// attempt runs a task until it ends or is interrupted.
func (r *rig) attempt(task tasks.Task) tasks.Task {
	r.t.Helper()
	task, err := r.engine.RunNow(r.t.Context(), task.ID)
	r.check(err)
	return task
}

func (r *rig) finish(task tasks.Task) (ended result) {
	r.t.Helper()
	for !task.Status.Ended() {
		task = r.attempt(task)
	}
	ctx := r.t.Context()
	r.check(r.engine.RunCleanups(ctx))
	var err error
	ended.Task, err = r.engine.Get(ctx, task.ID, task.Actor)
	r.check(err)
	ended.rejected, err = r.engine.RejectedRows(ctx, task.ID, task.Actor, 0, 1<<20)
	r.check(err)
	if ended.ResultFile != nil {
		file, err := r.engine.OpenResult(ctx, task.ID, task.Actor)
		r.check(err)
		defer func() { _ = file.Close() }()
		ended.file, err = io.ReadAll(file)
		r.check(err)
	}
	return ended
}

func (r *rig) run(actor tasks.Actor, request tasks.Launch) result {
	r.t.Helper()
	return r.finish(r.launch(actor, request))
}

// csv makes the request to import lines that are separated by " / ".
func (r *rig) csv(params tasks.TableParams, lines string) tasks.Launch {
	return r.file(params, "items.csv", []byte(strings.ReplaceAll(lines, " / ", "\n")+"\n"))
}

func (r *rig) file(params tasks.TableParams, name string, content []byte) tasks.Launch {
	return r.declared.Import(params, tasks.File{Name: name, Body: bytes.NewReader(content)})
}

// imports has Ann import lines, and checks the result.
func (r *rig) imports(params tasks.TableParams, lines, want string) result {
	r.t.Helper()
	return r.ends(r.run(ann, r.csv(params, lines)), want)
}

func (r *rig) ends(got result, want string) result {
	r.t.Helper()
	if got.String() != want {
		r.t.Errorf("the task ended with\n got %s\nwant %s\n%v", got, want, got.rejected[:min(len(got.rejected), 5)])
	}
	return got
}

// exports returns an export's lines, separated by " / ".
func (r *rig) exports(actor tasks.Actor, filters map[string]any) string {
	r.t.Helper()
	ended := r.run(actor, r.declared.Export(filters))
	if ended.Error != nil {
		return ended.String()
	}
	return strings.ReplaceAll(strings.TrimSpace(string(ended.file)), "\r\n", " / ")
}

// logOf returns the English of the events that a task has sent.
func (r *rig) logOf(task tasks.Task) string {
	r.t.Helper()
	return r.query(`SELECT convert_from(payload, 'UTF8') FROM tasks.outbox WHERE position('` + task.ID + `' IN payload) > 0 ORDER BY id`)
}

// scenario is a table, and what happens to it.
type scenario struct {
	name, schema string
	declared     tasks.Table
	beginTx      string
	run          func(r *rig)
}

// beginTx runs statements in which TENANT stands for the actor's.
func beginTx(sql string) func(context.Context, *tasks.Tx, tasks.Actor) error {
	return func(ctx context.Context, tx *tasks.Tx, actor tasks.Actor) error {
		_, err := tx.Exec(ctx, strings.ReplaceAll(sql, "TENANT", actor.Tenant))
		return err
	}
}

// dryRun is not interrupted, since it would start over each time.
func (r *rig) dryRun(actor tasks.Actor, request tasks.Launch) result {
	r.t.Helper()
	intercept := r.engine.Intercept
	defer func() { r.engine.Intercept = intercept }()
	r.engine.Intercept, request.Options.DryRun = nil, true
	return r.run(actor, request)
}

// play runs each scenario in one batch, and again in batches of two rows with interruptions.
func play(t *testing.T, scenarios ...scenario) {
	t.Parallel()
	r := newRig(t)
	for _, s := range scenarios {
		for _, disturbed := range []bool{false, true} {
			t.Run(fmt.Sprint(s.name, ", disturbed ", disturbed), func(t *testing.T) {
				r.t, r.service = t, tasks.Service{}
				r.config.BatchRows, r.config.BatchTime = 0, time.Minute
				if disturbed {
					r.config.BatchRows, r.config.BatchTime = 2, time.Nanosecond
				}
				if s.beginTx != "" {
					r.service.BeginTx = beginTx(s.beginTx)
				}
				r.reset(s.schema)
				if r.declare(s.declared); disturbed {
					r.interruptEvery(6)
				}
				s.run(r)
			})
		}
	}
}
