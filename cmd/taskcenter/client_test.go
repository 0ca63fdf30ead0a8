package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// clerk is a user of the client commands, alone in a tenant.
type clerk struct {
	*shell
	tenant string
	db     *pgxpool.Pool
	// dir is that of the stack, whose secret signs tokens.
	dir string
}

func TestClient(t *testing.T) {
	t.Parallel()
	dev := startDev(t, filepath.Join(t.TempDir(), "dev"))
	db := testenv.Connect(t, dev.setting(t, "TASKS_DATABASE_URL"))
	for tenant, test := range map[string]func(*testing.T, clerk){
		"prepare": testPrepare, "mend": testMend, "options": testFileOptions, "export": testExportAndRun,
		"control": testControl, "refusals": testRefusals, "inert": testUsersTextIsInert,
		"failure": testAdviceAfterAFailure, "dry": testAdviceAfterADryRun, "remembered": testRemembered, "warnings": testWarnings,
		"webhooks": testWebhooks, "schedules": testSchedules, "undo": testUndo,
	} {
		t.Run(tenant, func(t *testing.T) {
			t.Parallel()
			sh := newShell(t, "TASKS_URL="+dev.url)
			// The suppliers that are undone belong to a company.
			company := map[string]string{"undo": "main"}[tenant]
			token := sh.run(0, "token", "--dir", dev.dir, "--user", "ana", "--tenant", tenant, "--company="+company, "--role", "budget").stdout
			sh.env = append(sh.env, "TASKS_TOKEN="+strings.TrimSpace(token))
			// On a loaded machine, dev's welcome may come before the worker's catalog.
			testenv.Eventually(t, "the catalog", func() bool { return strings.Contains(sh.run(0, "definitions").stdout, "budget/lines.import") })
			test(t, clerk{shell: sh, tenant: tenant, db: db, dir: dev.dir})
		})
	}
}

// wantLines compares the tenant's lines, as "code=amount" in order.
func (c clerk) wantLines(want string) {
	c.t.Helper()
	var got string
	must(c.t, c.db.QueryRow(c.t.Context(), `SELECT coalesce(string_agg(concat(code, '=', trim_scale(amount)), ' ' ORDER BY code), '')
		FROM budget.lines WHERE tenant = $1`, c.tenant).Scan(&got))
	if got != want {
		c.t.Errorf("the lines are %q, want %q", got, want)
	}
}

func (c clerk) deleteLine(code string) {
	c.t.Helper()
	_, err := c.db.Exec(c.t.Context(), `DELETE FROM budget.lines WHERE tenant = $1 AND code = $2`, c.tenant, code)
	must(c.t, err)
}

func testPrepare(t *testing.T, c clerk) {
	c.run(0, "definitions", "lines.import").says(`code +text +required`, `mode +string .*upsert`)
	c.run(0, "template", "lines.import", "-o", "empty.xlsx")
	matches(t, c.read("empty.xlsx"), "^PK")
	c.run(0, "template", "lines.import", "-o", "-").says("(?i)code,name")

	file := c.write("odd.csv", "ref;label;amount\nA;Rent;12\nB;Fuel;much\n")
	c.run(exitRefused, "preview", "lines.import", file).says("#1 ref, #2 label", "code ← not in the file")
	c.run(0, "preview", "lines.import", file, "--map", "code=ref", "--map", "name=#2").
		says("name ← #2 label", `2 +A +Rent +12`, `3 .*rejected: amount: `)
	c.run(exitRefused, "preview", "lines.import", c.write("days.csv", "code,name,valid_from\nA,Rent,04/05/2026\n")).says("--date-order")
	c.run(0, "preview", "lines.import", "days.csv", "--date-order", "dmy").says("Rent +4 May 2026")
	bad := c.write("bad.csv", "code,name,amount,valid_from,active\nA,Rent,much,soon,maybe\n")
	c.run(0, "preview", "lines.import", bad).says("rejected: amount: .* valid_from: .* active: ")
	c.run(exitRowsRejected, "import", "lines.import", bad).says("1 rejected", `2 +amount +much .*\n2 +valid_from +soon .*\n2 +active +maybe`)
	c.wantLines("")
	c.run(0, "import", "lines.import", c.write("sums.csv", "code,name,sum total\nA,Rent,1\n"), "--dry-run").says(`not imported: "sum total"`)
}

func testMend(t *testing.T, c clerk) {
	c.run(0, "import", "lines.import", c.write("first.csv", "code,name,amount\nA,Rent,1\n")).says("Status +COMPLETED\n", "Counts +.*: 1")
	file := c.write("lines.csv", "code,name,amount\nA,Rent,2\nB,Fuel,3\nC,Pens,much\n")

	dry := c.task(exitRowsRejected, "import", "lines.import", file, "--dry-run")
	c.wantLines("A=1")
	c.run(0, "show", dry.ID).says("Dry run", "3 of 3 rows, 2 rejected", `4 +amount +much`, "import-for-real "+dry.ID)

	imported := c.task(exitRowsRejected, "import-for-real", dry.ID, "--rejected", "rejected.csv")
	c.wantLines("A=1 B=3")
	c.run(0, "show", dry.ID).says("imported for real by ana").lacks("import-for-real")
	c.run(0, "errors", imported.ID).says(`\n2 `, `\n4 +amount +much`)
	c.run(0, "logs", imported.ID).says(`TIME +LEVEL +MESSAGE\n.+`)
	if source := c.run(0, "download", imported.ID, "--source", "-o", "-").stdout; source != c.read(file) {
		t.Errorf("the source came back as %q", source)
	}

	c.deleteLine("A")
	c.run(exitRowsRejected, "repair", imported.ID).says("2 of 2 rows, 1 rejected", "Follows +"+imported.ID)
	c.wantLines("A=2 B=3")

	corrected := c.write("corrected.csv", strings.Replace(c.read("rejected.csv"), "much", "4", 1))
	c.run(0, "correct", imported.ID, corrected, "--param", "mode=upsert")
	c.wantLines("A=2 B=3 C=4")
	c.run(0, "show", imported.ID).says(`Followed by .*\(repair\)`, `Followed by .*\(correction\)`)
}

func testFileOptions(t *testing.T, c clerk) {
	c.stdin = "A\tA\xf1o\t1.234,5\n"
	c.run(0, "import", "lines.import", "-", "--header-row", "0", "--map", "code=1", "--map", "name=2", "--map", "amount=3",
		"--encoding", "windows-1252", "--delimiter", "tab", "--decimal", ",")
	c.stdin = ""

	mapped := []string{"import", "budget/lines.import", c.write("b.csv", "\"ref, new\",name,2026\nB,Fuel,2\n"),
		"--map", "code=ref, new", "--map", "amount=2026", "--idempotency-key", "once"}
	if first, second := c.task(0, mapped...), c.task(0, mapped...); first.ID != second.ID {
		t.Error("the same key launched two tasks")
	}
	c.run(0, "import", "lines.import", c.write("c.csv", "\"ref, new\",name,2026\nC,Pens,3\n"), "--remembered")
	c.wantLines("A=1234.5 B=2 C=3")
}

func testExportAndRun(t *testing.T, c clerk) {
	c.run(0, "import", "lines.import", c.write("in.csv", "code,name,cost_center,amount\nA,Rent,CC01,1\nB,Fuel,CC02,2\n"))
	if file := c.run(0, "export", "lines.export", "-p", "cost_center=CC02", "-o", "-").stdout; strings.Count(file, "\n") != 2 || !strings.Contains(file, "B,Fuel") {
		t.Errorf("standard output is %q", file)
	}
	c.run(0, "export", "lines.export", "-o", "out.xlsx")
	matches(t, c.read("out.xlsx"), "^PK")

	export := c.task(0, "export", "lines.export")
	saved := decode[map[string]string](c.run(0, "download", export.ID, "--json"))["path"]
	if saved == export.ResultFile.Name || c.read(saved) != c.read(export.ResultFile.Name) {
		t.Errorf("a second download of %s went to %s", export.ResultFile.Name, saved)
	}

	c.run(0, "run", "period.close", "--params", `{"period":"2026-10"}`, "--subject", "period:10").says(`Result +\{"closing_id"`, "Stage begun .* Totalling the lines")
	c.run(0, "list", "--subject", "period:10", "--status", "completed").says(`^ID .*\n\S+ +budget/period.close +COMPLETED .* 2026-10 .*\n$`)
	if all, some := c.list("--limit", "0"), c.list("--limit", "2"); len(all) != 5 || len(some) != 2 {
		t.Errorf("listed %d of all, and %d of 2", len(all), len(some))
	}
}

// startBlocked launches a long import, whose first row waits on the returned transaction.
func (c clerk) startBlocked(prefix string, rows int) (id string, blocker pgx.Tx) {
	t := c.t
	t.Helper()
	blocker, err := c.db.Begin(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = blocker.Rollback(t.Context()) })
	_, err = blocker.Exec(t.Context(), `INSERT INTO budget.lines (tenant, company, code, name) VALUES ($1, '', $2, '')`, c.tenant, prefix+"0")
	must(t, err)
	file := []byte("code,name\n")
	for i := range rows {
		file = fmt.Appendf(file, "%s%d,Line\n", prefix, i)
	}
	id = c.task(0, "import", "lines.import", c.write("long.csv", string(file)), "--no-wait").ID
	testenv.Eventually(t, "the import runs", func() bool { return c.task(0, "show", id).Status == tasks.StatusRunning })
	return id, blocker
}

func testControl(t *testing.T, c clerk) {
	const rows = 21_000 // more than one batch
	id, blocker := c.startBlocked("P", rows)

	waiter := testenv.Start(t, c.env, binary(t), "show", id, "--wait")
	awaitOutput(t, waiter, "Waiting for task")
	waiter.Signal(syscall.SIGINT)
	matches(t, fmt.Sprint(waiter.Wait(), waiter.Output()), "exit status 130", "the task goes on")

	c.run(0, "pause", id)
	must(t, blocker.Rollback(t.Context()))
	c.run(exitPaused, "show", id, "--wait").says("taskcenter resume " + id)
	if task := c.task(0, "resume", id, "--wait"); task.Progress.Succeeded != rows {
		t.Errorf("after the resume: %+v", task.Progress)
	}
	c.run(exitRefused, "cancel", id)

	id, _ = c.startBlocked("C", 600)
	c.run(exitCancelled, "cancel", id, "--wait")

	failed := c.task(exitFailed, "import", "lines.import", c.write("twin.csv", "code,name\nP0,Twin\n"), "--max-errors", "0")
	c.run(0, "show", failed.ID).says("Error +.*too_many_errors", "taskcenter retry "+failed.ID)
	c.run(exitRowsRejected, "retry", failed.ID, "--wait")
}

func testRefusals(t *testing.T, c clerk) {
	file := c.write("lines.csv", "code,name\nA,Rent\n")
	c.run(exitRefused, "import", "lines.improt", file).says("no definition lines.improt", "budget/lines.import")
	c.run(exitRefused, "run", "lines.export").says("taskcenter export")
	c.run(exitRefused, "import", "lines.import", file, "-p", "mode=merge").says("mode")
	c.run(exitUsage, "import", "lines.import", file, "--params", "[1]").says("JSON object")
	c.run(exitUsage, "export", "lines.export", "--format", "csv", "-o", "out.xlsx").says("named out.xlsx")
	c.run(exitError, "import", "lines.import", "missing.csv").says("missing.csv")
	c.run(exitError, "import", "lines.import", ".").says("is a folder")
	if problem := decode[rest.Problem](c.run(exitRefused, "show", "../definitions", "--json")); problem.Status != 404 {
		t.Errorf("got %+v", problem)
	}
	c.wantLines("")
}

func testUsersTextIsInert(t *testing.T, c clerk) {
	const active = "\x1b[2J\u009b\u202e\r\n"
	file := c.write("lines.csv", "code,name,amount,\"h"+active+"\"\nA,Rent,\"x"+active+"y\",\n")
	task := c.task(exitRowsRejected, "import", "lines.import", file)
	for _, args := range [][]string{{"show", task.ID}, {"errors", task.ID}, {"errors", task.ID, "--json"}, {"preview", "lines.import", file}} {
		out := c.run(0, args...).says(`\[2J\\u009b\\u202e`)
		if strings.ContainsAny(out.stdout+out.stderr, "\x1b\u009b\u202e\r") {
			t.Errorf("%v printed %q", args, out.stdout+out.stderr)
		}
	}
}

func testWarnings(t *testing.T, c clerk) {
	file := c.write("bank.csv", "code,name\n'007,Fees\n")
	const warning = `Warning +Apostrophes were kept.*"'007".* --strip-apostrophes option`
	c.run(0, "preview", "lines.import", file).says(warning)
	c.run(0, "import", "lines.import", file, "--dry-run").says(warning)
	if task := c.task(0, "import", "lines.import", file, "--strip-apostrophes"); len(task.Warnings) > 0 {
		t.Errorf("the flag left the warnings %v", task.Warnings)
	}
	c.wantLines("007=")
}
