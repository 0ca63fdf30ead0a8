package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker/taskstest"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var ana = tasks.Actor{Tenant: "acme", Company: "north", ID: "ana", Roles: budgetRole}

type fixture struct {
	*taskstest.Runner
	t    *testing.T
	pool *pgxpool.Pool
}

func setUp(t *testing.T, config tasks.Config) fixture {
	t.Helper()
	t.Parallel()
	config.DatabaseURL = testenv.Postgres(t)
	pool := testenv.Connect(t, config.DatabaseURL)
	if err := migrate(t.Context(), pool); err != nil {
		t.Fatal(err)
	}
	return fixture{taskstest.New(t, config, service), t, pool}
}

func (f fixture) exec(sql string) {
	f.t.Helper()
	if _, err := f.pool.Exec(f.t.Context(), sql); err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) list(sql string) []string {
	f.t.Helper()
	rows, _ := f.pool.Query(f.t.Context(), sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		f.t.Fatal(err)
	}
	return values
}

// check runs the interruption check, and leaves the tables as the task did.
func (f fixture) check(launch tasks.Launch, reset, snapshot string) taskstest.Result {
	f.t.Helper()
	return f.CheckInterruptions(ana, launch, func() { f.exec(reset) }, func(taskstest.Result) any { return f.list(snapshot) })
}

func (f fixture) want(what string, got, want any) {
	f.t.Helper()
	if !reflect.DeepEqual(got, want) {
		f.t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func csv(lines ...string) tasks.File {
	return tasks.File{Name: "data.csv", Body: strings.NewReader(strings.Join(lines, "\n"))}
}

func reasons(result taskstest.Result) (described []string) {
	for _, rejected := range result.Rejected {
		described = append(described, strings.TrimSpace(fmt.Sprintf("%d %s %s %s", rejected.Row, rejected.Code, rejected.Column, rejected.Value)))
	}
	return described
}

const allLines = `SELECT concat_ws('|', code, name, cost_center, amount, valid_from, active) FROM budget.lines ORDER BY code`

func TestCentersImport(t *testing.T) {
	f := setUp(t, tasks.Config{})
	result := f.check(importCenters.With(tasks.None{}, csv("Código;Nombre", "CC01;Ventas", "CC02;Compras", "CC01;Otra vez", "CC03;", "CC04;Planta")),
		`TRUNCATE budget.centers`, `SELECT code || name FROM budget.centers ORDER BY 1`)
	f.want("rejected", reasons(result), []string{"4 duplicate code CC01", "5 required name"})
	f.want("counts", result.Counts, map[string]int64{"created": 3})
}

func TestLinesImportInserts(t *testing.T) {
	f := setUp(t, tasks.Config{})
	result := f.check(importLines.With(importParams{}, csv("code,name,cost_center,amount,valid_from,active",
		"A,Rent,CC01,10.50,2026-01-31,true", "B,Bad centre,CC51,1,,", "C,Negative,,-1,,", "OLD,Exists,,,,", "D,Bare,,,,", "A,Again,,,,", "E,Typo,,ten,,", "F,Last,CC50,0,,no")),
		`TRUNCATE budget.lines; INSERT INTO budget.lines VALUES ('acme', 'north', 'OLD', 'Kept')`, allLines)
	f.want("rejected", reasons(result)[:4], []string{
		"3 unknown_cost_center cost_center CC51", "4 negative_amount amount -1", "5 duplicate code OLD", "7 duplicate code A",
	})
	f.want("status", result.Status, tasks.StatusCompletedWithErrors)
	f.want("table", f.list(allLines), []string{"A|Rent|CC01|10.50|2026-01-31|t", "D|Bare", "F|Last|CC50|0|f", "OLD|Kept"})
}

func TestLinesImportUpserts(t *testing.T) {
	f := setUp(t, tasks.Config{})
	result := f.check(importLines.With(importParams{Mode: "upsert"}, csv("code,name,amount", "SAME,Same,1", "NEW,First,1", "NEW,Second,2", "LOW,Negative,-1", "OLD,Changed,1", "SAME,Changed,1")),
		`TRUNCATE budget.lines; INSERT INTO budget.lines SELECT 'acme', 'north', code, 'Same', NULL, 1 FROM unnest('{SAME,OLD}'::text[]) code`, allLines)
	f.want("rejected", reasons(result), []string{"4 duplicate code NEW", "5 negative_amount amount -1", "7 duplicate code SAME"})
	f.want("the reason for a repeated code", result.Rejected[0].Message.String(), `Row 3 has the same "Code".`)
	f.want("counts", result.Counts, map[string]int64{"created": 1, "updated": 1, "skipped": 1})
	f.want("table", f.list(allLines), []string{"NEW|First|1", "OLD|Changed|1", "SAME|Same|1"})
}

func TestAnUpsertLeavesAloneTheColumnsThatTheFileLacks(t *testing.T) {
	f := setUp(t, tasks.Config{})
	f.exec(`INSERT INTO budget.lines SELECT 'acme', 'north', code, 'Old', 'CC01', 5, '2026-01-31', true FROM unnest('{A,B,C}'::text[]) code`)
	result := f.Run(ana, importLines.With(importParams{Mode: "upsert"}, csv("code,name,active", "A,New,yes", "B,Old,", "C,Old,yes")))
	f.want("counts", result.Counts, map[string]int64{"created": 0, "updated": 2, "skipped": 1})
	f.want("table", f.list(allLines), []string{"A|New|CC01|5|2026-01-31|t", "B|Old|CC01|5|2026-01-31", "C|Old|CC01|5|2026-01-31|t"})
}

func TestTheSampleExportsAndImportsAgainUnchanged(t *testing.T) {
	f := setUp(t, tasks.Config{})
	sample, err := os.ReadFile("sample.csv")
	if err != nil {
		t.Fatal(err)
	}
	first := f.Run(ana, importLines.With(importParams{Parallel: 2}, csv(string(sample))))
	f.want("progress", first.Progress, tasks.Progress{Total: 2000, Succeeded: 1995, Rejected: 5})
	table := f.list(allLines)
	for _, options := range []tasks.FileOptions{{}, {Locale: "es-CO"}, {Locale: "ru", Format: tasks.FormatXLSX}} {
		export := exportLines.With(exportParams{})
		export.Options = options
		exported := f.Run(ana, export)
		f.exec(`TRUNCATE budget.lines`)
		reimport := importLines.With(importParams{}, tasks.File{Name: exported.ResultFile.Name, Body: strings.NewReader(string(exported.File))})
		reimport.Options.Locale = options.Locale
		again := f.Run(ana, reimport)
		f.want("status", again.Status, tasks.StatusCompleted)
		f.exec(`UPDATE budget.lines SET amount = amount::numeric(20, 2)`)
		f.want("table", f.list(allLines), table)
	}
}

func TestLinesExport(t *testing.T) {
	f := setUp(t, tasks.Config{})
	result := f.check(exportLines.With(exportParams{CostCenter: "CC01"}), `TRUNCATE budget.lines;
		INSERT INTO budget.lines SELECT tenant, 'north', 'L' || n, 'Line', 'CC0' || n % 2, n FROM generate_series(1, 9) n, unnest('{acme,other}'::text[]) tenant`, allLines)
	f.want("file", strings.Fields(string(result.File))[3:], []string{"L1,Line,CC01,1,,", "L3,Line,CC01,3,,", "L5,Line,CC01,5,,", "L7,Line,CC01,7,,", "L9,Line,CC01,9,,"})
}

func TestADryRunForetellsTheRealRun(t *testing.T) {
	f := setUp(t, tasks.Config{BatchRows: 1500})
	lines := []string{"code,name,cost_center,amount"}
	for n := range 6000 {
		code, center, amount := fmt.Sprint("L", n), "CC01", "1"
		switch n % 1000 {
		case 100:
			amount = "many"
		case 200:
			center = "CC99"
		case 300:
			amount = "-1"
		case 999:
			code = "L1"
		}
		lines = append(lines, strings.Join([]string{code, "Line", center, amount}, ","))
	}
	launch := importLines.With(importParams{}, csv(lines...))
	launch.Options.DryRun = true
	dry := f.Run(ana, launch)
	f.want("table after the dry run", f.list(allLines), []string{})
	f.want("the dry run's progress", dry.Progress, tasks.Progress{Total: 6000, Succeeded: 5976, Rejected: 24})

	actual := f.Run(ana, importLines.ForReal(dry.ID))
	f.want("progress", actual.Progress, dry.Progress)
	f.want("counts", actual.Counts, dry.Counts)
	f.want("rejected rows", actual.Rejected, dry.Rejected)
	f.want("rejected-rows file", string(actual.File), strings.Replace(string(dry.File), " [incomplete]", "", 1))
	f.want("rows", len(f.list(allLines)), 5976)
}

func TestRepairTakesOnlyTheRejectedRows(t *testing.T) {
	f := setUp(t, tasks.Config{})
	f.exec(`INSERT INTO budget.lines VALUES ('acme', 'north', 'B', 'In the way')`)
	first := f.Run(ana, importLines.With(importParams{}, csv("code,name,amount", "A,a,1", "B,b,2", "C,c,-3", "D,d,4")))
	f.exec(`DELETE FROM budget.lines WHERE code = 'B'`)
	repaired := f.Run(ana, importLines.Repair(first.ID))
	f.want("progress", repaired.Progress, tasks.Progress{Total: 2, Succeeded: 1, Rejected: 1})
	f.want("rejected", reasons(repaired), []string{"4 negative_amount amount -3"})
	f.want("table", f.list(allLines), []string{"A|a|1", "B|b|2", "D|d|4"})
}

func TestItemsGiveOneTreeInAnyOrder(t *testing.T) {
	f := setUp(t, tasks.Config{})
	const tree = `SELECT code || '<' || coalesce(parent_code, '') FROM budget.items ORDER BY code`
	const reset = `TRUNCATE budget.items; INSERT INTO budget.items VALUES ('acme', 'north', 'old', 'Old')`
	rows := []string{"a,A,", "b,B,a", "c,C,b", "d,D,old", "lost,L,nowhere", "under,U,lost", "x,X,y", "y,Y,x", "self,S,self", "two,T,", "two,T,a", "kid,K,two", "old,O,"}
	for seed := range uint64(3) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		launch := importItems.With(tasks.None{}, csv(append([]string{"code,name,parent"}, rows...)...))
		launch.Options.DryRun = seed == 0
		result := f.check(launch, reset, tree)
		why := map[string]string{}
		for _, rejected := range result.Rejected {
			why[strings.Split(rows[rejected.Row-2], ",")[0]] = rejected.Code
		}
		f.want("reasons", why, map[string]string{
			"lost": "orphan", "under": "orphan", "kid": "orphan", "x": "cycle", "y": "cycle", "self": "cycle", "two": "duplicate", "old": "duplicate",
		})
		f.want("progress", result.Progress, tasks.Progress{Total: 13, Succeeded: 4, Rejected: 9})
		if launch.Options.DryRun {
			f.want("tree", f.list(tree), []string{"old<"})
		} else {
			f.want("tree", f.list(tree), []string{"a<", "b<a", "c<b", "d<old", "old<"})
		}
		f.want("staged rows", f.list(`SELECT code FROM budget.staged_items`), []string{})
	}
}

func TestInvoicesGoInWhole(t *testing.T) {
	f := setUp(t, tasks.Config{})
	const invoices = `SELECT number || ':' || count(position) FROM budget.invoices LEFT JOIN budget.invoice_lines USING (number) GROUP BY number ORDER BY 1`
	result := f.check(importInvoices.With(tasks.None{}, csv("number,customer,description,quantity,unit_price",
		"1,Acme,Nut,1,1", "1,Acme,Bolt,2,1", "1,Acme,Pin,2,1", "1,Acme,Cap,2,1",
		"2,Acme,Nut,1,1", "2,Acme,Zero,0,1",
		"3,Acme,Nut,1,1", "3,Acme,Typo,x,1",
		"4,Acme,Nut,1,1", "4,Other,Nut,1,1",
		"5,Acme,Nut,1,1", ",,Merged cells,1,1")), `TRUNCATE budget.invoices CASCADE`, invoices)
	f.want("table", f.list(invoices), []string{"1:4", "5:2"})
	f.want("counts", result.Counts, map[string]int64{"invoices": 2})
	f.want("progress", result.Progress, tasks.Progress{Total: 12, Succeeded: 6, Rejected: 6})
	f.want("rows of the rejected-rows file", strings.Count(string(result.File), "\n"), 1+6)
	f.want("the row that the database refused", reasons(result)[:2], []string{"6 group_rejected", "7 check_failed quantity 0"})
	f.want("a row at fault", reasons(result)[4:], []string{"10 group_rejected", "11 inconsistent customer Other"})
}

func TestSuppliersNeedNoHandler(t *testing.T) {
	f := setUp(t, tasks.Config{})
	sample, err := os.ReadFile("suppliers.csv")
	if err != nil {
		t.Fatal(err)
	}
	first := f.Run(ana, suppliers.Import(tasks.TableParams{}, csv(string(sample))))
	f.want("rejected", reasons(first), []string{"7 missing_reference trade Transprot"})
	f.want("suggestions", first.Rejected[0].Suggestions, []string{"Transport"})
	f.Run(ana, suppliers.Import(tasks.TableParams{Mode: tasks.ModeSync}, csv("code,credit_limit", "S001,1", "S002,25000", "S003,3")))
	f.want("table", f.list(`SELECT concat_ws('|', code, trade_id, credit_limit, active) FROM budget.suppliers ORDER BY code`),
		[]string{"S001|1|1.00|t", "S002|2|25000.00|t", "S003|3|3.00|t", "S004|4|12000.00|f", "S005|5|8000.00|f"})
}

func TestPeriodClose(t *testing.T) {
	f := setUp(t, tasks.Config{})
	f.exec(`INSERT INTO budget.lines SELECT 'acme', 'north', n, 'Line', nullif('CC0' || n % 2, 'CC00'), 1 FROM generate_series(1, 45000) n`)
	const totals = `SELECT cost_center || '=' || amount FROM budget.closing_totals JOIN budget.closings ON id = closing_id WHERE closed_at IS NOT NULL ORDER BY 1`
	result := f.check(closePeriod.With(closeParams{Period: "2026-10"}), `TRUNCATE budget.closings CASCADE`, totals)
	f.want("totals", f.list(totals), []string{"=22500", "CC01=22500"})
	f.want("result", string(result.Result), `{"closing_id":1}`)
	f.want("a second close", f.Run(ana, closePeriod.With(closeParams{Period: "2026-10"})).Error.Code, "already_closed")
	f.want("closings", f.list(`SELECT period FROM budget.closings`), []string{"2026-10"})
	if _, err := f.Launch(ana, closePeriod.With(closeParams{Period: "October"})); err == nil || !strings.Contains(err.Error(), "period") {
		t.Errorf("a bad period: %v", err)
	}
}
