package main

import (
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

func testSchedules(t *testing.T, c clerk) {
	c.run(exitRefused, "schedules", "add", "lines.import", "--cron", "@daily").says("no file to repeat")
	c.run(exitRefused, "schedules", "add", "lines.export", "--cron", "Mondays").says("five fields")
	id := decode[rest.Schedule](c.run(0, "schedules", "add", "lines.export", "--cron", "0 7 1 1 *", "--time-zone", "Asia/Tokyo",
		"-p", "cost_center=CC01", "--format", "csv", "--share", "budget", "--json")).ID
	c.run(0, "schedules").says(id + ` +budget/lines.export +Cost center: CC01 +0 7 1 1 \* Asia/Tokyo`)

	changed := decode[rest.Schedule](c.run(0, "schedules", "change", id, "--cron", "0 8 1 1 *", "--delimiter", ";", "--share", "", "--json"))
	if changed.Cron != "0 8 1 1 *" || changed.Options.Format != "csv" || changed.Options.Delimiter != ";" || len(changed.SharedWith) > 0 || changed.MainParameter != "Cost center: CC01" {
		t.Errorf("it became %+v", changed)
	}
	c.run(0, "schedules", "pause", id).says("Next +paused: Paused by ana")
	task := c.task(0, "schedules", "run", id)
	c.run(0, "schedules", "resume", id).says(`Next +\d{4}-`, "COMPLETED; run by hand; task "+task.ID)
	c.task(0, "export", "lines.export", "--no-wait")
	c.run(0, "schedules", "delete", id)
	c.run(exitRefused, "schedules", "show", id).says("no such schedule")
	if own := c.list("--schedule", id); len(own) != 1 || own[0].ID != task.ID {
		t.Errorf("its tasks are %+v", own)
	}
}
