package api

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// clocked is a center whose schedules follow the test's clock.
type clocked struct {
	*center

	now *atomic.Pointer[time.Time]
}

func startAt(t *testing.T, moment string, config Config) clocked {
	c := clocked{now: &atomic.Pointer[time.Time]{}}
	c.now.Store(new(parseTime(t, moment)))
	config.clock = func() time.Time { return *c.now.Load() }
	c.center = start(t, config)
	return c
}

func parseTime(t testing.TB, text string) time.Time {
	at, err := time.Parse(time.RFC3339, text)
	must(t, err)
	return at
}

// advance sets the clock, and waits until the scheduler has nothing left to do.
func (c clocked) advance(moment string) {
	c.t.Helper()
	must(c.t, c.scheduler.StoreSightings(c.t.Context()))
	c.now.Store(new(parseTime(c.t, moment)))
	testenv.Eventually(c.t, "the scheduler reaches "+moment, func() bool {
		must(c.t, c.scheduler.Pass(c.t.Context()))
		waiting, err := c.store.SchedulesToVisit(c.t.Context(), *c.now.Load(), []string{"budget"}, 1)
		must(c.t, err)
		return len(waiting) == 0
	})
}

// ends has the next launch end, through a worker that knows nothing of schedules.
func (o *owner) ends(status tasks.Status) wire.Command {
	o.c.t.Helper()
	command := o.command()
	o.emit(in(status, launched(command)), answer(command, nil))
	return command
}

func closing(cron string, more ...any) object {
	request := object{"service": "budget", "definition": "period.close", "cron": cron}
	for i := 0; i < len(more); i += 2 {
		request[more[i].(string)] = more[i+1]
	}
	return request
}

// schedule makes one, and returns its path.
func (c caller) schedule(request object) string {
	c.t.Helper()
	return "schedules/" + c.post("schedules", request).is(http.StatusCreated).text("id")
}

func (c caller) change(path string, change object) *reply {
	c.t.Helper()
	return c.do(http.MethodPatch, path, change)
}

func tasksOf(schedulePath string) string {
	return strings.Replace(schedulePath, "schedules/", "tasks?schedule=", 1)
}

func TestAScheduleLaunchesSkipsAndCatchesUp(t *testing.T) {
	t.Parallel()
	c := startAt(t, "2027-01-01T00:00:00Z", Config{MetricsListen: testenv.FreeAddr(t)})
	inBogota := ana
	inBogota.TimeZone = "America/Bogota"
	o, user := c.owner(), c.as(inBogota)
	path := user.schedule(closing("0 7 * * MON", "params", object{"period": "last"}, "subject", "books"))
	id := user.get(path).has("time_zone", "America/Bogota", "next_at", "2027-01-04T12:00:00Z", "paused", false, "title", "Close").text("id")
	o.has(ana, tasks.StatusRunning)

	c.advance("2027-01-04T11:59:59Z")
	user.get(tasksOf(path)).has("items", []any{})
	c.advance("2027-01-04T12:00:00Z")
	first := o.ends(tasks.StatusRunning)
	if launch := first.Launch; first.By.ID != "ana" || launch.ScheduleID != id || launch.ScheduledFor.Format(time.RFC3339) != "2027-01-04T07:00:00-05:00" {
		t.Errorf("the launch is %+v, by %+v", launch, first.By)
	}
	user.get(tasksOf(path)).has("items.*.schedule_id", []string{id}, "items.0.scheduled_for", "2027-01-04T12:00:00Z", "items.0.params.period", "last", "items.0.subject", "books")

	c.advance("2027-01-11T12:00:01Z")
	user.get(path).has("recent.*.skipped.code", []any{"previous_unfinished", nil}, "recent.1.task_id", first.TaskID, "recent.1.status", "RUNNING")
	o.emit(in(tasks.StatusCompleted, launched(first)), wire.Event{})

	// The center is down for three Mondays.
	c.advance("2027-02-03T00:00:00Z")
	user.get(path).has("next_at", "2027-02-08T12:00:00Z", "recent.0.status", "PENDING", "recent.1.skipped.code", "missed", "recent.1.scheduled_for", "2027-01-18T12:00:00Z")
	user.get(tasksOf(path)).has("items.*.scheduled_for", []string{"2027-02-01T12:00:00Z", "2027-01-04T12:00:00Z"})
	o.ends(tasks.StatusCompleted)

	user.change(path, object{"paused": true}).has("paused", true, "next_at", nil, "paused_reason.message", "Paused by Ana.")
	c.as(operator).get("control/health").has("schedules.active", 0, "schedules.paused", 1)
	c.wantMetrics(`taskcenter_schedules{state="paused"} 1`, `taskcenter_schedule_times_total{outcome="skipped"} 1`)
	c.advance("2027-02-16T00:00:00Z")
	user.change(path, object{"paused": false}).has("next_at", "2027-02-22T12:00:00Z", "paused_reason", nil)
	user.change(path, object{"cron": "0 0 30 2 *", "subject": "lost"}).fails(http.StatusUnprocessableEntity, "invalid_cron")
	user.change(path, object{"time_zone": "Europe/Moscow"}).has("next_at", "2027-02-22T04:00:00Z", "subject", "books")

	user.delete(path).is(http.StatusNoContent)
	user.get(path).fails(http.StatusNotFound, "schedule_not_found")
	c.advance("2027-02-23T00:00:00Z")
	user.get(tasksOf(path)).has("items.*.status", []string{"COMPLETED", "COMPLETED"})
}

func TestSchedulesWhenTheClocksChange(t *testing.T) {
	t.Parallel()
	// Madrid skips from 02:00 to 03:00 on 28 March, and repeats 02:00 to 03:00 on 31 October.
	for day, want := range map[string]string{"2027-03-28": "2027-03-28T01:00:00Z", "2027-10-31": "2027-10-31T00:30:00Z"} {
		c := startAt(t, day+"T00:00:00Z", Config{})
		o, user := c.owner(), c.as(ana)
		path := user.schedule(closing("30 2 * * *", "time_zone", "Europe/Madrid"))
		for at := *c.now.Load(); at.Hour() < 4; at = at.Add(15 * time.Minute) {
			moment := at.Format(time.RFC3339)
			if c.advance(moment); moment == want {
				o.ends(tasks.StatusCompleted)
			}
		}
		user.get(path).has("recent.*.scheduled_for", []string{want}, "recent.0.status", "COMPLETED")
	}
}

func TestReplicasAndARestoreLaunchEachTimeOnce(t *testing.T) {
	t.Parallel()
	const count = 30
	c := startAt(t, "2027-01-01T00:00:00Z", Config{})
	c.owner()
	other := c.replica()
	for range count {
		c.as(ana).schedule(closing("@every 90m"))
	}
	c.exec(`CREATE TABLE backup AS TABLE center.schedules`)
	c.now.Store(new(parseTime(t, "2027-01-01T01:30:00Z")))
	raced := make(chan error)
	go func() { raced <- other.scheduler.Pass(t.Context()) }()
	c.advance("2027-01-01T01:30:00Z")
	must(t, <-raced)
	c.as(ana).get("tasks/summary").has("active", count)

	c.exec(`UPDATE center.tasks SET status = 'COMPLETED', finished_at = now(); DELETE FROM center.schedules; INSERT INTO center.schedules TABLE backup`)
	c.advance("2027-01-01T01:31:00Z")
	c.as(ana).get("tasks/summary").has("active", 0, "completed", count)
	c.as(ana).get("schedules").has("items.0.next_at", "2027-01-01T03:00:00Z", "items.0.recent.*.status", []string{"COMPLETED"})
}

func TestAScheduleFollowsItsUser(t *testing.T) {
	t.Parallel()
	c := startAt(t, "2027-01-01T00:00:00Z", Config{})
	o, boss := c.owner(), c.as(admin)
	path := c.as(ana).schedule(closing("@daily"))

	// A task's own token, which has the roles of its launch, is no request of the user's.
	demoted := ana
	demoted.Roles = nil
	c.as(demoted).get("tasks")
	execution, err := token.Sign(testSecret, "taskcenter", ana, time.Hour, object{"task_id": newID()})
	must(t, err)
	c.bearing(execution).get("tasks").is(http.StatusOK)
	c.advance("2027-01-02T00:00:00Z")
	boss.get(path).has("recent.0.skipped.code", "role_needed", "recent.0.task_id", nil)
	boss.post(path+"/run", nil).is(http.StatusForbidden)

	promoted := ana
	promoted.Roles = []string{"budget", "audit"}
	c.as(promoted).get("tasks")
	c.advance("2027-04-01T00:00:00Z")
	if by := o.ends(tasks.StatusCompleted).By; !by.HasRole("audit") {
		t.Errorf("it ran as %+v", by)
	}
	c.advance("2027-04-02T00:00:00Z")
	boss.get(path).has("paused", true, "paused_reason.code", "user_away", "recent.0.skipped.code", "user_away")
	boss.post(path+"/run", nil).fails(http.StatusConflict, "user_away")
	c.as(ana).change(path, object{"paused": false})
	c.advance("2027-04-03T00:00:00Z")
	boss.get(path).has("paused", false, "recent.0.status", "PENDING")
}

func TestFiveFailuresInARowPauseASchedule(t *testing.T) {
	t.Parallel()
	c := startAt(t, "2027-01-01T00:00:00Z", Config{})
	o, user := c.owner(), c.as(ana)
	path := user.schedule(closing("@hourly"))
	const failed, completed, cancelled = tasks.StatusFailed, tasks.StatusCompleted, tasks.StatusCancelled
	nextHour := func() { c.advance(c.now.Load().Add(time.Hour).Format(time.RFC3339)) }
	for _, status := range []tasks.Status{failed, failed, failed, failed, completed, failed, failed, cancelled, failed, failed} {
		nextHour()
		o.ends(status)
	}
	nextHour()
	user.get(path).has("paused", false)
	o.emit(refused(o.command(), &tasks.Refusal{Reason: tasks.ErrForbidden, Message: tasks.Text{"en": "No."}}))
	user.until(path, "paused_reason.code", "failures").has("next_at", nil, "recent.0.status", "FAILED", "recent.10", nil)

	user.change(path, object{"paused": false})
	nextHour()
	o.ends(failed)
	nextHour()
	user.get(path).has("paused", false)
}

func TestRunningAScheduleNow(t *testing.T) {
	t.Parallel()
	c := startAt(t, "2027-01-01T10:00:00Z", Config{})
	o, boss := c.owner(), c.as(admin).with("Idempotency-Key", "once")
	path := c.as(ana).schedule(closing("@daily", "shared_with", []string{"budget"}))

	waiting := boss.begin(path+"/run", nil)
	o.ends(tasks.StatusRunning)
	id := (<-waiting).is(http.StatusAccepted).has("created_by.id", "ana", "scheduled_for", "2027-01-01T10:00:00Z").text("id")
	boss.post(path+"/run", nil).has("id", id)
	boss.get(path).has("next_at", "2027-01-02T00:00:00Z", "recent.*.manual", []bool{true})
	boss.change(path, object{"params": object{"period": "chosen by the admin"}}).fails(http.StatusForbidden, "not_own_schedule")

	c.as(bob).get(path).has("read_only", true, "recent.0.task_id", id)
	c.as(bob).get(tasksOf(path)).has("items.*.id", []string{id})
	for who, actor := range people {
		own, shared := map[string]int{"ana": 1, "admin": 1}[who], map[string]int{"another user": 1}[who]
		if all, others := c.as(actor).pages("schedules?limit=1", "id"), c.as(actor).pages("schedules?scope=shared", "id"); len(all) != own || len(others) != shared {
			t.Errorf("%s lists %v, and as shared %v", who, all, others)
		}
	}
	c.as(ana).change(path, object{"shared_with": []string{}})
	c.as(bob).get(path).is(http.StatusNotFound)
}

func TestBadSchedulesAreRefused(t *testing.T) {
	t.Parallel()
	c := start(t, Config{MinScheduleInterval: time.Hour})
	c.owner()
	user := c.as(ana)
	for _, bad := range []struct {
		request    object
		code, says string
	}{
		{closing(""), "missing_field", "cron"},
		{closing("every Monday"), "invalid_cron", "five fields"},
		{closing("0 0 7 * * MON"), "invalid_cron", "five fields"},
		{closing("0 7 * * \x00"), "invalid_cron", "five fields"},
		{closing("0 0 31 2 *"), "invalid_cron", "never comes"},
		{closing("*/30 9 * * *"), "too_often", "1h"},
		{closing("@every 59m"), "too_often", "1h"},
		{closing("@daily", "time_zone", "Bogota"), "invalid_time_zone", "Bogota"},
		{closing("@daily", "definition", "lines.import"), "import_not_schedulable", "child"},
		{closing("@daily", "definition", "nothing"), "unknown_definition", "nothing"},
		{closing("@daily", "params", []int{1}), "invalid_params", ""},
		{closing("@daily", "options", object{"dry_run": true}), "dry_run_not_allowed", ""},
		{closing("@daily", "shared_with", []string{"audit"}), "invalid_shared_with", "budget"},
		{closing("@daily", "upload_id", newID()), "invalid_request", "upload_id"},
	} {
		user.post("schedules", bad.request).fails(http.StatusUnprocessableEntity, bad.code, bad.says)
	}
	user.post("schedules", closing("@daily", "definition", "private")).is(http.StatusForbidden)
	user.get("schedules").has("items", []any{})
	user.get("schedules/nothing").fails(http.StatusNotFound, "schedule_not_found")
	user.get("tasks?schedule=nothing").fails(http.StatusBadRequest, "invalid_parameter")

	once := user.with("Idempotency-Key", "once")
	if first, again := once.schedule(closing("@daily")), once.schedule(closing("@daily")); first != again {
		t.Errorf("one key made %s and %s", first, again)
	}
	once.post("schedules", closing("@weekly")).fails(http.StatusUnprocessableEntity, "idempotency_key_reused")
	for range maxSchedules - 1 {
		must(t, c.store.AddSchedule(t.Context(), &store.Schedule{ID: newID(), ScheduleState: store.ScheduleState{Actor: ana}}, maxSchedules))
	}
	user.post("schedules", closing("@daily")).fails(http.StatusTooManyRequests, "too_many_schedules")
	c.as(bob).schedule(closing("@daily"))
}
