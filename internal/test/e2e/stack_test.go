package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	secret       = "the secret of the end-to-end tests, long enough"
	smallBatches = "TASKS_BATCH_ROWS=100"
	quickSweep   = "TASKS_SWEEP_EVERY=500ms"
)

func TestMain(m *testing.M) {
	// The tests mostly wait for leases, so more run at once than there are cores.
	if err := flag.Set("test.parallel", "16"); err != nil {
		panic(err)
	}
	testenv.Main(m)
}

// owner is a service, and how to write a row of its import and read it back.
type owner struct {
	service, program, definition string
	header, rowFormat            string
	// table is where rows go, and number the SQL for a row's place in its file.
	table, number string
	// commit, if set, is the release that the program is built from.
	commit string
}

var (
	budget = owner{
		service: "budget", program: "./examples/budget", definition: "lines.import",
		header: "code,name,amount", rowFormat: "L%[1]d,Line %[1]d,%[2]d", table: "budget.lines", number: "substr(%s.code, 2)::bigint",
	}
	ledger = owner{
		service: "ledger", program: "./internal/test/chaos/ledger", definition: "batch",
		header: "n,amount", rowFormat: "%d,%d", table: "ledger.entries", number: "%s.n",
	}
)

// Both owners' tables refuse every badEvery-th row.
const badEvery = 997

func (o owner) file(rows int) string {
	var file strings.Builder
	file.WriteString(o.header + "\n")
	for n := 1; n <= rows; n++ {
		amount := 100
		if n%badEvery == 0 {
			amount = -1
		}
		fmt.Fprintf(&file, o.rowFormat+"\n", n, amount)
	}
	return file.String()
}

// stack is a center and its servers, with a client for one user.
type stack struct {
	t      *testing.T
	env    []string
	db     *pgxpool.Pool
	client *rest.Client
	center *testenv.Process
}

// servers are the URLs that the programs get.
type servers struct{ postgres, redis, files string }

func newServers(t *testing.T) servers {
	return servers{testenv.Postgres(t), testenv.Redis(t), testenv.Folder(t)}
}

// start runs a center. The settings go to every program.
func (at servers) start(t *testing.T, settings ...string) *stack {
	address := testenv.FreeAddr(t)
	s := &stack{t: t, db: testenv.Connect(t, at.postgres), client: &rest.Client{URL: "http://" + address}}
	s.env = append([]string{
		"TASKS_DATABASE_URL=" + at.postgres, "TASKS_REDIS_URL=" + at.redis, "TASKS_BLOB_URL=" + at.files,
		"TASKS_JWT_SECRET=" + secret, "TASKS_LISTEN=" + address, "TASKS_URL=" + s.client.URL, "TASKS_ANSWER_WAIT=1s",
		// Neither a gate nor a slow machine makes batches smaller.
		"TASKS_BATCH_TIME=1m",
	}, settings...)
	s.startCenter()
	return s.inCompany("mill")
}

func (s *stack) startCenter() {
	s.center = testenv.Start(s.t, s.env, testenv.Binary(s.t, "./cmd/taskcenter"), "serve")
	testenv.Eventually(s.t, "the center to answer", func() bool {
		_, err := s.client.Info(s.t.Context())
		return err == nil
	})
}

func (s *stack) inCompany(company string) *stack {
	user := tasks.Actor{Tenant: "acme", Company: company, ID: "ana", Roles: []string{"budget", "ledger"}}
	signed, err := token.Sign(secret, "taskcenter", user, time.Hour, nil)
	s.check(err)
	other := *s
	other.client = &rest.Client{URL: s.client.URL, Token: signed}
	return &other
}

func (s *stack) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stack) spawn(o owner) *testenv.Process {
	if o.commit != "" {
		return testenv.Start(s.t, s.env, testenv.BinaryAt(s.t, o.commit, o.program))
	}
	return testenv.Start(s.t, s.env, testenv.Binary(s.t, o.program))
}

// startWorker returns once the worker runs and the center offers its tasks.
func (s *stack) startWorker(o owner) *testenv.Process {
	worker := s.spawn(o)
	testenv.Eventually(s.t, "a worker of "+o.service, func() bool {
		offered, _ := s.client.Definitions(s.t.Context())
		return strings.Contains(worker.Output(), "the worker is running") &&
			slices.ContainsFunc(offered, func(d rest.Definition) bool { return d.Service == o.service })
	})
	return worker
}

func (s *stack) launch(launch rest.Launch) string {
	s.t.Helper()
	task, err := s.client.Launch(s.t.Context(), launch)
	s.check(err)
	return task.ID
}

func (s *stack) launchImport(o owner, rows int) string {
	s.t.Helper()
	file := o.file(rows)
	upload, err := s.client.Upload(s.t.Context(), "rows.csv", strings.NewReader(file), int64(len(file)))
	s.check(err)
	return s.launch(rest.Launch{Service: o.service, Definition: o.definition, UploadID: upload.ID, Params: json.RawMessage(`{}`)})
}

// await returns the task once the API shows it at rest, which has to be in that state.
func (s *stack) await(id string, want tasks.Status) (task *rest.Task) {
	s.t.Helper()
	testenv.Eventually(s.t, "the task to be "+string(want), func() bool {
		var err error
		task, err = s.client.Task(s.t.Context(), id)
		s.check(err)
		return task.AtRest()
	})
	if task.Status != want {
		s.t.Fatalf("the task is %s (%v), not %s", task.Status, task.Error, want)
	}
	return task
}

func (s *stack) holds(condition string, args ...any) (holds bool) {
	s.t.Helper()
	s.check(s.db.QueryRow(s.t.Context(), "SELECT coalesce(("+condition+"), false)", args...).Scan(&holds))
	return holds
}

func (s *stack) expectSQL(condition string) {
	s.t.Helper()
	if !s.holds(condition) {
		s.t.Errorf("not true: %s", condition)
	}
}

func (s *stack) awaitSQL(condition string, args ...any) {
	s.t.Helper()
	testenv.Eventually(s.t, condition, func() bool { return s.holds(condition, args...) })
}

// expectRows checks that the table has each good row among a file's first, once for
// each of the tasks, and that each task counts them so.
func (s *stack) expectRows(o owner, rows int64, imports ...*rest.Task) {
	s.t.Helper()
	var wrong int
	s.check(s.db.QueryRow(s.t.Context(), `
		SELECT count(*) FROM (SELECT `+fmt.Sprintf(o.number, "r")+` AS n, count(*) AS copies FROM `+o.table+` r GROUP BY 1) stored
		FULL JOIN (SELECT n, $3::bigint AS copies FROM generate_series(1, $1::bigint) n WHERE n % $2 <> 0) due USING (n)
		WHERE stored.copies IS DISTINCT FROM due.copies`, rows, badEvery, len(imports)).Scan(&wrong))
	if wrong > 0 {
		s.t.Errorf("%d of %d rows are missing, doubled or uncalled for", wrong, rows)
	}
	for _, task := range imports {
		if p, bad := task.Progress, rows/badEvery; p.Processed != rows || p.Rejected != bad || p.Succeeded != rows-bad {
			s.t.Errorf("the task counts %+v for %d rows, %d of them bad", p, rows, bad)
		}
	}
}
