package api

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const sampleCSV = "code,amount\nA1,10.5\nA2,x\n"

func TestLaunchReachesTheOwner(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	const traceID = "0af7651916cd43dd8448eb211c80319c"
	request := importOf(user.upload("lines.csv", sampleCSV), object{"max_errors": 3})
	request["params"], request["subject"] = object{"mode": "upsert"}, "agenda:42"

	waiting := user.with("traceparent", "00-"+traceID+"-b7ad6b7169203331-01").with("X-Request-Id", "req-1").begin("tasks", request)
	command := o.command()
	launch := command.Launch
	if command.ID != command.TaskID || asJSON(command.By) != asJSON(ana) || string(launch.Params) != `{"mode":"upsert"}` ||
		launch.Subject != "agenda:42" || launch.Source.Size != int64(len(sampleCSV)) || *launch.Options.MaxErrors != 3 ||
		!strings.Contains(launch.TraceParent, traceID) || launch.RequestID != "req-1" {
		t.Errorf("the owner got %s", asJSON(command))
	}
	user.get("tasks/"+command.ID).has("status", "PENDING", "allowed_commands", []string{"cancel"}, "title", "Import lines", "trace_id", traceID)
	o.emit(launched(command), answer(command, nil))
	accepted := (<-waiting).is(http.StatusAccepted).sends("Location", "/api/v1/tasks/"+command.ID, "X-Request-Id", "req-1").
		has("source", object{"name": "lines.csv", "size": len(sampleCSV)}, "params.mode", "upsert", "created_by", object{"id": "ana", "name": "Ana"})
	if strings.Contains(string(accepted.body), launch.Source.Key) {
		t.Error("the response shows the object's key")
	}

	t.Log("small work is waited for")
	waiting = user.begin("tasks", closePeriod)
	command = o.command()
	if len(command.Launch.TraceParent) != 55 {
		t.Errorf("a request with no trace sent %q", command.Launch.TraceParent)
	}
	inline := answer(command, nil)
	inline.Answers[0].Inline = true
	o.emit(launched(command), inline)
	done := in(tasks.StatusCompleted, launched(command))
	done.Result = []byte(`{"closing_id":7}`)
	o.emit(done, wire.Event{})
	(<-waiting).is(http.StatusOK).has("status", "COMPLETED", "result.closing_id", 7)
}

func TestLaunchIsCheckedBeforeItIsStored(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	c.owner()
	user := c.as(ana)
	upload := user.upload("lines.csv", sampleCSV)
	changed := func(field string, value any) object {
		request := importOf(upload, nil)
		request[field] = value
		return request
	}
	for _, test := range []struct {
		body       any
		status     int
		code, word string
	}{
		{"", 400, "not_json", "JSON"},
		{`{"service":"budget"} trailing`, 400, "not_json", "JSON"},
		{"{\"subject\":\"\xff\"}", 400, "not_json", "UTF-8"},
		{object{}, 422, "missing_field", "service"},
		{object{"service": 1}, 422, "invalid_request", "service"},
		{changed("options", object{"dryrun": true}), 422, "invalid_request", "dryrun"},
		{changed("options", object{"mapping": object{"code": -1}}), 422, "invalid_request", "position"},
		{changed("options", object{"encoding": "klingon"}), 422, "invalid_option", "klingon"},
		{changed("definition", "nope"), 422, "unknown_definition", "nope"},
		{changed("service", "a\x00b"), 422, "unknown_definition", "lines.import"},
		{changed("definition", "private"), 403, "not_launchable", "service"},
		{changed("definition", "period.close"), 422, "not_an_import", "period.close"},
		{changed("params", object{"mode": "merge"}), 422, "invalid_params", "mode"},
		{changed("params", []int{1}), 422, "invalid_params", "object"},
		{changed("subject", "a\x00"), 422, "invalid_text", "subject"},
		{changed("subject", strings.Repeat("x", 256)), 422, "invalid_text", "255"},
		{changed("upload_id", ""), 422, "missing_field", "upload_id"},
		{changed("upload_id", "../etc"), 422, "upload_not_found", "again"},
		{changed("upload_id", c.as(bob).upload("his.csv", sampleCSV)), 422, "upload_not_found", "again"},
		{changed("link", object{"task_id": "x", "kind": "twin"}), 422, "invalid_request", "for_real"},
		{object{"service": "budget", "definition": "period.close", "options": object{"dry_run": true}}, 422, "dry_run_not_allowed", "dry run"},
	} {
		user.post("tasks", test.body).fails(test.status, test.code, test.word)
	}
	c.as(operator).post("tasks", closePeriod).fails(http.StatusForbidden, "role_needed", "budget")
	user.post("tasks?lang=ru", object{}).fails(422, "missing_field", "обязательно")
	user.with("Accept-Language", "fr;q=0.1, es-CO").post("tasks", object{}).fails(422, "missing_field", "obligatorio")
	user.get("tasks").has("items", []any{})
}

func TestRefusalInTimeLeavesNoTask(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana).with(idempotencyHeader, "k")
	for reason, status := range map[tasks.Reason]int{tasks.ErrForbidden: 403, tasks.ErrConflict: 409, tasks.ErrInvalid: 422, tasks.ErrNotFound: 422} {
		// Each launch reaches the owner, so the refusal before it has freed the key.
		waiting := user.begin("tasks", closePeriod)
		command := o.command()
		event := o.emit(refused(command, &tasks.Refusal{Reason: reason, Code: "no", Message: tasks.Text{"en": "Not now."}, OtherTaskID: "other"}))
		(<-waiting).fails(status, "no", "Not now.").has("other_task_id", "other")
		o.publish(event)
		user.get("tasks/" + command.ID).is(http.StatusNotFound)
	}
	c.as(admin).get("tasks").has("items", []any{})
	user.get("tasks/summary").has("active", 0, "failed", 0)
}

func TestLaunchSurvivesItsOwnerBeingDown(t *testing.T) {
	t.Parallel()
	first := start(t, Config{AnswerWait: impatient})
	first.owner().leave("first")
	first.stop()

	c := first.replica()
	user := c.as(ana)
	user.get("definitions").has("items.*.name", []string{"lines.import", "period.close"}, "items.0.available", false)
	id := user.post("tasks", closePeriod).is(http.StatusAccepted).has("status", "PENDING").text("id")
	user.post("tasks/"+id+"/resume", nil).fails(http.StatusConflict, "not_allowed", "has not started")
	user.post("tasks/"+id+"/cancel", nil).is(http.StatusAccepted).has("pending_command", "cancel", "allowed_commands", []any{})
	user.post("tasks/"+id+"/cancel", nil).is(http.StatusAccepted)
	user.get("tasks/"+id+"/commands").
		has("items.*.command", []string{"launch", "resume", "cancel"}, "items.*.outcome", []string{"pending", "refused", "pending"})

	t.Log("what still waits in the stream is not published again")
	testenv.Eventually(t, "both commands are in the stream", func() bool {
		return c.as(operator).post("control/reconcile", nil).is(http.StatusOK).at("commands_published") == 0.0
	})

	t.Log("the cancel travels with the launch, again and again")
	o := c.owner()
	both := func(order wire.ControlMessage) bool { return len(order.Commands) == 2 }
	o.order(both)
	o.orders = nil
	commands := o.order(both).Commands
	if commands[0].Command != tasks.CommandLaunch || commands[1].Command != tasks.CommandCancel {
		t.Errorf("the owner got %s", asJSON(commands))
	}

	t.Log("a refusal that comes late is a failed task")
	o.emit(refused(commands[0], &tasks.Refusal{Reason: tasks.ErrInvalid, Code: "late", Message: tasks.Text{"en": "Too late."}}))
	user.get("tasks").has("items.0.status", "FAILED", "items.0.error.message", "Too late.", "items.0.pending_command", nil)
}

func TestIdempotencyKeys(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	c.owner()
	user := c.as(ana).with(idempotencyHeader, "october")
	request := importOf(user.upload("a.csv", sampleCSV), nil)

	var twins []<-chan *reply
	for range 6 {
		twins = append(twins, user.begin("tasks", request))
	}
	id := (<-twins[0]).is(http.StatusAccepted).text("id")
	for _, twin := range twins[1:] {
		(<-twin).is(http.StatusAccepted).has("id", id)
	}
	user.post("tasks", importOf(user.upload("again.csv", sampleCSV), nil)).has("id", id)
	user.post("tasks", importOf(user.upload("a.csv", sampleCSV+"A3,1\n"), nil)).fails(422, "idempotency_key_reused")
	user.post("tasks", closePeriod).fails(422, "idempotency_key_reused")
	user.with(idempotencyHeader, strings.Repeat("k", 256)).post("tasks", closePeriod).fails(422, "invalid_text")
	user.get("tasks").has("items.*.id", []string{id})

	spaced := user.with(idempotencyHeader, "spacing")
	same := spaced.post("tasks", `{"service":"budget","definition":"period.close","params":{"a":1,"b":2}}`).is(http.StatusAccepted).text("id")
	spaced.post("tasks", `{"params": {"b": 2, "a": 1}, "service":"budget","definition":"period.close"}`).has("id", same)

	for _, other := range []tasks.Actor{bob, {Tenant: "acme", Company: "south", ID: "ana"}, {Tenant: "globex", Company: "north", ID: "ana"}} {
		other.Roles = ana.Roles
		c.as(other).with(idempotencyHeader, "october").post("tasks", closePeriod).is(http.StatusAccepted).has("definition", "period.close")
	}

	_, err := c.pool.Exec(t.Context(), `UPDATE center.tasks SET created_at = $1`, time.Now().Add(-8*24*time.Hour))
	must(t, err)
	user.post("tasks", closePeriod).is(http.StatusAccepted).has("definition", "period.close")
}

func TestAPauseCanBeWithdrawnWhileTheOwnerIsDown(t *testing.T) {
	t.Parallel()
	first := start(t, Config{AnswerWait: impatient})
	o := first.owner()
	path := "tasks/" + o.has(ana, tasks.StatusRunning).ID
	o.leave("first")
	first.stop()

	user := first.replica().as(ana)
	user.post(path+"/resume", nil).fails(http.StatusConflict, "not_allowed")
	user.post(path+"/pause", nil).is(http.StatusAccepted)
	user.post(path+"/resume", nil).is(http.StatusAccepted).has("pending_command", "resume")
}

func TestCommands(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	task := o.has(ana, tasks.StatusRunning)
	path := "tasks/" + task.ID
	before := user.get(path).at("version")

	waiting := c.as(admin).begin(path+"/pause", nil)
	pause := o.command()
	asked := user.get(path).has("status", "RUNNING", "pending_command", "pause", "allowed_commands", []string{"cancel"})
	o.emit(in(tasks.StatusPaused, task), answer(pause, nil))
	paused := (<-waiting).is(http.StatusOK).has("status", "PAUSED", "pending_command", nil, "allowed_commands", []string{"resume", "cancel"})
	if versions := each([]any{before, asked.at("version"), paused.at("version")}, asJSON); versions[0] >= versions[1] || versions[1] >= versions[2] {
		t.Errorf("the versions are %v", versions)
	}

	t.Log("an answer with no task, from an owner that has lost it")
	waiting = user.begin(path+"/resume", nil)
	lost := answer(o.command(), &tasks.Refusal{Reason: tasks.ErrNotFound, Code: "not_found", Message: tasks.Text{"en": "Unknown."}})
	lost.TaskID, lost.At = task.ID, time.Now()
	payload, err := wire.Encode(&lost)
	must(t, err)
	o.publish(payload)
	(<-waiting).fails(http.StatusConflict, "not_found")
	user.get(path).has("pending_command", nil)

	t.Log("a command that loses the race with completion")
	waiting = user.begin(path+"/cancel", nil)
	o.emit(in(tasks.StatusCompleted, task), answer(o.command(), &tasks.Refusal{Reason: tasks.ErrConflict, Code: "done", Message: tasks.Text{"en": "It completed first."}}))
	(<-waiting).fails(http.StatusConflict, "done", "completed first")

	user.post(path+"/retry?lang=es", nil).fails(http.StatusConflict, "not_allowed", "reintentar: ya terminó")
	user.get(path+"/commands").has(
		"items.*.command", []string{"pause", "resume", "cancel", "retry"}, "items.*.by.id", []string{"root", "ana", "ana", "ana"},
		"items.*.outcome", []string{"applied", "refused", "refused", "refused"}, "items.2.refusal.message", "It completed first.")
}
