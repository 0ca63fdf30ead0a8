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

func TestEveryRouteLimitsItsBody(t *testing.T) {
	t.Parallel()
	c := start(t, Config{FileLimits: tasks.FileLimits{MaxFileBytes: maxBodyBytes}})
	everyone := ana
	everyone.Roles = []string{tasks.RoleOperator}
	large := strings.Repeat(" ", maxBodyBytes+1)
	task := c.owner().has(ana, tasks.StatusCompleted)
	for _, route := range c.routeNames() {
		method, path, _ := strings.Cut(route, " ")
		tooLarge := large
		if strings.HasSuffix(path, "/corrected-file") {
			// It has a limit of its own, and reads nothing until it has found the task.
			path, tooLarge = strings.Replace(path, ":id", task.ID, 1), strings.Repeat(" ", maxEditsBytes+1)
		}
		for _, body := range []any{tooLarge, unsized(tooLarge)} {
			response, err := c.as(everyone).open(method, path, body)
			must(t, err)
			must(t, response.Body.Close())
			if response.StatusCode != http.StatusRequestEntityTooLarge {
				t.Errorf("%s with a %T: status %d", route, body, response.StatusCode)
			}
		}
	}
	for _, route := range []string{"POST /api/v1/uploads", "POST /api/v1/tasks"} {
		_, status := c.dial(route, "Content-Length: 3000000000", "Expect: 100-continue")
		if first, second := status(), status(); first != http.StatusRequestEntityTooLarge || second != 0 {
			t.Errorf("%s with a body that is only announced: statuses %d and %d", route, first, second)
		}
	}
	c.as(ana).with(withheldLength, "1").post("uploads", "whole").is(http.StatusCreated).has("size", 5)
	c.as(ana).with("X-Padding", large[:maxHeaderBytes]+"x").with("X-More", strings.Repeat("x", maxHeaderBytes)).get("tasks").fails(431, "headers_too_large")
}

func TestAnUnreadBodyIsNotARequest(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	// fasthttp reads the first 8 kB ahead, and would parse what follows.
	conn, status := c.dial("POST /nowhere", "Content-Length: 100000")
	send(t, conn, strings.Repeat("x", 8<<10)+"GET /healthz HTTP/1.1\r\nHost: center\r\n\r\n")
	if first, second := status(), status(); first != http.StatusNotFound || second != 0 {
		t.Errorf("the responses are %v and %v", first, second)
	}

	conn, status = c.dial("POST /api/v1/uploads", "Transfer-Encoding: chunked")
	send(t, conn, "1\r\nx\r\n0\r\n\r\nGET /healthz HTTP/1.1\r\nHost: center\r\n\r\n")
	if first, second := status(), status(); first != http.StatusCreated || second != http.StatusOK {
		t.Errorf("after a body that was read, the responses are %v and %v", first, second)
	}
}

func TestSlowClientsAreCutOff(t *testing.T) {
	t.Parallel()
	c := start(t, Config{ClientTimeout: time.Second, MaxStreams: 1})
	o := c.owner()
	task := newTask(ana, tasks.StatusCompleted)
	task.ResultFile = o.file("large.csv", strings.Repeat("x", 32<<20))
	o.emit(task, wire.Event{})
	idle := c.as(bob).listen("")

	var stalled []func() int
	for route, sent := range map[string]int{"POST /api/v1/uploads": 10_000, "POST /api/v1/tasks": 10_000, "POST /api/v1/session": 1} {
		conn, status := c.dial(route, "Content-Length: 20000")
		send(t, conn, strings.Repeat(" ", sent))
		stalled = append(stalled, status)
	}
	for _, status := range stalled {
		if got := status(); got != http.StatusRequestTimeout {
			t.Errorf("a stalled body got %v", got)
		}
	}
	c.holds(0)

	t.Log("a download that is not read gives its slot back")
	conn, _ := c.dial("GET /api/v1/tasks/" + task.ID + "/result")
	_, err := conn.Read(make([]byte, 1))
	must(t, err)
	testenv.Eventually(t, "the slot is free", func() bool { return c.as(ana).post("uploads", "x").StatusCode == http.StatusCreated })

	t.Log("an idle stream is no slow client")
	o.has(bob, tasks.StatusRunning)
	idle.expect("task")
}

func TestCapsPerUser(t *testing.T) {
	t.Parallel()
	c := start(t, Config{MaxStreams: 2, MaxUploads: 3, MaxUploadedBytes: 100, MaxUnfinishedTasks: 3, AnswerWait: impatient})
	o, user := c.owner(), c.as(ana)

	first := user.upload("a", strings.Repeat("x", 60))
	user.post("uploads", strings.Repeat("x", 41)).fails(http.StatusTooManyRequests, "upload_quota", "100").sends("Retry-After", "1")
	user.post("uploads", unsized(strings.Repeat("x", 41))).fails(http.StatusTooManyRequests, "upload_quota")
	user.post("uploads", unsized(strings.Repeat("x", 39))).is(http.StatusCreated)
	user.upload("c", "")
	user.post("uploads", "x").fails(http.StatusTooManyRequests, "upload_quota")
	c.as(bob).upload("his", "x")
	user.delete("uploads/" + first).is(http.StatusNoContent)
	user.upload("d", "x")

	running := o.has(ana, tasks.StatusRunning)
	var launches []<-chan *reply
	for range 8 {
		launches = append(launches, user.begin("tasks", closePeriod))
	}
	statuses := map[int]int{}
	for _, launch := range launches {
		statuses[(<-launch).StatusCode]++
	}
	if statuses[http.StatusAccepted] != 2 || statuses[http.StatusTooManyRequests] != 6 {
		t.Errorf("launches at the cap got %v", statuses)
	}
	c.as(bob).post("tasks", closePeriod).is(http.StatusAccepted)
	o.emit(in(tasks.StatusCompleted, running), wire.Event{})
	user.post("tasks", closePeriod).is(http.StatusAccepted)

	stream := user.listen("")
	user.listen("")
	user.get("events").fails(http.StatusTooManyRequests, "too_many_streams")
	c.as(bob).listen("")
	must(t, stream.close())
	testenv.Eventually(t, "a closed stream's slot is free", func() bool { return user.post("uploads", "x").text("code") == "upload_quota" })
}

func TestRequestRate(t *testing.T) {
	t.Parallel()
	c := start(t, Config{MaxRequestsPerSecond: 1})
	user := c.as(ana)
	for range 10 {
		user.get("session").is(http.StatusOK)
	}
	testenv.Eventually(t, "the rate is capped", func() bool { return user.get("session").text("code") == "too_many_requests" })
	c.as(bob).get("session").is(http.StatusOK)
	testenv.Eventually(t, "the cap lifts", func() bool { return user.get("session").StatusCode == http.StatusOK })
}
