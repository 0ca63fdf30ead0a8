package api

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// pages follows a list's cursors, and gathers one field of its items.
func (c caller) pages(path, field string) (values []any) {
	c.t.Helper()
	for cursor := ""; ; {
		page := c.get(path + "&cursor=" + cursor).is(http.StatusOK)
		items, _ := page.at("items.*." + field).([]any)
		values = append(values, items...)
		if cursor = page.text("next_cursor"); cursor == "" {
			return values
		}
	}
}

func TestListsAndSummaries(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	bogota := ana
	bogota.TimeZone = "America/Bogota"
	o, user := c.owner(), c.as(bogota)
	midnight := time.Date(2026, 10, 2, 5, 0, 0, 0, time.UTC)
	var ids []string
	for i, status := range []tasks.Status{"COMPLETED", "RUNNING", "FAILED", "PAUSED", "COMPLETED_WITH_ERRORS", "CANCELLED"} {
		task := newTask(ana, status)
		task.CreatedAt, task.Subject = midnight.Add(time.Duration(i/2-1)*time.Hour), fmt.Sprint("agenda:", i%2)
		if i == 2 {
			task.Kind, task.Definition, task.Source = tasks.KindExport, "lines.export", &tasks.FileInfo{Name: "Año 100%.csv"}
		}
		o.emit(task, wire.Event{})
		ids = append(ids, task.ID)
	}
	bobs := o.has(bob, tasks.StatusRunning)

	for query, want := range map[string][]int{
		"":                                {5, 4, 3, 2, 1, 0},
		"scope=all":                       {5, 4, 3, 2, 1, 0},
		"status=RUNNING,paused,RUNNING":   {3, 1},
		"status=FAILED&status=CANCELLED":  {5, 2},
		"kind=EXPORT":                     {2},
		"definition=lines.export":         {2},
		"service=other":                   nil,
		"service=%00":                     nil,
		"subject=agenda:1":                {5, 3, 1},
		"subject=agenda:1&status=RUNNING": {1},
		"q=ANO+LINEAS":                    {2},
		"q=%25":                           {2},
		"q=" + url.QueryEscape("ИМПОРТ"):  {5, 4, 3, 2, 1, 0},
		"q=%27%00%ff":                     nil,
		"q=" + ids[3]:                     {3},
		"q=" + bobs.ID:                    nil,
		"to=2026-10-01":                   {1, 0},
		"from=2026-10-02":                 {5, 4, 3, 2},
		"from=2026-10-02T08:00:00+02:00":  {5, 4},
	} {
		got := user.pages("tasks?limit=2&"+query, "id")
		if !slices.Equal(got, each(want, func(i int) any { return ids[i] })) {
			t.Errorf("%q lists %v, want %v of %v", query, got, want, ids)
		}
	}
	for _, query := range []string{"status=DONE", "kind=x", "limit=0", "limit=x", "cursor=x", "cursor=" + pack(object{"i": "x"}), "from=yesterday", "scope=x"} {
		user.get("tasks?"+query).fails(http.StatusBadRequest, "invalid_parameter", strings.Split(query, "=")[0])
	}
	user.get("tasks/summary").has("active", 2, "completed", 2, "failed", 1, "cancelled", 1)
	c.as(admin).get("tasks/summary").has("active", 3)
	c.as(admin).get("tasks/summary?scope=own").has("active", 0)
	c.as(admin).get("tasks?scope=own").has("items", []any{})

	t.Log("dismissing")
	user.delete("tasks/"+ids[1]).fails(http.StatusConflict, "not_ended")
	user.delete("tasks/" + ids[2]).is(http.StatusNoContent)
	user.get("tasks?status=FAILED").has("items", []any{})
	user.get("tasks/summary").has("failed", 0)
	c.as(admin).get("tasks?status=FAILED").has("items.*.dismissed", []bool{true})
	retried := newTask(ana, tasks.StatusPending)
	retried.ID = ids[2]
	o.emit(retried, wire.Event{})
	user.get("tasks?status=PENDING").has("items.*.id", ids[2:3])
}

func TestTaskAndItsDetails(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	spanish := ana
	spanish.Locale = "es-CO"
	o, user := c.owner(), c.as(spanish)
	task := newTask(ana, tasks.StatusRunning)
	path := "tasks/" + task.ID
	rejected := func(row int64, column, code string) tasks.RowError {
		return tasks.RowError{Row: row, Column: column, Value: "<b>\x00", Code: code, Message: tasks.Text{"en": "bad", "es": "mala"}}
	}
	o.emit(task, wire.Event{
		Logs:    []wire.LogLine{{Level: "info", Message: tasks.Text{"en": "Started", "es": "Iniciada"}, Status: tasks.StatusRunning}},
		Batches: []wire.Batch{{FirstRow: 2, LastRow: 99}}, Errors: []tasks.RowError{rejected(3, "", "void")},
	})
	task.Progress = tasks.Progress{Total: 1000, Succeeded: 396, Rejected: 4, PerSecond: 250, Stage: tasks.Text{"en": "Rows", "es": "Filas"}}
	task.Counts = map[string]int64{"created": 396}
	o.emit(task, wire.Event{
		RowsSince: 2, Logs: []wire.LogLine{{Level: "warn", Message: tasks.Text{"en": "a"}}, {Level: "info", Message: tasks.Text{"en": "b"}}},
		Batches: []wire.Batch{{FirstRow: 200, LastRow: 400}}, Errors: []tasks.RowError{rejected(300, "amount", "type"), rejected(301, "amount", "type")},
	})
	o.emit(task, wire.Event{
		RowsSince: 2, Batches: []wire.Batch{{FirstRow: 2, LastRow: 199}}, Errors: []tasks.RowError{rejected(7, "", "twin"), rejected(9, "amount", "type")},
	})

	user.get(path).has("title", "Importar líneas", "counts.created", 396, "labels.created", "Creadas", "progress",
		object{"total": 1000, "processed": 400, "succeeded": 396, "rejected": 4, "stage": "Filas", "per_second": 250, "eta_seconds": 3, "unread": 0, "finishing": false})
	user.get(path+"?lang=ru").has("title", "Импорт строк")
	user.get(path+"/logs").has("items.*.status", []any{"RUNNING", nil, nil}, "items.1.level", "warn")
	for query, want := range map[string][]any{
		"/logs?limit=1 message":         {"Iniciada", "a", "b"},
		"/batches?limit=1 first_row":    {200, 2},
		"/errors?limit=3 row":           {7, 9, 300, 301},
		"/errors?limit=1&code=type row": {9, 300, 301},
		"/errors?column= value":         {"<b>\x00"},
	} {
		list, field, _ := strings.Cut(query, " ")
		if got := user.pages(path+list, field); asJSON(got) != asJSON(want) {
			t.Errorf("%s gives %v, want %v", query, got, want)
		}
	}
	user.get(path+"/errors/reasons").
		has("items.*.code", []string{"type", "twin"}, "items.*.count", []int{3, 1}, "items.0.message", "mala", "items.0.examples.*.row", []int{9, 300, 301})
}

func TestWaiting(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.replica().as(ana)
	user.get("tasks/nonsense").fails(http.StatusNotFound, "task_not_found")
	user.get("tasks/" + uuid.NewString()).is(http.StatusNotFound)

	task := newTask(ana, tasks.StatusRunning)
	young, ended := make(chan *reply), make(chan *reply)
	go func() { young <- user.get("tasks/" + task.ID) }()
	go func() { ended <- user.get("tasks/" + strings.ToUpper(task.ID) + "?wait=60s") }()
	user.get("tasks").has("items", []any{})
	o.emit(task, wire.Event{})
	(<-young).is(http.StatusOK)
	user.get("tasks/"+task.ID+"?wait=0.02").has("status", "RUNNING")
	user.get("tasks/"+task.ID+"?wait=soon").fails(http.StatusBadRequest, "invalid_parameter", "wait")
	o.emit(in(tasks.StatusCompleted, task), wire.Event{})
	(<-ended).has("status", "COMPLETED")
}

func TestSoftOwnership(t *testing.T) {
	t.Parallel()
	c := start(t, Config{SoftOwnership: true})
	o := c.owner()
	task := newTask(ana, tasks.StatusFailed)
	task.Params, task.Result, task.Subject, task.ResultFile = []byte(`{"a":"private"}`), []byte(`"private"`), "private", o.file("private.csv", "x")
	o.emit(task, wire.Event{})
	path := "tasks/" + task.ID

	shown := c.as(bob).get(path).is(http.StatusOK).has("status", "FAILED", "allowed_commands", []any{})
	if strings.Contains(string(shown.body), "private") || !strings.Contains(c.log.String(), `level=WARN msg="soft ownership`) {
		t.Errorf("a colleague saw %s, and the log has %s", shown.body, c.log)
	}
	c.as(bob).get(path + "/result").is(http.StatusNotFound)
	c.as(bob).get(path + "/logs").is(http.StatusNotFound)
	c.as(bob).post(path+"/retry", nil).is(http.StatusNotFound)
	c.as(bob).get("tasks").has("items", []any{})
	c.as(tasks.Actor{Tenant: "globex", ID: "ana"}).get(path).is(http.StatusNotFound)
}

func TestCatalogInARollingDeploy(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	user.get("definitions?lang=es").has("items.*.name", []string{"lines.import", "period.close"}, "items.0.title", "Importar líneas",
		"items.0.columns.*.title", []string{"Código", "amount"}, "items.0.labels.created", "Creadas", "items.0.available", true)
	c.as(operator).get("definitions").has("items", []any{})

	renamed, added := definitions[1], definitions[1]
	renamed.Title, added.Name = tasks.Text{"en": "Close, anew"}, "period.reopen"
	o.beat(wire.Heartbeat{WorkerID: "a newer one", StartedAt: time.Now(), Definitions: []wire.Definition{renamed, added}})
	user.get("definitions").has("items.*.name", []string{"lines.import", "period.close", "period.reopen"}, "items.1.title", "Close, anew")
	o.leave("first")
	user.get("definitions").has("items.*.name", []string{"period.close", "period.reopen"})
	o.leave("a newer one")
	user.get("definitions").has("items.*.name", []string{"period.close", "period.reopen"}, "items.0.available", false)
}
