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

// until passes over events until one of a type has a field's value.
func (f *feed) until(name, field string, want any) {
	f.t.Helper()
	for {
		event := f.next()
		if event.what == "end" {
			f.t.Fatalf("the stream ended before %s with %s = %v", name, field, want)
		}
		if event.what == name && asJSON(event.at(field)) == asJSON(want) {
			return
		}
	}
}

// subscribed waits until a number of centers listen to one another.
func (c *center) subscribed(centers int64) {
	testenv.Eventually(c.t, "the centers have subscribed", func() bool {
		return c.monitor.PubSubNumSub(c.t.Context(), "taskcenter:changes").Val()["taskcenter:changes"] == centers
	})
}

func TestEventsReachEveryReplica(t *testing.T) {
	t.Parallel()
	redis := testenv.RedisServer(t)
	c := start(t, Config{RedisURL: redis.URL()})
	other, o := c.replica(), c.owner()
	c.subscribed(2)
	other.as(ana).until("definitions", "items.0.available", true)
	feeds := []*feed{c.as(ana).listen(""), other.as(ana).listen("")}
	spanish, admins := other.as(ana).listen("?lang=es"), other.as(admin).listen("")

	task := newTask(ana, tasks.StatusRunning)
	task.Subject = "a\n\nevent: forged"
	o.emit(task, wire.Event{})
	shown, _ := c.as(ana).get("tasks").has("items.0.subject", task.Subject).at("items.0").(object)
	for _, feed := range feeds {
		event := feed.expect("task")
		for field, value := range shown {
			event.has(field, value)
		}
	}
	spanish.expect("task").has("title", "Importar líneas")
	o.emit(in(tasks.StatusCompleted, task), wire.Event{})
	c.as(ana).delete("tasks/" + task.ID).is(http.StatusNoContent)
	for _, feed := range feeds {
		feed.until("removed", "id", task.ID)
	}
	admins.until("task", "dismissed", true)

	t.Log("signing out ends that session's streams, and no others")
	signIn := func() (signOut func(), streams []*feed) {
		created := c.as(ana).post("session", nil)
		page := c.browser(created, sessionCookie).with("X-Requested-With", "taskcenter")
		return func() { page.delete("session").is(http.StatusNoContent) }, []*feed{page.listen(""), other.browser(created, sessionCookie).listen("")}
	}
	end := func(streams []*feed) {
		for _, stream := range streams {
			stream.until("expired", "id", nil)
			stream.expect("end")
		}
	}
	signOut, streams := signIn()
	signOutLater, laterStreams := signIn()
	signOut()
	end(streams)
	laterStreams[1].until("task", "id", o.has(ana, tasks.StatusRunning).ID)

	t.Log("a gap is followed by a reset")
	redis.Crash()
	signOutLater()
	c.anonymous().get("/readyz").is(http.StatusServiceUnavailable).has("checks", object{"postgres": true, "redis": false, "blob": true})
	c.as(operator).until("control/health", "redis", false)
	c.as(admin).get("tasks").is(http.StatusOK)
	must(t, redis.Start(t.Context()))
	feeds[1].until("reset", "id", nil)
	end(laterStreams)
	c.anonymous().until("/readyz", "ready", true)
	c.subscribed(2)
	// Until the first center has told the other of its gap, its changes arrive as a reset.
	// Either center may project an event, but a removal is made by the one that is asked.
	testenv.Eventually(t, "changes cross as events again", func() bool {
		next := o.has(ana, tasks.StatusCompleted)
		c.as(ana).delete("tasks/" + next.ID).is(http.StatusNoContent)
		for {
			switch event := feeds[1].next(); {
			case event.what == "end":
				t.Fatal("the stream ended")
			case event.what == "reset":
				return false
			case event.what == "removed" && event.at("id") == next.ID:
				return true
			}
		}
	})
}

func TestStreamEndsWithItsCredential(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	user := c.bearing(c.token(ana, 4*time.Second))
	browser := c.browser(user.post("session", nil), sessionCookie)
	for _, feed := range []*feed{user.listen(""), browser.listen("")} {
		feed.expect("expired")
		feed.expect("end")
	}
	browser.until("tasks", "code", "signed_out")
}

func TestShutdownDrains(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, user := c.owner(), c.as(ana)
	stream := user.listen("")
	launch := user.begin("tasks", closePeriod)
	command := o.command()
	conn, status := c.dial("POST /api/v1/uploads", "Content-Length: 20000")
	send(t, conn, strings.Repeat("x", 10_000))
	testenv.Eventually(t, "the upload has begun", func() bool {
		var begun bool
		must(t, c.pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM center.uploads)`).Scan(&begun))
		return begun
	})

	go c.stop()
	(<-launch).is(http.StatusAccepted)
	for stream.next().what != "end" {
		continue
	}
	send(t, conn, strings.Repeat("x", 10_000))
	if got := status(); got != http.StatusCreated {
		t.Errorf("an upload in flight got %v", got)
	}
	c.stop()

	t.Log("the launch was answered with 202, so its refusal must show")
	next := c.replica()
	next.owner().emit(refused(command, &tasks.Refusal{Reason: tasks.ErrInvalid, Code: "no"}))
	next.as(ana).get("tasks/"+command.ID).has("status", "FAILED")
}
