package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsxtest"
)

// advised returns the arguments of the command under a purpose, as a shell splits them.
func (o output) advised(purpose string) []string {
	o.t.Helper()
	match := regexp.MustCompile(`(?m)^.*` + purpose + `.*:\n  taskcenter (.+)$`).FindStringSubmatch(o.stderr)
	if match == nil {
		o.t.Fatalf("no advice %q in:\n%s%s", purpose, o.stdout, o.stderr)
	}
	words, err := exec.Command("sh", "-c", `printf '%s\n' `+match[1]).Output()
	must(o.t, err)
	return strings.Split(strings.TrimSuffix(string(words), "\n"), "\n")
}

func (o output) lacks(texts ...string) output {
	o.t.Helper()
	for _, text := range texts {
		if strings.Contains(o.stdout+o.stderr, text) {
			o.t.Errorf("%q is in:\n%s%s", text, o.stdout, o.stderr)
		}
	}
	return o
}

func (c clerk) mend(file string) { c.write(file, strings.ReplaceAll(c.read(file), "much", "1")) }

func (c clerk) wantValue(expression, want string) {
	c.t.Helper()
	var got string
	must(c.t, c.db.QueryRow(c.t.Context(), `SELECT (`+expression+`)::text FROM budget.lines WHERE tenant = $1`, c.tenant).Scan(&got))
	if got != want {
		c.t.Errorf("%s is %s, want %s", expression, got, want)
	}
}

// hundredLines has a bad amount in its 30th and 60th.
func hundredLines() string {
	var file strings.Builder
	file.WriteString("code,name,total\n")
	for i := 1; i <= 100; i++ {
		amount := "1"
		if i == 30 || i == 60 {
			amount = "much"
		}
		fmt.Fprintf(&file, "L%d,Line,%s\n", i, amount)
	}
	return file.String()
}

func testAdviceAfterAFailure(_ *testing.T, c clerk) {
	file := c.write("Ana's lines.csv", hundredLines())
	failed := c.run(exitFailed, "import", "lines.import", file, "--map", "amount=total", "--max-errors", "0").
		says("30 of 100 rows, 1 rejected, 70 never read", "than --max-errors allows", `Trace id +\w{32}`).lacks("taskcenter correct", "`")
	repair := failed.advised("never read")
	c.run(exitRefused, "correct", repair[1], c.write("one.csv", "code,name,total\nL30,Line,1\n")).says("never read: 70")

	// The repair meets the second bad row, and with it the limit.
	repaired := c.run(exitFailed, repair...)
	c.run(0, "show", repair[1]).says(`\(repair\): repaired by ana`).lacks("taskcenter retry", "taskcenter repair")
	retried := c.run(exitRowsRejected, repaired.advised("go on")...)
	download := retried.advised("save the rejected rows")
	c.run(0, download...)
	c.mend(download[len(download)-1])
	c.run(0, retried.advised("import the rejected rows")...).says("--map=amount=total")
	c.wantValue("count(*), sum(amount)::int", "(100,100)")
}

func testAdviceAfterADryRun(_ *testing.T, c clerk) {
	file := c.write("lines.csv", hundredLines())
	failed := c.run(exitFailed, "import", "lines.import", file, "--map", "amount=total", "--max-errors", "0", "--dry-run").lacks("import-for-real")
	dry := c.run(exitRowsRejected, failed.advised("no limit")...).says("would give Created: 98").lacks("taskcenter repair")
	id := dry.advised("for real, as it is")[1]

	c.run(0, "download", id, "-o", "rejected.csv")
	c.mend("rejected.csv")
	c.run(exitRefused, "correct", id, "rejected.csv", "--for-real").says("only the rejected rows")

	download := dry.advised("get the file")
	c.run(0, download...)
	c.mend(download[len(download)-1])
	c.run(0, dry.advised("check the whole file")...).says("Dry run +nothing is saved")
	c.wantLines("")
	c.run(0, dry.advised("corrected file for real")...).lacks("Dry run")
	c.wantValue("count(*), sum(amount)::int", "(100,100)")

	c.run(0, "show", id).says("tried as a dry run by ana", "corrected by ana").lacks("nothing is saved", "taskcenter import", "taskcenter correct")
	c.run(exitRefused, "import-for-real", id).says("already taken these rows", "The other task is")
	c.run(0, "list").says("dry run; 100 of 100 rows")
}

func testRemembered(_ *testing.T, c clerk) {
	remembered := func(code int, content string, flags ...string) output {
		return c.run(code, append([]string{"import", "lines.import", c.write("f.csv", content), "--remembered"}, flags...)...)
	}
	remembered(0, "code,name,total\nA,Rent,1\n", "--map", "amount=total")
	remembered(exitRefused, "code,name,total\nB,A\xf1o,2\n").says("--encoding")
	remembered(0, "code;name;total\nB;A\xf1o;2,500\n", "--encoding", "windows-1252", "--decimal", ",").says("As last time: --map=amount=total\n")
	remembered(0, "code,name,total\nC,Papelería,\"1,500\"\n")
	c.run(0, "preview", "lines.import", c.write("g.csv", "code,name,total\nD,A\xf1o,3\n"), "--remembered").
		says("As last time +--encoding=windows-1252 --map=amount=total", "D +Año +3")
	c.wantValue("string_agg(name, ' ' ORDER BY code)", "Rent Año Papelería")

	book := func(amount string) string {
		return c.write("book.xlsx", string(xlsxtest.Book{Sheets: []xlsxtest.Sheet{
			{Name: "Old", Rows: xlsxtest.Row("code", "name", "sum") + xlsxtest.Row("OLD", "Old", "9")},
			{Name: "New", Rows: xlsxtest.Row("code", "name", "sum") + xlsxtest.Row("E", "New", amount)},
		}}.Bytes()))
	}
	dry := c.run(exitRowsRejected, "import", "lines.import", book("much"), "--sheet", "New", "--map", "amount=sum", "--dry-run")
	book("5")
	c.run(0, dry.advised("corrected file for real")...)

	template := c.run(0, "template", "lines.import", "--locale", "es", "-o", "-").says("Código;").stdout
	c.run(0, "import", "lines.import", c.write("es.csv", template+"F;x;;1.500\r\nG;x;;250.000\r\n"), "--locale", "es")
	c.wantLines("A=1 B=2.5 C=1500 E=5 F=1500 G=250000")
}

// The example has no task in these states, so a stand-in for the center gives them.
func TestShowsWhatTheCenterTells(t *testing.T) {
	t.Parallel()
	answers := map[string]string{
		"/tasks/snoozed": `{"id":"snoozed","status":"RUNNING","waiting":true,"snoozed":{"until":"2026-05-04T10:00:00Z","reason":"The bank is closed"}}`,
		"/tasks/short":   `{"id":"short","kind":"IMPORT","status":"COMPLETED","progress":{"total":9,"processed":2,"unread":7}}`,
		"/tasks/whole": `{"id":"whole","service":"shop","definition":"stock","kind":"IMPORT","status":"COMPLETED_WITH_ERRORS","whole_file":true,
			"progress":{"total":4,"processed":4,"rejected":1},"source":{"name":"$(a) b.csv"},"params":{"note":"it's"},"options":{"mapping":{"code":2}}}`,
		"/definitions": `{"items":[{"name":"pay","whole_file":true,"max_errors":0,"params_schema":{"properties":{"rate":{"type":["string","number"]}}}}]}`,
	}
	center := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, found := answers[strings.TrimPrefix(r.URL.Path, "/api/v1")]
		if !found {
			answer = `{"items":[]}`
		}
		_, _ = fmt.Fprint(w, answer)
	}))
	defer center.Close()
	sh := newShell(t, "TASKS_TOKEN=x", "TZ=UTC")
	at := "--url=" + center.URL

	sh.run(0, "show", "snoozed", at).says("Snoozed +until 2026-05-04 10:00:00; The bank is closed")
	sh.run(exitRowsRejected, "show", "short", "--wait", at).says("7 never read")
	sh.run(0, "definitions", "pay", at).says(`rate +decimal\n`, "whole file only; --max-errors is 0 by default")
	again := sh.run(0, "show", "whole", at).lacks("taskcenter repair", "taskcenter correct").advised("complete file")
	if got, want := strings.Join(again, "|"), `import|shop/stock|$(a) b.csv|--map=code=#2|--params={"note":"it's"}|`+at; got != want {
		t.Errorf("advised %s, want %s", got, want)
	}
}

func TestFinalStepsShowNoPercentageOrTimeLeft(t *testing.T) {
	var task rest.Task
	must(t, json.Unmarshal([]byte(`{"status":"RUNNING","progress":{"total":9,"processed":9,"finishing":true,"eta_seconds":1}}`), &task))
	bar := (&session{quiet: true}).newTaskBar(task.Progress.Total)
	bar.show(&task)
	defer bar.bar.close()
	matches(t, bar.bar.String(), `^[^%\d]*RUNNING final steps\s*(\x1b\[0K)?$`)
}
