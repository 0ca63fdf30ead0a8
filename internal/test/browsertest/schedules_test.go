package browsertest

import (
	"net/http"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type schedule struct {
	ID, Cron string
	TimeZone string `json:"time_zone"`
	Paused   bool
	Recent   []any
}

func (s *stack) newestSchedule() schedule {
	s.t.Helper()
	var list struct{ Items []schedule }
	s.call(ana, http.MethodGet, "schedules", nil, &list)
	return list.Items[0]
}

// makeDue brings the only schedule's next time forward, and waits until the center has dealt with it.
func (s *stack) makeDue() {
	s.t.Helper()
	before := len(s.newestSchedule().Recent)
	s.exec(`UPDATE center.schedules SET next_at = now()`)
	testenv.Eventually(s.t, "the due time", func() bool { return len(s.newestSchedule().Recent) > before })
}

func TestAProcessIsRepeatedFromItsDialog(t *testing.T) {
	parallel(t)
	s := newStack(t)
	user := ana
	user.TimeZone = "Pacific/Chatham"
	b := s.signIn(user)
	b.click("button", "Run a process")
	b.fill("period", "2026-10")
	b.fill("schedule.repeat", "Every week")
	b.see(".banner", "Every Monday at 7:00 AM (Pacific/Chatham)")
	b.click("label", "Monday")
	b.click("button", "Save the schedule")
	b.see("fieldset", "Choose at least one day.")
	b.click("label", "Sunday")
	b.click("label", "Thursday")
	b.fill("schedule.time", "18:30")
	b.click("label", "Share with the role “budget”")
	b.audit("repeat")
	b.click("button", "Save the schedule")
	b.see(".schedule", "Close a period Every Thursday and Sunday at 6:30 PM (Pacific/Chatham)")
	b.see(".schedule", "Shared with budget Next run")
	b.see(".schedule", "Last run None yet")
	made := s.newestSchedule()
	if made.Cron != "30 18 * * THU,SUN" || made.TimeZone != user.TimeZone {
		t.Errorf("the schedule is %+v", made)
	}
	s.wantValue("0", `SELECT count(*) FROM center.tasks`)

	t.Log("a time that falls while its last task runs is skipped")
	s.gate.holdFrom(1)
	b.click("button", "Run now")
	b.see(".schedule .facts", "Started by hand")
	s.makeDue()
	s.gate.open()
	b.see(".schedule .facts", "Skipped The previous task had not finished.")
	b.click("summary", "Earlier runs")
	b.see(".schedule details", "Completed")
	b.audit("schedule")
	b.click(".schedule details a", "")
	b.see(".facts", "C-2026-10")
	b.click("a", "Open the schedule that started this task")

	b.click("button", "Pause")
	b.see(".schedule .banner", "Paused by Ana Ruiz.")
	b.seeNo(".schedule", "Next run")
	b.until(`!probe.find(".schedule button[aria-disabled]")`)
	b.focusIsOn("Resume")
	b.press(kb.Enter)
	b.see(".schedule", "Next run")

	t.Log("five failures pause it")
	s.gate.set(1, tasks.Fail("The ledger is locked."))
	for range 5 {
		var task struct{ ID string }
		s.call(user, http.MethodPost, "schedules/"+made.ID+"/run", nil, &task)
		s.await(task.ID, tasks.StatusFailed, 0)
	}
	testenv.Eventually(t, "the pause", func() bool { return s.newestSchedule().Paused })
	b.click("a", "All schedules")
	b.see(".schedule .banner.warning", "It failed 5 times in a row.")

	b.click("button", "Delete")
	b.click("dialog.narrow button", "Delete")
	b.see(".placeholder", "No schedules here")
	b.focusIsOn("Schedules")
	s.wantValue("0 6", `SELECT (SELECT count(*) FROM center.schedules) || ' ' || count(*) FROM center.tasks`)
}

func TestSchedulesAreInWordsForThoseWhoShareThem(t *testing.T) {
	parallel(t)
	s := newStack(t)
	colleague := ana
	colleague.ID, colleague.Name, colleague.Locale, colleague.TimeZone = "eva", "Eva Sanz", "es", "Pacific/Chatham"
	colleague.Roles = []string{"budget", tasks.RoleOperator}
	words := map[string]string{
		"0 1 * * 1-5":   "De lunes a viernes a la 1:00",
		"5 9 * * 0,6":   "Cada sábado y domingo a las 9:05",
		"0 2 15 * *":    "El día 15 de cada mes a las 2:00",
		"@daily":        "Cada día a las 0:00",
		"20 * * * *":    "Cada hora, en el minuto 20",
		"@every 90m":    "Cada 1 h 30 min",
		"0 9 * * FRI#L": "Con un horario especial",
	}
	for cron := range words {
		s.call(ana, http.MethodPost, "schedules", object{"service": "budget", "definition": "lines.export", "cron": cron, "shared_with": []string{"budget"}}, nil)
	}
	b := s.signIn(colleague)
	b.look(darkPhone)
	b.click("button", "Programaciones")
	b.see(".placeholder", "Aquí no hay programaciones")
	b.fill("schedules", "Compartidas conmigo")
	for _, text := range words {
		b.see(".schedule", text)
	}
	b.seeNo(".schedule button", "")
	b.fill("schedules", "Las mías")
	b.press(kb.Escape)

	b.click("button", "Exportar")
	b.fill("format", "CSV (.csv)")
	b.fill("schedule.repeat", "Cada mes")
	b.fill("schedule.day", "Último día")
	b.audit("dark-phone-repeat")
	b.click("button", "Guardar la programación")
	b.see(".schedule", "El último día de cada mes a las 7:00 (Pacific/Chatham) CSV")
	b.click("button", "Pausar")
	b.see(".schedule .banner", "Pausada por Eva Sanz.")
	b.audit("dark-phone-schedule")

	b.visit("#/operations")
	b.see(".figures", "Activas 7 En pausa 1")
}
