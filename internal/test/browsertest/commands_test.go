package browsertest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestPauseResumeCancelAndRetry(t *testing.T) {
	parallel(t)
	s := shortBatchStack(t)
	b := s.signIn(ana)
	lines := func(prefix string) int {
		t.Helper()
		return query[int](s, `SELECT count(*) FROM lines WHERE starts_with(code, $1)`, prefix)
	}

	s.gate.holdFrom(300)
	id := s.importLines(ana, "first.csv", cleanLines("A", 900))
	s.await(id, tasks.StatusRunning, 1)
	b.see(".task", "of 900 rows")
	b.see("header button", "1 active task")
	b.click(".task button", "Pause")
	b.see(".task .pill", "Pausing…")
	testenv.Eventually(t, "the owner to hear of the pause", func() bool {
		return query[bool](s, `SELECT pending_command = 'pause' OR status = 'PAUSED' FROM tasks.runs WHERE id = $1`, id)
	})
	s.gate.holdFrom(700)
	b.see(".task .pill", "Paused")
	paused := lines("A")
	b.see(".task", fmt.Sprintf("%d of 900 rows", paused))

	// The button that paused has kept the focus, and now resumes.
	b.until(`!probe.find(".task button[aria-disabled]")`)
	b.focusIsOn("Resume")
	b.secondClick(".task button", "Resume")
	if evaluate[bool](b, `probe.find(".task .pill", "Paused") === undefined`) || b.requested("POST", "/resume") > 0 {
		t.Fatal("a double click on Pause resumed the task")
	}
	b.press(kb.Enter)
	s.await(id, tasks.StatusRunning, int64(paused)+1)

	b.click(".task button", "Cancel")
	b.see("dialog", "rows imported so far will stay")
	b.press(kb.Escape)
	b.focusIsOn("Cancel")
	b.press(kb.Enter)
	b.click("button", "Cancel the task")
	b.see(".task .pill", "Cancelled")
	b.see(".task", fmt.Sprintf("%d rows were imported and are kept.", lines("A")))
	b.see("nav a", "Cancelled 1")
	if kept := lines("A"); kept <= paused || kept >= 700 {
		t.Errorf("%d rows were kept; the pause was at %d and the gate at 700", kept, paused)
	}
	b.click(".task a", "")
	b.click("a", "Commands")
	for _, command := range []string{"Start", "Pause", "Resume", "Cancel"} {
		b.see("tr", command+" Applied Ana Ruiz")
	}
	b.look(phone)
	b.until(`probe.all(".commands .table").every((table) => table.scrollWidth <= table.clientWidth)`)
	b.screenshot("phone-commands")
	b.look(desktop)
	b.press(kb.Escape)

	s.gate.set(200, tasks.Fail("The ledger is locked."))
	s.await(s.importLines(ana, "second.csv", cleanLines("B", 300)), tasks.StatusFailed, 0)
	b.see(".notice", "The ledger is locked.")
	b.click("nav a", "Failed 1")
	b.click(".task a", "")
	b.see(".banner", "A retry goes on from where it stopped.")
	s.gate.open()
	b.click("button", "Retry")
	b.see(".banner.success", "300 rows imported")
	if got := lines("B"); got != 300 {
		t.Errorf("%d rows after the retry", got)
	}
	if _, source := b.download("Download the original file"); source != cleanLines("B", 300) {
		t.Errorf("the source came back as %d other bytes", len(source))
	}
	b.click("button", "Remove from list")
	b.see("nav a", "Finished 0")
}

func TestExportAndProcessForms(t *testing.T) {
	parallel(t)
	s := newStack(t)
	s.exec(`INSERT INTO lines VALUES ('A1', 'Salaries', 'CC01', 1200.5)`)
	b := s.signIn(ana)

	b.click("button", "Export")
	b.fill("format", "CSV (.csv)")
	b.fill("center", "CC10")
	b.click(".dialog-foot button", "Export")
	b.see(".banner.warning", "No rows matched")
	b.screenshot("export-empty")
	b.click("button", "Change the filter")
	b.until(`probe.find("[name=center]")?.value === "CC10" && probe.find("[name=format]").value === "csv"`)
	b.fill("center", "CC01")
	b.click(".dialog-foot button", "Export")
	b.see(".banner", "1 row exported")
	if name, file := b.download("Download"); !strings.HasSuffix(name, ".csv") || !strings.Contains(file, "A1,Salaries,CC01,1200.5") {
		t.Errorf("the export %s is %q", name, file)
	}

	// A dialog's close event comes late, and must not close the dialog that follows it.
	s.gate.holdFrom(1)
	evaluate[bool](b, `probe.find("dialog").requestClose(),
		probe.all("button").find((button) => probe.words(button).includes("Run a process")).click(), true`)
	b.fill("copies", "12")
	b.fill("reserve", "1,500")
	b.click("button", "Start")
	for _, complaint := range []string{"Fill this in.", "Enter 9 or less.", "Enter a number, such as 1234.5."} {
		b.see("form", complaint)
	}
	b.press("October") // the first field at fault has the focus
	b.see("form", "Write it like 2026-10.")
	b.fill("period", "2026-10")
	b.fill("copies", "2")
	b.fill("reserve", "12345678901234567890.01")
	b.fill("notice.text", "Closed")
	b.click("label", "Final")
	b.click("button", "Add")
	b.click("[name='centers.0']", "")
	b.press("CC01" + kb.Enter)
	b.see(".live", "Totalling · 1 of 4")
	b.audit("process-running")

	// A second close of the period is refused, with the way to the first.
	b.tolerate("409")
	b.press(kb.Escape)
	b.click("button", "Run a process")
	b.fill("period", "2026-10")
	b.click("button", "Start")
	b.click("a", "View the other task")
	s.gate.open()
	b.see(".facts", "Closing id C-2026-10")
	b.until(`probe.all(".timeline li > span").map((step) => step.innerText).join() === "Queued,Running,Totalling,Completed"`)

	var list struct{ Items []struct{ Params object } }
	s.call(ana, "GET", "tasks?kind=PROCESS", nil, &list)
	const want = "[{map[centers:[CC01] copies:2 final:true notice:map[text:Closed] period:2026-10 reserve:12345678901234567890.01]}]"
	if got := fmt.Sprint(list.Items); got != want {
		t.Errorf("the parameters are %s, want %s", got, want)
	}

	s.gate.set(1, tasks.SnoozeBecause(time.Hour, text("The bank has not answered.", "Банк не ответил.")))
	s.closePeriod(ana, "2026-11")
	b.visit("#/running")
	b.see("main .task", "Period: 2026-11")
	b.see("main .task", "The bank has not answered.")
	b.until(`/Next try: .*\d:\d\d/.test(probe.words(probe.find("main .task")))`)
	b.screenshot("snoozed")
}
