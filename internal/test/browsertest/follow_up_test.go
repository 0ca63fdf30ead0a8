package browsertest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// flawedLines is 100 rows, of which the 10th, 20th and 30th have "plenty" for an amount.
func flawedLines(prefix string) string {
	file := cleanLines(prefix, 100)
	for _, i := range []int{9, 19, 29} {
		file = strings.Replace(file, fmt.Sprintf(",CC01,%d\n", i), ",CC01,plenty\n", 1)
	}
	return file
}

func corrected(file string) string { return strings.ReplaceAll(file, "plenty", "1") }

// Each case does what the panel says, and ends with all of the file in the table.
func TestThePanelsAdviceGetsEveryRowIn(t *testing.T) {
	parallel(t)
	s := shortBatchStack(t)
	b := s.signIn(ana)
	wantRows := func(prefix, want string) {
		t.Helper()
		s.wantValue(want, `SELECT count(*) FROM lines WHERE starts_with(code, $1)`, prefix)
	}
	open := func(definition, prefix string, options object, status tasks.Status) {
		t.Helper()
		id := s.importFile(ana, definition, prefix+".csv", flawedLines(prefix), object{"options": options})
		s.await(id, status, 0)
		b.visit("#/failed?task=" + id)
		b.see(".dialog-head", prefix+".csv")
	}
	correctRejectedRows := func() {
		t.Helper()
		b.see(".ways", "Download the rejected rows, correct them, and upload that file as it is.")
		name, rejected := b.download("Download rejected rows")
		b.click("button", "Upload corrected file")
		b.upload(name, corrected(rejected))
		b.click(".dialog-foot button", "Import")
		b.see(".banner.success", "3 rows imported")
	}

	// Stopped by its limit: the rest of the file comes first.
	open("lines.import", "A", object{"max_errors": 2}, tasks.StatusFailed)
	b.see(".banner", "“Limit on rejected rows”")
	b.see(".banner", "27 rows were imported and are kept. 70 rows were never read.")
	b.see(".figures", "Never read 70")
	b.seeNo("button", "Upload corrected file")
	b.audit("stopped-by-limit")
	b.click("button", "Import the remaining rows")
	b.see(".banner", "70 rows imported · 3 rejected")
	correctRejectedRows()
	wantRows("A", "100")
	b.visit("#/failed")
	b.see("main .task", "Ana Ruiz started an import of the remaining rows.")
	b.seeNo("main .task button", "Retry")

	// Cancelled.
	s.gate.holdFrom(90)
	cancelled := s.importLines(ana, "B.csv", flawedLines("B"))
	s.await(cancelled, tasks.StatusRunning, 30)
	b.visit("#/running")
	b.click("main .task button", "Cancel")
	b.click("button", "Cancel the task")
	b.see("main .task .pill", "Cancelled")
	s.gate.open()
	b.see("main .task", fmt.Sprintf("%d rows were never read.", query[int](s, `SELECT 97 - count(*) FROM lines WHERE code LIKE 'B%'`)))
	b.click("main .task a", "")
	b.seeNo("button", "Upload corrected file")
	b.click("button", "Import the remaining rows")
	correctRejectedRows()
	wantRows("B", "100")

	// All or nothing: the rejected rows alone are refused before a launch.
	open("journal.import", "C", nil, tasks.StatusFailed)
	b.see(".ways", "No row was saved. Correct your original file, and upload all of it again.")
	b.see(".figures", "Valid 97 Rejected 3")
	name, rejected := b.download("Download rejected rows")
	b.click("button", "Upload corrected file")
	b.tolerate("422")
	b.upload(name, corrected(rejected))
	b.see("[role=alert]", "only the rejected rows")
	b.click("button", "Change file")
	b.upload("part.csv", cleanLines("C", 3))
	b.see("[role=alert]", "upload the whole corrected file")
	b.see("button[aria-disabled]", "Import")
	b.click("button", "Change file")
	b.upload("C.csv", corrected(flawedLines("C")))
	b.click(".dialog-foot button", "Import")
	b.see(".banner.success", "100 rows imported")
	wantRows("C", "100")

	// A dry run that is stopped by its limit, and whose correction is a dry run too.
	open("lines.import", "D", object{"max_errors": 2, "dry_run": true}, tasks.StatusFailed)
	b.see(".banner", "A retry starts again from the first row.")
	b.see(".figures", "Created (if imported)")
	b.click("button", "Retry")
	b.see(".banner", "97 rows would be imported · 3 would be rejected")
	b.click("button", "Upload corrected file")
	b.upload("D.csv", corrected(flawedLines("D")))
	b.see(".dialog-foot button:not(.primary)", "Import for real")
	b.click(".dialog-foot .primary", "Dry run")
	b.see(".banner", "100 rows would be imported")
	wantRows("D", "0")
	b.click("button", "Import for real")
	b.see(".banner.success", "100 rows imported")
	wantRows("D", "100")
}

func TestAnImportOfACompleteListWithFinalSteps(t *testing.T) {
	parallel(t)
	s := newStack(t)
	s.exec(`INSERT INTO products VALUES ('OLD', NULL, true)`)
	b := s.signIn(ana)
	const file = "code,since\nP1,2026-05-04\nP2,soon\nP3,\nP4,\n"

	id := s.importFile(ana, "products.import", "products.csv", file, object{})
	s.await(id, tasks.StatusCompletedWithErrors, 0)
	b.visit("#/finished?task=" + id)
	b.see(".ways", "The file is taken as the complete list")
	b.seeNo("button", "Try the rejected rows again")
	b.seeNo("button", "Upload corrected file")
	b.audit("whole-file")
	name, rejected := b.download("Download rejected rows")
	b.click("button", "Import the whole file again")
	b.tolerate("422")
	b.upload(name, strings.Replace(rejected, "soon", "", 1))
	b.see("[role=alert]", "holds only rejected rows")
	b.click("button", "Change file")
	b.upload("products.csv", strings.Replace(file, "soon", "", 1))
	b.see("[name=max_errors][placeholder='5']", "")
	b.click(".dialog-foot button", "Import")
	b.see(".banner.success", "4 rows imported")
	s.wantValue("P1 P2 P3 P4", `SELECT string_agg(code, ' ' ORDER BY code) FROM products WHERE active`)
	b.press(kb.Escape)

	s.gate.holdFrom(lastPlace)
	s.importFile(ana, "products.import", "all.csv", cleanLines("P", 120), object{})
	b.visit("#/running")
	b.see("main .live", "120 rows read")
	b.until(`!/%|\/s|left/.test(probe.find("main .live").innerText) && probe.find("main .progress:not([aria-valuenow])")`)
	b.screenshot("final-steps")
	b.click("main .task button", "Cancel")
	b.see("dialog", "the 120 rows read so far may be missing")
	b.click("button", "Cancel the task")
	b.see("main .task", "the 120 rows that it read may be missing")
}
