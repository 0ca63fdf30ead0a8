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
	for year := 2000; year < 2026; year++ {
		s.closePeriod(ana, fmt.Sprint(year, "-01"))
	}
	b := s.signIn(ana)
	rows := func(count int) {
		t.Helper()
		b.until(js(`probe.all("main .task").length === %s`, count))
	}

	b.click("nav a", "Finished 27")
	rows(25)
	b.click("button", "Older")
	rows(2)
	b.do(chromedp.Reload())
	b.see(".task", "oldest.csv")
	b.click("button", "Newest")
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
	evaluate[bool](b, `probe.find("main .task a").focus(), true`)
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
	s.gate.open()
	s.startCenter()
	s.await(id, tasks.StatusCompleted, 0)
	b.seeNo(".banner", "No connection")
	b.see(".task .pill", "Completed")
	b.see(".notice", "Close a period")

	// An outage while the panel's code loads takes a reload, and the page says so.
	block := func(patterns ...*network.BlockPattern) {
		command(b, network.SetBlockedURLs, network.SetBlockedURLsParams{URLPatterns: patterns})
	}
	block(&network.BlockPattern{URLPattern: s.url + "/assets/*/detail/panel.js", Block: true})
	b.do(chromedp.Reload())
	b.click(".task a", "")
	b.see("dialog", "Part of this page did not load")
	block()
	b.click("button", "Reload the page")
	b.see("dialog", "period:2026-10")
}
