package browsertest

import (
	"fmt"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestSearchFiltersAndPagesLiveInTheURL(t *testing.T) {
	parallel(t)
	s := newStack(t)
	s.importLines(ana, "oldest.csv", cleanLines("A", 1))
	for year := 1976; year < 2026; year++ {
		s.closePeriod(ana, fmt.Sprint(year, "-01"))
	}
	b := s.signIn(ana)
	rows := func(count int) {
		t.Helper()
		b.until(js(`probe.all("main .task").length === %s`, count))
	}

	b.click("nav a", "Finished 51")
	rows(25)
	b.click("button", "Older")
	b.see(".task", "Period: 1976-01")
	b.click("button", "Older")
	rows(1)
	b.do(chromedp.Reload())
	b.see(".task", "oldest.csv")
	b.click("button", "Newer")
	b.see(".task", "Period: 1976-01")

	// Once the last page's only row is gone, the page before it shows.
	b.click("button", "Older")
	b.click(".task a", "Import budget lines")
	b.click("button", "Remove from list")
	b.see(".task", "Period: 1976-01")
	b.see("button[aria-disabled]", "Older")

	b.tolerate("400")
	b.visit("#/finished?cursor=eyJhdCI6")
	b.see(".placeholder", "This link is damaged")
	b.click("button", "Newest")
	b.see(".task", "Period: 2025-01")

	dryRun := s.importFile(ana, "lines.import", "oldest.csv", cleanLines("B", 1), object{"options": object{"dry_run": true}})
	s.await(dryRun, tasks.StatusCompleted, 0)
	for words, found := range map[string]string{"dry run": "oldest.csv", "Period: 1999": "Period: 1999-01"} {
		b.fill("q", words)
		b.until(js(`probe.all("main .task").length === 1 && probe.find("main .task", %s)`, found))
	}
	b.fill("q", "")
	rows(25)

	b.click("[name=q]", "")
	b.press("OLDEST")
	rows(1)
	b.click("button", "Filters")
	b.fill("kind", "Process")
	b.see(".placeholder", "No task matches")
	b.until(`location.hash === "#/finished?q=OLDEST&kind=PROCESS"`)
	b.click(".placeholder button", "Clear filters")
	rows(25)
	b.fill("to", "2001-01-01")
	rows(0)
	b.fill("to", "")
	rows(25)

	// By keyboard: from the last filter into the first task, and out again.
	evaluate[bool](b, `probe.find("main .task a", "Close a period").focus(), true`)
	b.press(kb.Enter)
	b.see("dialog", "period:2025-01")
	b.press(kb.Escape)
	b.focusIsOn("Close a period")
	evaluate[bool](b, "history.back(), true")
	b.see("dialog", "period:2025-01")
}

func TestThePageCatchesUpAfterAnOutage(t *testing.T) {
	parallel(t)
	s := newStack(t)
	s.gate.holdFrom(1)
	id := s.closePeriod(ana, "2026-10")
	b := s.signIn(ana)
	b.see(".task", "Totalling")

	b.tolerate("net::ERR_")
	b.tolerate("503")
	s.stopCenter()
	b.see(".banner", "No connection to the server.")
	b.audit("offline")
	b.click(".task button", "Cancel")
	b.click("button", "Cancel the task")
	b.see(".task .banner", "The server could not be reached.")
	s.gate.open()
	s.startCenter()
	s.await(id, tasks.StatusCompleted, 0)
	b.seeNo(".banner", "No connection")
	b.see(".task .pill", "Completed")
	b.seeNo(".banner", "could not be reached")
	b.see(".notice", "Close a period")

	// An outage while the panel's code loads takes a reload, and the page says so.
	block := func(patterns ...*network.BlockPattern) {
		command(b, network.SetBlockedURLs, network.SetBlockedURLsParams{URLPatterns: patterns})
	}
	block(&network.BlockPattern{URLPattern: s.url + "/assets/*/views-*.js", Block: true})
	b.do(chromedp.Reload())
	b.click(".task a", "")
	b.see("dialog", "Part of this page did not load")
	// The block stays for the click, or a browser that repeats a failed import could recover first.
	b.until(`window.beforeReload = true`)
	b.click("button", "Reload the page")
	b.until(`!window.beforeReload && probe.find("dialog", "Part of this page did not load")`)
	block()
	b.do(chromedp.Reload())
	b.see("dialog", "period:2026-10")
}
