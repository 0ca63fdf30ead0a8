package api

import (
	"cmp"
	"net/http"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func (c caller) share(id string, roles ...string) *reply {
	c.t.Helper()
	return c.do(http.MethodPatch, "/api/v1/tasks/"+id, object{"shared_with": append([]string{}, roles...)})
}

func childOf(parent tasks.Task, status tasks.Status) tasks.Task {
	child := newTask(parent.Actor, status)
	child.ParentID, child.RootID = parent.ID, cmp.Or(parent.RootID, parent.ID)
	return child
}

func newParent(actor tasks.Actor) tasks.Task {
	parent := newTask(actor, tasks.StatusRunning)
	parent.Definition, parent.Kind = "period.close", tasks.KindProcess
	return parent
}

func TestSharingGivesARoleTheTaskAndItsChildrenUntilItEnds(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	o, user, member := c.owner(), c.as(ana), c.replica().as(bob)
	parent := newParent(ana)
	child := childOf(parent, tasks.StatusRunning)
	o.emit(parent, wire.Event{})
	o.emit(child, wire.Event{})
	c.subscribed(2)
	events := member.listen("?scope=shared")
	member.get("/api/v1/tasks/"+parent.ID).fails(http.StatusNotFound, "task_not_found")

	user.share(parent.ID, "auditor").fails(http.StatusUnprocessableEntity, "invalid_shared_with", "budget")
	user.share(child.ID, "budget").fails(http.StatusConflict, "is_child")
	user.share(parent.ID, "budget", "budget").is(http.StatusOK).has("shared_with", []string{"budget"})
	o.emit(parent, wire.Event{}) // an event does not undo it
	member.get("/api/v1/tasks/"+child.ID).is(http.StatusOK).has("shared_with", []string{"budget"}, "read_only", true, "allowed_commands", []string{})
	member.get("/api/v1/tasks?scope=shared&parent=none").has("items.0.id", parent.ID, "items.1", nil)
	member.get("/api/v1/tasks?parent="+parent.ID).has("items.0.id", child.ID)
	member.get("/api/v1/tasks/summary?scope=shared").has("active", 2)
	member.get("/api/v1/tasks").has("items", []any{})
	user.get("/api/v1/tasks?scope=shared").has("items", []any{})
	o.emit(in(tasks.StatusCompleted, child), wire.Event{})
	for event := events.next(); event.at("id") != child.ID || event.at("status") != "COMPLETED"; {
		event = events.next()
	}

	user.share(parent.ID).is(http.StatusOK)
	member.get("/api/v1/tasks/"+child.ID).fails(http.StatusNotFound, "task_not_found")
	member.get("/api/v1/tasks?parent="+parent.ID).fails(http.StatusNotFound, "task_not_found")
	member.get("/api/v1/tasks?scope=shared").has("items", []any{})
	user.get("/api/v1/tasks/"+parent.ID+"/logs").has("items.0.message", "Shared with budget by Ana.", "items.1.message", "No longer shared. Changed by Ana.")
}

func TestALaunchCanShareEvenThroughAWorkerThatKnowsNothingOfIt(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	o := c.owner()
	launch := func(role string) *reply {
		return c.as(ana).post("/api/v1/tasks", object{"service": "budget", "definition": "period.close", "shared_with": []string{role}})
	}
	launch(tasks.RoleAdmin).fails(http.StatusUnprocessableEntity, "invalid_shared_with")
	id := launch("budget").is(http.StatusAccepted).text("id")
	task := launched(o.command())
	task.SharedWith = nil
	o.emit(task, wire.Event{})
	c.as(bob).get("/api/v1/tasks?scope=shared").has("items.0.id", id, "items.1", nil)

	// What the owner's own code shares is known from the task's first event.
	nightly := newParent(ana)
	nightly.SharedWith = []string{"budget"}
	o.emit(nightly, wire.Event{})
	c.as(bob).get("/api/v1/tasks/" + nightly.ID).is(http.StatusOK)
	c.as(ana).share(nightly.ID).is(http.StatusOK)
	o.emit(nightly, wire.Event{})
	c.as(bob).get("/api/v1/tasks/" + nightly.ID).is(http.StatusNotFound)
}

func TestAParentCountsItsChildren(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient, MaxUnfinishedTasks: 2})
	o, user := c.owner(), c.as(ana)
	parent := newParent(ana)
	first, second := childOf(parent, tasks.StatusPending), childOf(parent, tasks.StatusPending)
	for _, task := range []tasks.Task{first, parent, second} {
		o.emit(task, wire.Event{})
	}
	// A worker of the first release drops the parent from its events.
	first.ParentID, first.RootID = "", ""
	o.emit(in(tasks.StatusFailed, first), wire.Event{})

	user.get("/api/v1/tasks/"+parent.ID).has("children.FAILED", 1, "children.PENDING", 1, "children.COMPLETED", 0, "parent_id", nil)
	user.get("/api/v1/tasks?status=failed&parent="+parent.ID).has("items.0.parent_id", parent.ID, "items.0.children", nil, "items.1", nil)
	user.get("/api/v1/tasks?parent=none").has("items.0.id", parent.ID, "items.1", nil)
	user.get("/api/v1/tasks/summary?parent=none").has("active", 1, "failed", 0)
	user.get("/api/v1/tasks/summary").has("active", 2, "failed", 1)
	user.delete("/api/v1/tasks/"+first.ID).fails(http.StatusConflict, "is_child")
	// Children do not count against a user's limit.
	user.post("/api/v1/tasks", closePeriod).is(http.StatusAccepted)
}

func TestSoftOwnershipShowsAResultOnlyWhereTheDefinitionAllows(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient, SoftOwnership: true})
	o := c.owner()
	for definition, want := range map[string]any{"private": 7, "period.close": nil} {
		task := in(tasks.StatusCompleted, newParent(ana))
		task.Definition, task.Result = definition, []byte("7")
		o.emit(task, wire.Event{})
		c.as(bob).get("/api/v1/tasks/"+task.ID).is(http.StatusOK).has("result", want)
	}
}
