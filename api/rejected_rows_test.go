package api

import (
	"net/http"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// rejects emits an import of three rows that has ended, and lists its last.
func (o *owner) rejects(status tasks.Status, progress tasks.Progress) tasks.Task {
	o.c.t.Helper()
	task := newTask(ana, status)
	task.Source, task.Progress, task.Options.Locale = o.file("lines.csv", "code;amount\nA;1,5\nB;2\nC;plenty\n"), progress, "es"
	o.emit(task, wire.Event{Errors: []tasks.RowError{{Row: 4, Column: "amount", Value: "plenty", Code: "invalid_decimal", Message: tasks.Text{"en": "No."}}}})
	return task
}

func edits(all ...object) object { return object{"edits": all} }

func TestEditsBecomeACorrection(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	task := o.rejects(tasks.StatusCompletedWithErrors, tasks.Progress{Total: 3, Succeeded: 2, Rejected: 1})
	rows, file := "tasks/"+task.ID+"/rejected-rows", "tasks/"+task.ID+"/corrected-file"
	user.get("tasks/"+task.ID).has("editable", true)
	user.get(rows).has("takes", "rejected_rows", "columns.*.convention", []string{"", ","}, "rows.*.cells", []object{{"code": "C", "amount": "plenty"}})

	c.as(bob).get(rows).is(http.StatusNotFound)
	c.as(bob).post(file, edits()).is(http.StatusNotFound)
	c.as(admin).post(file, edits()).fails(http.StatusConflict, "cannot_link", "your company")
	demoted := ana
	demoted.Roles = nil
	c.as(demoted).get(rows).is(http.StatusForbidden)
	user.post(file, edits(object{"row": 2, "leave_out": true})).fails(422, "invalid_edit", "Row 2")
	user.post(file, edits(object{"row": 4}, object{"row": 4})).fails(422, "invalid_edit", "twice")
	user.post(file, edits(object{"row": 4, "cells": object{"price": "1"}})).fails(422, "invalid_edit", "price")
	user.post(file, edits(object{"row": 4, "cells": object{"code": "\x00"}})).fails(422, "invalid_edit", "NUL")
	user.post(file, edits(object{"row": 4, "leave_out": true})).fails(422, "no_rows_left")

	// An edit may be larger than other requests.
	user.post(file, edits(object{"row": 4, "cells": object{"code": strings.Repeat("x", maxBodyBytes)}})).is(http.StatusCreated)
	copied := user.post(file, edits(object{"row": 4, "cells": object{"amount": "1.500"}})).is(http.StatusCreated).has("name", "lines-corrected.csv")
	request := link(task, tasks.LinkCorrection)
	request["upload_id"], request["options"] = copied.text("id"), copied.at("options")
	user.post("uploads/"+copied.text("id")+"/preview", object{"service": "budget", "definition": "lines.import", "options": copied.at("options")}).
		has("rows.*.values", []object{{"code": "C", "amount": "1500"}})
	correction, _ := o.accept(user, request)
	user.post(file, edits()).fails(http.StatusConflict, "already_followed").has("other_task_id", correction.ID)
}

func TestRowsAreEditedOnlyWhereNoneIsLost(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	rowsOf := func(status tasks.Status, progress tasks.Progress) *reply {
		return user.get("tasks/" + o.rejects(status, progress).ID + "/rejected-rows")
	}
	rowsOf(tasks.StatusRunning, tasks.Progress{Total: 3, Rejected: 1}).fails(http.StatusConflict, "cannot_link")
	rowsOf(tasks.StatusCancelled, tasks.Progress{Total: 3, Succeeded: 1, Rejected: 1}).fails(http.StatusConflict, "rows_unread")
	rowsOf(tasks.StatusCompletedWithErrors, tasks.Progress{Total: 3, Succeeded: 1, Rejected: 2}).fails(http.StatusServiceUnavailable, "rows_not_listed")
	rowsOf(tasks.StatusCompletedWithErrors, tasks.Progress{Total: 1001, Rejected: 1001}).fails(http.StatusConflict, "too_many_rows")
	rowsOf(tasks.StatusFailed, tasks.Progress{Total: 3, Rejected: 1}).has("takes", "whole_file")
}

func TestASensitiveValueStaysHiddenWhereCellsHaveShifted(t *testing.T) {
	t.Parallel()
	columns := []rest.EditableColumn{{Name: "name"}, {Name: "pin", Sensitive: true}, {Name: "city"}}
	row := sheet.EditableRow{Cells: map[string]string{"name": "Ruiz", "pin": "Ana", "city": "1234"}}
	if cells, _ := withoutSecrets(row, columns); asJSON(cells) != `{"city":"1234","name":"Ruiz","pin":null}` {
		t.Errorf("a row of the right length shows %s", asJSON(cells))
	}
	row.Extra = []string{"Cali"}
	if cells, extra := withoutSecrets(row, columns); asJSON([]any{cells, extra}) != `[{"city":null,"name":"Ruiz","pin":null},[null]]` {
		t.Errorf("a row that is too long shows %s and %s", asJSON(cells), asJSON(extra))
	}
}
