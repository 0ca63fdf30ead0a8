package api

import (
	"net/http"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func link(task tasks.Task, kind tasks.LinkKind) object {
	return object{"link": tasks.Link{TaskID: task.ID, Kind: kind}}
}

// end emits a task's end.
func (o *owner) end(task tasks.Task, status tasks.Status, progress tasks.Progress) {
	o.c.t.Helper()
	task.Progress = progress
	o.emit(in(status, task), wire.Event{})
}

var oneRejected = tasks.Progress{Total: 2, Succeeded: 1, Rejected: 1}

func TestLinkedLaunches(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	request := importOf(user.upload("lines.csv", sampleCSV), object{"dry_run": true, "decimal": "."})
	request["params"], request["subject"] = object{"mode": "upsert"}, "agenda:42"
	dry, _ := o.accept(user, request)
	user.post("tasks", link(dry, tasks.LinkForReal)).fails(http.StatusConflict, "cannot_link", "completed dry run")
	o.end(dry, tasks.StatusCompletedWithErrors, oneRejected)
	user.get("tasks/"+dry.ID).has("dry_run", true, "allowed_links", []string{"for_real", "correction"}, "correction_takes", "whole_file")
	user.post("tasks", link(dry, tasks.LinkRepair)).fails(http.StatusConflict, "cannot_link")
	c.as(bob).post("tasks", link(dry, tasks.LinkForReal)).is(http.StatusNotFound)
	c.as(admin).post("tasks", link(dry, tasks.LinkForReal)).fails(http.StatusConflict, "cannot_link", "your company")
	clash := link(dry, tasks.LinkForReal)
	clash["options"] = object{"dry_run": true}
	user.post("tasks", clash).fails(422, "invalid_link", "options")

	t.Log("the correction of a dry run is a dry run, unless it says otherwise")
	correction := link(dry, tasks.LinkCorrection)
	correction["upload_id"] = user.upload("fixed.csv", sampleCSV)
	_, reply := o.accept(user, correction)
	reply.has("dry_run", true)
	correction["options"] = object{"dry_run": false}
	dropped, reply := o.accept(user, correction)
	reply.has("dry_run", false)
	o.end(dropped, tasks.StatusCancelled, tasks.Progress{})

	actual, reply := o.accept(user, link(dry, tasks.LinkForReal))
	reply.has("options", object{"decimal": "."}, "params.mode", "upsert", "subject", "agenda:42", "link.task_id", dry.ID)
	o.end(actual, tasks.StatusCompletedWithErrors, oneRejected)
	user.post("tasks", link(dry, tasks.LinkForReal)).fails(http.StatusConflict, "already_followed", "Ana").has("other_task_id", actual.ID)
	user.get("tasks/"+dry.ID).has("allowed_links", []string{}, "followers.*.took_over", []bool{false, false, true})
	user.get("tasks/"+actual.ID).has("allowed_links", []string{"repair", "correction"}, "correction_takes", "rejected_rows")
	repair, _ := o.accept(user, link(actual, tasks.LinkRepair))
	if actual.Source.Key != dry.Source.Key || repair.Source.Key != dry.Source.Key {
		t.Error("a linked task has another file")
	}

	correction = link(actual, tasks.LinkCorrection)
	user.post("tasks", correction).fails(422, "missing_field", "upload_id")
	correction["upload_id"] = user.upload("fixed.csv", "code,amount\nA2,2\n")
	_, reply = o.accept(user, correction)
	reply.has("source.name", "fixed.csv", "params.mode", "upsert", "options", object{})
	user.get("tasks/"+actual.ID).has("followers.*.kind", []string{"repair", "correction"}, "followers.0.task_id", repair.ID)
}

func TestAnImportThatStoppedEarlyOffersOnlyWhatIsSafe(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	first, _ := o.accept(user, importOf(user.upload("lines.csv", sampleCSV), nil))
	path := "tasks/" + first.ID
	o.end(first, tasks.StatusFailed, tasks.Progress{Total: 100, Succeeded: 28, Rejected: 2})
	user.get(path).has("progress.unread", 70, "allowed_links", []string{"repair"}, "allowed_commands", []string{"retry"})
	correction := link(first, tasks.LinkCorrection)
	correction["upload_id"] = user.upload("fixed.csv", sampleCSV)
	user.post("tasks", correction).fails(http.StatusConflict, "rows_unread", "70", "First import its remaining rows")

	t.Log("the user learns that an admin has repaired it")
	feed := user.listen("")
	boss := admin
	boss.Company, boss.Name = ana.Company, "Rita"
	repair, _ := o.accept(c.as(boss), link(first, tasks.LinkRepair))
	feed.expect("task").has("id", first.ID, "followers.0.created_by.name", "Rita", "followers.0.visible", false)
	o.end(repair, tasks.StatusCompleted, tasks.Progress{Total: 72, Succeeded: 72})
	user.get("tasks").has("items.0.followers.0.status", "COMPLETED", "items.0.allowed_links", []string{}, "items.0.allowed_commands", []string{})
	user.post(path+"/retry", nil).fails(http.StatusConflict, "already_followed", "Rita").has("other_task_id", nil)

	t.Log("and that the admin took it off the list")
	c.as(boss).delete(path).is(http.StatusNoContent)
	user.get(path+"/logs").has("items.*.message", []string{"Removed from its user's list by Rita."})
}

func TestWhatARowShowsIsInItsViewAndIsFound(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	task := newTask(ana, tasks.StatusRunning)
	task.Params, task.Options.DryRun = []byte(`{"mode":"upsert"}`), true
	task.Waiting, task.SnoozedUntil, task.SnoozeReason = true, time.Date(2030, 1, 2, 3, 0, 0, 0, time.UTC), tasks.Text{"en": "The bank is closed."}
	o.emit(task, wire.Event{Errors: []tasks.RowError{{Row: 2, Column: "code", Code: "required", Also: []tasks.RowError{{Row: 2, Column: "amount", Code: "invalid_number"}}}}})
	o.has(ana, tasks.StatusRunning)
	path := "tasks/" + task.ID
	user.get(path).has("main_parameter", "mode: upsert", "snoozed", object{"until": "2030-01-02T03:00:00Z", "reason": "The bank is closed."})
	for _, words := range []string{"dry+run", "Simulaci%C3%B3n", "upsert"} {
		user.get("tasks?q="+words).has("items.*.id", []string{task.ID})
	}
	user.get(path+"/errors?column=amount").has("items.*.column", []string{"code"}, "items.0.also.*.column", []string{"amount"})
}

func TestAnAdminsCorrectionReadsAsItsUsersImportDid(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o := c.owner()
	timed := definitions[0]
	timed.Columns = []sheet.Column{{Name: "at", Type: sheet.TypeTimestamp}, {Name: "amount", Type: sheet.TypeDecimal}}
	o.leave("first")
	o.beat(wire.Heartbeat{WorkerID: "second", Definitions: []wire.Definition{timed}, Health: &wire.Health{}})
	clerk, boss := ana, admin
	clerk.Locale, clerk.TimeZone = "en-US", "America/Bogota"
	boss.Company, boss.Locale, boss.TimeZone = ana.Company, "ru", "Europe/Moscow"
	const file = "at\tamount\n2026-05-04 15:30\t1,500\n"
	first, _ := o.accept(c.as(clerk), importOf(c.as(clerk).upload("lines.csv", file), nil))
	o.end(first, tasks.StatusCompletedWithErrors, oneRejected)

	correction, upload := link(first, tasks.LinkCorrection), c.as(boss).upload("fixed.csv", file)
	c.as(boss).post("uploads/"+upload+"/preview", object{"service": "budget", "definition": timed.Name, "corrects": first.ID}).
		has("rows.0.values", object{"at": "2026-05-04T15:30:00-05:00", "amount": "1500"})
	correction["upload_id"] = upload
	task, _ := o.accept(c.as(boss), correction)
	if task.Actor.ID != boss.ID || task.Actor.TimeZone != clerk.TimeZone || task.Options.Locale != clerk.Locale {
		t.Errorf("the owner was sent %+v and %+v", task.Actor, task.Options)
	}
}
