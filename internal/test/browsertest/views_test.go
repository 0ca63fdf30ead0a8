package browsertest

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// TestEveryViewIsAccessible goes through the views in both themes, at both
// widths and in two languages. Its steps name nothing that is translated.
func TestEveryViewIsAccessible(t *testing.T) {
	parallel(t)
	s := shortBatchStack(t)
	user := ana
	user.Roles = []string{"budget", tasks.RoleOperator}

	untidy := strings.Replace(untidyLines, "Concept", "Name", 1)
	rejects := s.importLines(user, "Budget 2027 (draft).csv", strings.ReplaceAll(untidy, ";", ",")+strings.Repeat("A9,Fuel,CC77,5\n", 7))
	large := s.importLines(user, "payroll.csv", cleanLines("P", 1200))
	s.await(large, tasks.StatusCompleted, 0)
	s.await(s.launch(user, "lines.export", object{}), tasks.StatusCompleted, 0)
	s.gate.set(150, &tasks.Failure{Message: text("The ledger is locked for the audit.", "Книга закрыта на время аудита.")})
	failed := s.importLines(user, "assets.csv", cleanLines("F", 200))
	s.await(failed, tasks.StatusFailed, 0)
	s.gate.holdFrom(700)
	s.closePeriod(user, "2026-10")
	running := s.importLines(user, "A rather long name for the budget of the northern region, 2027.csv", cleanLines("N", 1500))
	s.await(running, tasks.StatusRunning, 600)

	s.addDeadLetter("A task", "message has version 2; this build reads 1 to 1")

	type pass struct {
		language string
		screen   screen
	}
	passes := []pass{{"English", desktop}, {"Русский", darkPhone}}
	if screenshotFolder() != "" {
		passes = append(passes, pass{"Español", phone}, pass{"Русский", darkDesktop})
	}
	b := s.signIn(user)
	for _, pass := range passes {
		b.look(pass.screen)
		audit := func(view string) {
			t.Helper()
			b.audit(pass.screen.name + "-" + view)
		}
		view := func(name, hash, landmark string) {
			t.Helper()
			b.visit(hash)
			b.see(landmark, "")
			audit(name)
		}

		b.visit("#/running")
		b.click("[popovertarget=account]", "")
		b.fill("language", pass.language)
		b.focusIsOn(pass.language)
		audit("account")
		b.press(kb.Escape)
		b.click("[popovertarget=tray]", "")
		audit("tray")
		b.press(kb.Escape)
		b.click("main .task button:last-child", "")
		b.see("dialog.narrow", "")
		audit("cancel")
		b.press(kb.Escape)
		view("running", "#/running", "main .task .live")
		view("finished", "#/finished", "main .task .warning")
		b.click(".filters > button", "")
		view("empty", "#/cancelled", "main .placeholder")
		b.click(".filters > button", "")

		view("detail-running", "#/running?task="+running, ".live")
		view("detail-failed", "#/failed?task="+failed, ".banner.danger")
		view("detail-rejected", "#/finished?section=rejected&task="+rejects, ".reason")
		view("detail-log", "#/finished?section=log&task="+rejects, ".log")
		view("detail-batches", "#/finished?section=batches&task="+large, ".chart")
		view("detail-commands", "#/finished?section=commands&task="+large, ".success.toned")

		view("import-pick", "#/running?new=import", ".choice")
		view("import-file", "#/running?new=import&definition=budget/lines.import", ".drop")
		b.upload("Budget 2027.csv", untidy)
		b.click("summary", "")
		b.see("mark", "")
		audit("import-review")
		view("export", "#/running?new=export", "[name=format]")
		view("process", "#/running?new=process", "[name=period]")
		view("operations", "#/operations", "main table")
	}

	// The audit does see inside the elements.
	evaluate[string](b, `probe.find("h1").style.color = "#777"; probe.find("main").style.background = "#888"`)
	if found := strings.Join(evaluate[[]string](b, "probe.violations()"), "\n"); !strings.Contains(found, "color-contrast") {
		t.Errorf("grey on grey passed the audit: %q", found)
	}
}

func TestLanguageNumbersAndThemeFollowTheUser(t *testing.T) {
	parallel(t)
	s := newStack(t)
	user := ana
	user.Locale = "ru-RU"
	s.await(s.importLines(user, "a.csv", cleanLines("A", 1021)), tasks.StatusCompleted, 0)
	s.importLines(user, "b.csv", cleanLines("B", 3))
	s.importLines(user, "c.csv", cleanLines("C", 11))
	b := s.signIn(user)
	for _, outcome := range []string{"Импорт статей бюджета", "Импортирована 1 021 строка", "Импортированы 3 строки", "Импортировано 11 строк"} {
		b.see(".task", outcome)
	}

	// The form leaves this limit to the center, which answers in the user's language too.
	b.tolerate("422")
	b.visit("#/finished?new=process")
	b.fill("period", "2026-10")
	for _, name := range []string{"centers.0", "centers.1"} {
		b.click("button", "Добавить")
		b.fill(name, "CC01")
	}
	b.click(".dialog-foot .primary", "")
	b.see("[role=alert]", "«Центры затрат» (centers): выберите не больше 1.")
	b.press(kb.Escape)

	b.click("[popovertarget=account]", "")
	b.fill("theme", "Тёмная")
	b.fill("language", "English")
	b.do(chromedp.Reload())
	b.see(".task", "Import budget lines")
	b.see(".task", "1,021 rows imported")
	b.until(`document.documentElement.lang.startsWith("en") && getComputedStyle(probe.find("main .card")).backgroundColor === "rgb(26, 30, 39)"`)
}
