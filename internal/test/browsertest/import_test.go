package browsertest

import (
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// untidyLines has a header that matches no column, a mistake that is in the file
// and one that is in the system.
const untidyLines = `Code;Concept;Cost centre;Amount
A1;Salaries;CC01;1200.50
A2;Travel;CC01;plenty
A3;Rent;CC02;900
A4;Paper;CC01;15
`

func TestImportFromDryRunUntilEveryRowIsIn(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(ana)
	wantLines := func(want string) {
		t.Helper()
		if got := query[string](s, `SELECT coalesce(string_agg(name || '=' || trim_scale(amount), ' ' ORDER BY code), '') FROM lines`); got != want {
			t.Fatalf("the table holds %q, want %q", got, want)
		}
	}

	b.click("button", "Import")
	b.click("a", "Import budget lines")
	if name, template := b.download("CSV template"); name != "lines.import.csv" || !strings.Contains(template, "Cost centre") {
		t.Errorf("the template %s is %q", name, template)
	}
	// Cancelling the file chooser leaves the dialog open.
	evaluate[bool](b, `probe.find("[type=file]").dispatchEvent(new Event("cancel", { bubbles: true }))`)
	b.upload("budget.csv", untidyLines)
	b.see("[role=alert]", "The file has no column for")
	b.see("[role=alert]", "“Column matching”")
	b.see("h3", "Column matching")
	b.see("button[aria-disabled]", "Dry run")
	b.fill("mapping.name", "Concept")
	b.see("td", "Salaries")
	b.see("mark", "plenty")

	b.click("button", "Dry run")
	b.see(".banner", "2 rows would be imported · 2 would be rejected")
	b.see("td", "Cost centre CC02 does not exist.")
	b.see(".figures", "Would be imported 2 Would be rejected 2 Created (if imported) 2")
	b.audit("dry-run-result")
	wantLines("")

	b.click("button", "Import for real")
	b.see(".banner", "2 rows imported · 2 rejected")
	wantLines("Salaries=1200.5 Paper=15")
	b.see(".figures", "Imported 2 Rejected 2 Created 2")

	name, rejected := b.download("Download rejected rows")
	b.click("button", "Upload corrected file")
	b.drop(name, strings.Replace(rejected, "plenty", "300", 1))
	b.see("td", "Travel")
	b.click(".dialog-foot button", "Import")
	b.see(".banner", "1 row imported · 1 rejected")

	s.exec(`INSERT INTO centers VALUES ('CC02')`)
	b.click("button", "Try the rejected rows again")
	b.see(".banner.success", "1 row imported")
	wantLines("Salaries=1200.5 Travel=300 Rent=900 Paper=15")

	// The four tasks are a chain.
	b.click("a", "View task")
	b.click("a", "The import that rejected these rows")
	b.click("a", "The import that this file corrects")
	b.see("a", "Corrected file")
	b.click("a", "The dry run before this import")
	b.see("h2", "Dry run: Import budget lines")
	b.see(".banner", "Ana Ruiz started the real import of this file.")
	b.seeNo(".banner", "nothing was saved")
	b.seeNo("button", "Import for real")
	b.click("a", "View that import")
	b.see(".banner", "Ana Ruiz started the import of a corrected file.")

	b.visit("#/finished?new=import&definition=budget/lines.import")
	b.upload("next month.csv", strings.ReplaceAll(untidyLines, "\nA", "\nB"))
	b.see("p", "Your choices from last time were applied: Column matching.")
	b.see("td", "Salaries")
}

func TestAFileThatCannotBeReadSaysWhyAndOptionsCureIt(t *testing.T) {
	parallel(t)
	s := newStack(t, func(config *api.Config) { config.MaxFileBytes = 2000 })
	b := s.signIn(ana)
	b.visit("#/?new=import&definition=budget/lines.import")

	b.upload("large.csv", strings.Repeat("x", 3000))
	b.see("[role=alert]", "The file is 3 kB, and the limit is 2 kB.")
	b.tolerate("422")
	b.upload("old.xls", "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"+strings.Repeat("\x00", 600))
	b.see("[role=alert]", ".xls")
	b.see("button[aria-disabled]", "Import")
	b.click("button", "Change file")
	testenv.Eventually(t, "the unused upload to go", func() bool { return query[int](s, `SELECT count(*) FROM center.uploads`) == 0 })

	// Dropped, not chosen: "Café" in Windows-1252.
	b.drop("old.csv", "code;name;amount\nA1;Caf\xe9;1,250\n")
	b.see("[name=encoding][aria-invalid=true]", "")
	b.see("[role=alert]", "“Encoding”")
	b.fill("encoding", "Western (Windows-1252)")
	b.see("[name=decimal][aria-invalid=true]", "")
	b.fill("decimal", "Comma (1234,56)")
	b.see("td", "Café")
	b.see("td", "1.25")
	b.click(".dialog-foot button", "Import")
	b.see(".banner.success", "1 row imported")
	if got := query[string](s, `SELECT name || '=' || trim_scale(amount) FROM lines`); got != "Café=1.25" {
		t.Errorf("the table holds %q", got)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	parallel(t)
	s := newStack(t)
	user := ana
	user.Name = markup
	b := s.signIn(user)
	seeMarkup := func(selector string) {
		t.Helper()
		b.see(selector, markup)
		if evaluate[bool](b, `probe.all("img[src=x]").length > 0`) {
			t.Fatalf("the text in %s became an element", selector)
		}
	}

	b.visit("#/?new=import&definition=budget/lines.import")
	b.upload(markup+".csv", "code,name,center,"+markup+"\nA1,"+markup+","+markup+",x\n")
	seeMarkup(".file-card")
	seeMarkup("td")
	seeMarkup(".notes")
	b.click(".dialog-foot button", "Import")
	seeMarkup("td code")
	seeMarkup("td .prose")

	id := s.launch(user, "period.close", object{"params": object{"period": "2026-10", "notice": object{"text": markup}}, "subject": markup})
	s.await(id, tasks.StatusCompleted, 0)
	b.visit("#/finished?task=" + id)
	seeMarkup(".facts")
	b.click("a", "Log")
	seeMarkup(".log")
	b.visit("#/finished")
	seeMarkup(".task")
}

func TestALargeFilesFirstRowsShowWhileItIsScanned(t *testing.T) {
	parallel(t)
	s := newStack(t)
	b := s.signIn(ana)
	b.visit("#/?new=import&definition=budget/lines.import")
	evaluate[bool](b, `{
		const send = fetch, held = new Promise((resolve) => (globalThis.letScanEnd = resolve));
		globalThis.fetch = async (url, init) => (init.body?.includes?.('"partial":false') && await held, send(url, init));
		true
	}`)
	b.upload("large.csv", cleanLines("A", 5000))
	b.see("td", "Line 0")
	b.see(".live", "Checking the rest of the file")
	b.see("button[aria-disabled]", "Import")
	b.see("button[aria-disabled]", "Dry run")
	b.screenshot("first-rows")

	evaluate[bool](b, `letScanEnd(), true`)
	b.see("h3", "Column matching")
	b.see("td", "Line 0")
	b.seeNo(".live", "")
	b.seeNo("button[aria-disabled]", "")
}
