package api

import (
	"crypto/rand"
	"slices"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestASearchMergesUnfinishedEndedAndLongTasks(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	// Random text, since Postgres would compress any other to fit an index.
	var long string
	for len(long) < 6000 {
		long += rand.Text()
	}
	emit := func(actor tasks.Actor, status tasks.Status, name string) string {
		task := newTask(actor, status)
		task.Source = &tasks.FileInfo{Name: name}
		o.emit(task, wire.Event{})
		return task.ID
	}
	ids := []string{
		emit(ana, tasks.StatusCompleted, "Nómina 10%.csv"), emit(ana, tasks.StatusRunning, "nomina 10%.csv"),
		emit(ana, tasks.StatusFailed, long+" NÓMINA 10%.csv"), emit(ana, tasks.StatusCancelled, "10% nomina.csv"),
	}
	slices.Reverse(ids)
	emit(ana, tasks.StatusCompleted, "nomina 100.csv")
	emit(ana, tasks.StatusCompleted, long)
	colleagues := emit(bob, tasks.StatusCompleted, long+" nomina 10%.csv")

	const search = "tasks?q=%C3%B3min+10%25"
	user.get(search).has("items.*.id", ids)
	c.as(admin).get(search).has("items.*.id", append([]string{colleagues}, ids...))
	user.get(search+"&status=FAILED,RUNNING").has("items.*.id", ids[1:3])
	user.get(search+"&status=RUNNING").has("items.*.id", ids[2:3])
	user.get(search+"&kind=EXPORT").has("items", []string{})
	page := user.get(search+"&limit=2").has("items.*.id", ids[:2])
	user.get(search+"&cursor="+page.text("next_cursor")).has("items.*.id", ids[2:])
}
