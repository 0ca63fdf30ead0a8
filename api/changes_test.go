package api

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestChanges(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	key := func(code string) changes.Field {
		return changes.Field{Name: "code", Before: code, After: code, Key: true}
	}
	var inserts []byte
	for i := range 1001 {
		inserts = changes.Append(inserts, &changes.Entry{Row: int64(i + 2), Action: "insert", Fields: []changes.Field{key(fmt.Sprint("N", i))}})
	}
	others := changes.Append(nil, &changes.Entry{Note: "unlisted"})
	others = changes.Append(others, &changes.Entry{Row: 2000, Action: "update", Fields: []changes.Field{
		key("A1"), {Name: "name", Before: "=old()", After: changes.Null}, {Name: "pin", Before: "1234", After: "5678", Sensitive: true}, {Stored: "hidden", Before: "x", After: "y"},
	}})
	others = changes.Append(others, &changes.Entry{Action: "kept", Note: `{"en": "In use."}`, Fields: []changes.Field{key("B2")}})
	var file bytes.Buffer
	for _, block := range [][]byte{inserts, others} {
		must(t, changes.WriteBlock(&file, changes.Compress(block)))
	}

	task, _ := o.accept(user, importOf(user.upload("lines.csv", sampleCSV), nil))
	path := "tasks/" + task.ID + "/changes"
	user.get(path).fails(http.StatusConflict, "changes_pending")
	task.Changes = &tasks.ChangeSummary{
		Actions: map[tasks.Action]int64{"insert": 1001, "update": 1, "kept": 1}, Columns: map[string]int64{"name": 1}, File: o.file("changes", file.String()),
	}
	o.emit(in(tasks.StatusCompleted, task), wire.Event{})

	user.get("tasks/"+task.ID).has("changes.actions.insert", 1001, "changes.columns.name", 1)
	user.get(path+"?action=update").has("items", []object{{
		"row": 2000, "action": "update", "key": object{"code": "A1"},
		"fields": object{"name": object{"before": "=old()", "after": nil}, "pin": object{"before": masked, "after": masked}},
	}})
	user.get(path+"?action=insert").has("items.999.key.code", "N999", "next_cursor", nil)
	user.get(path+"?cursor="+pack(1000)).has("items.*.action", []string{"update", "kept"}, "items.1.reason", "In use.", "items.1.row", nil)
	user.get(path + "?action=delete").is(http.StatusBadRequest)
	c.as(bob).get(path).is(http.StatusNotFound)
	c.as(bob).get(path + "/file").is(http.StatusNotFound)

	sheet := string(user.get(path + "/file").is(http.StatusOK).body)
	if !strings.Contains(sheet, "N1000") || !strings.Contains(sheet, "'=old()") || strings.Contains(sheet, "5678") || strings.Contains(sheet, "hidden") {
		t.Errorf("the spreadsheet ends with %s", sheet[len(sheet)-200:])
	}
	if workbook := user.get(path + "/file?format=xlsx").is(http.StatusOK).body; !bytes.HasPrefix(workbook, []byte("PK")) {
		t.Error("the workbook is no zip file")
	}
}

func TestUndoUntilIsShownOnlyWhileUndoIsPossible(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	undoable := definitions[0]
	undoable.Undoable = true
	o.leave("first")
	o.beat(wire.Heartbeat{WorkerID: "second", Definitions: []wire.Definition{undoable}, Health: &wire.Health{}})
	imported := func(keptUntil time.Time) tasks.Task {
		task := newTask(ana, tasks.StatusCompleted)
		task.SharedWith = []string{"budget"}
		task.Changes = &tasks.ChangeSummary{Actions: map[tasks.Action]int64{"insert": 1}, KeptUntil: keptUntil}
		o.emit(task, wire.Event{})
		return task
	}
	user.get("tasks/"+imported(time.Now().Add(-time.Minute)).ID).has("undo_until", nil)
	task := imported(time.Date(2100, 1, 2, 3, 0, 0, 0, time.UTC))
	user.get("tasks/"+task.ID).has("undo_until", "2100-01-02T03:00:00Z", "allowed_links", []string{"undo"})
	c.as(admin).get("tasks/"+task.ID).has("undo_until", nil)
	c.as(bob).get("tasks/"+task.ID).has("read_only", true, "undo_until", nil)
	o.accept(user, link(task, tasks.LinkUndo))
	user.get("tasks/"+task.ID).has("undo_until", nil, "allowed_links", []string{})
}
