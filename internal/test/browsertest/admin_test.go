package browsertest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestAnAdminAndAUserSeeWhoDidWhat(t *testing.T) {
	parallel(t)
	s := newStack(t)
	dryRun := s.importFile(ana, "lines.import", "trial.csv", cleanLines("A", 3), object{"options": object{"dry_run": true}})
	rejects := s.importLines(ana, "rent.csv", "code,name,center\nB1,Rent,CC02\n")
	s.await(dryRun, tasks.StatusCompleted, 0)
	s.await(rejects, tasks.StatusCompletedWithErrors, 0)
	admin, user := s.signIn(boss), s.signIn(ana)

	// The user's open panel learns of the admin's import, though she cannot open that.
	user.visit("#/finished?task=" + dryRun)
	user.see("button", "Import for real")
	admin.visit("#/finished?task=" + dryRun)
	admin.click("button", "Import for real")
	admin.see(".banner.success", "3 rows imported")
	user.see(".banner", "Luis Mora started the real import of this file. Completed")
	user.seeNo("button", "Import for real")
	user.seeNo(".banner", "nothing was saved")
	user.seeNo("dialog a", "import")
	user.audit("followed-by-admin")
	user.press(kb.Escape)

	s.exec(`INSERT INTO centers VALUES ('CC02')`)
	admin.visit("#/finished?task=" + rejects)
	admin.click("button", "Try the rejected rows again")
	admin.see(".banner.success", "1 row imported")
	user.see("main .task", "Luis Mora started an import of the remaining rows.")
	s.wantValue("4", `SELECT count(*) FROM lines`)

	admin.click("button", "Remove from list")
	admin.focusIsOn("As an administrator you still see it")
	admin.press(kb.Escape)
	admin.see("main .task", "Removed from its user's list")
	admin.see("nav a", "Finished 4")
	admin.click("button", "Filters")
	admin.fill("scope", "Only me")
	admin.see("nav a", "Finished 1")

	s.call(boss, http.MethodDelete, "tasks/"+dryRun, nil, nil)
	admin.visit("#/finished?section=log&task=" + dryRun)
	admin.see(".log", "Removed from its user's list by Luis Mora.")

	s.gate.holdFrom(1)
	s.importLines(ana, strings.Repeat("A very long name ", 8)+".csv", cleanLines("C", 100))
	admin.look(phone)
	admin.visit("#/running")
	admin.until(`probe.all("main .task .clip").some((part) => part.innerText === "Ana Ruiz" && part.scrollWidth <= part.clientWidth)`)
	admin.screenshot("phone-admin-row")
	admin.click("main .task button", "Cancel")
	admin.see("dialog", "This task was started by Ana Ruiz.")
	admin.screenshot("phone-admin-cancel")
}
