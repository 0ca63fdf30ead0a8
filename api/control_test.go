package api

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestHealthMetricsAndReconcile(t *testing.T) {
	t.Parallel()
	c := start(t, Config{MetricsListen: testenv.FreeAddr(t), ReconcileEvery: time.Hour})
	o, ops := c.owner(), c.as(operator)
	o.has(ana, tasks.StatusRunning)
	o.has(tasks.Actor{Tenant: "globex", ID: "x"}, tasks.StatusRunning)
	ops.get("control/health").has("services.*.status", []string{"ok"}, "services.0.tasks.RUNNING", 2, "services.0.workers.*.id", []string{"first"})
	ops.get("control/health?service=other").fails(http.StatusNotFound, "service_not_found")
	ops.post("control/reconcile?service=other", nil).fails(http.StatusNotFound, "service_not_found")

	o.beat(wire.Heartbeat{WorkerID: "first", Definitions: definitions, Health: &wire.Health{Stranded: 3, OldestEventSeconds: 1.5}})
	ops.get("control/health?service=budget").
		has("services.0.status", "degraded", "services.0.stranded", 3, "services.0.oldest_unsent_event_seconds", 1.5)
	response, err := c.client.Get("http://" + c.config.MetricsListen + "/metrics")
	must(t, err)
	metrics, err := io.ReadAll(response.Body)
	must(t, errors.Join(err, response.Body.Close()))
	for _, line := range []string{
		`taskcenter_service_stranded_tasks{service="budget"} 3`,
		`taskcenter_service_tasks{service="budget",status="RUNNING"} 2`,
		`taskcenter_events_total{outcome="projected"} 2`,
		`taskcenter_http_requests_total{method="GET",route="/api/v1/control/health",status="200"} 2`,
	} {
		if !strings.Contains(string(metrics), line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
	c.anonymous().get("/metrics").is(http.StatusNotFound)

	waiting := ops.begin("control/reconcile", nil)
	o.readUntil("the sweep is answered", func() bool {
		for _, order := range o.orders {
			if order.Sweep != "" {
				must(t, c.bus.Reply(t.Context(), order.Sweep, &wire.SweepReport{LeasesRecovered: 3}))
			}
		}
		return len(waiting) > 0
	})
	(<-waiting).is(http.StatusOK).has("services.*.answered", []bool{true}, "services.0.leases_recovered", 3)

	o.leave("first")
	ops.get("control/health").has("services.0.status", "down", "services.0.stranded", nil)
	ops.post("control/reconcile", nil).has("services.*.answered", []bool{false})
}

func TestDeadLetters(t *testing.T) {
	t.Parallel()
	c := start(t, Config{EventRetryDelay: time.Millisecond})
	o, ops := c.owner(), c.as(operator)
	_, err := c.pool.Exec(t.Context(), `ALTER TABLE center.tasks ADD CONSTRAINT broken CHECK (status <> 'PAUSED')`)
	must(t, err)
	o.publish([]byte("\xff\x00 not JSON"))
	paused := o.has(ana, tasks.StatusPaused)
	letters := ops.until("control/dead-letters", "items.*.attempts", []int{5, 5})
	ops.get("control/health").has("services.0.dead_letters", 2, "services.0.status", "degraded")
	ops.get("control/dead-letters?service=other").has("items", []any{})
	if paged := ops.pages("control/dead-letters?limit=1", "id"); asJSON(paged) != asJSON(letters.at("items.*.id")) {
		t.Errorf("the pages hold %v", paged)
	}

	curable, garbage := "control/dead-letters/"+letters.text("items.0.id"), "control/dead-letters/"+letters.text("items.1.id")
	ops.post(curable+"/replay", nil).fails(http.StatusUnprocessableEntity, "replay_failed", "broken")
	_, err = c.pool.Exec(t.Context(), `ALTER TABLE center.tasks DROP CONSTRAINT broken`)
	must(t, err)
	ops.post(curable+"/replay", nil).is(http.StatusNoContent)
	c.as(ana).get("tasks/"+paused.ID).has("status", "PAUSED")
	ops.post(curable+"/replay", nil).fails(http.StatusNotFound, "dead_letter_not_found")
	ops.delete(garbage).is(http.StatusNoContent)
	ops.get("control/dead-letters").has("items", []any{})
}

// The owner here is a worker that restates a whole page, and knows no narrower request.
func TestReconcileCorrectsATaskWhoseLastEventWasDiscarded(t *testing.T) {
	t.Parallel()
	c := start(t, Config{EventRetryDelay: time.Millisecond, ReconcileEvery: time.Hour})
	o, ops := c.owner(), c.as(operator)
	first, second := o.has(ana, tasks.StatusRunning), o.has(ana, tasks.StatusRunning)
	o.has(ana, tasks.StatusCompleted)
	o.leave("first")
	testenv.Eventually(t, "no worker", func() bool { return len(c.catalog.Fresh(t.Context()).Services["budget"].Workers) == 0 })
	discard := func(payload string, outdated int) {
		t.Helper()
		o.publish([]byte(payload))
		letter := ops.until("control/dead-letters", "items.*.attempts", []int{5}).text("items.0.id")
		ops.delete("control/dead-letters/" + letter).is(http.StatusNoContent)
		ops.get("control/health").has("services.0.outdated", outdated, "services.0.dead_letters", 0)
	}
	discard(`{"v": 99, "task_id": "`+first.ID+`"}`, 1)
	discard("it names no task, so it may be of either unfinished one", 2)
	o.beat(wire.Heartbeat{WorkerID: "first", Definitions: definitions, Health: &wire.Health{}})
	ops.get("control/health").has("services.0.status", "degraded")

	waiting := ops.begin("control/reconcile", nil)
	o.readUntil("the center has asked all that it needs", func() bool {
		orders := o.orders
		o.orders = nil
		for _, order := range orders {
			var reply wire.ResyncReply
			switch {
			case order.Sweep != "":
				must(t, c.bus.Reply(t.Context(), order.Sweep, &wire.SweepReport{}))
				continue
			case order.Resync == nil:
				continue
			case order.Resync.Known != nil:
				reply.Unknown = []string{second.ID}
			case order.Resync.RestateAfter < first.ID:
				o.emit(in(tasks.StatusCompleted, first), wire.Event{})
				reply.Restated = []string{first.ID}
			}
			must(t, c.bus.Reply(t.Context(), order.Resync.ReplyID, &reply))
		}
		return len(waiting) > 0
	})
	(<-waiting).is(http.StatusOK).has("services.0.tasks_corrected", 2)
	c.as(ana).get("tasks/"+first.ID).has("status", "COMPLETED")
	c.as(ana).until("tasks/"+second.ID, "status", "FAILED")
	ops.get("control/health").has("services.0.outdated", 0, "services.0.status", "ok")
}

func TestOutagesAndFaultsLeakNothing(t *testing.T) {
	t.Parallel()
	postgres := testenv.PostgresServer(t)
	c := start(t, Config{DatabaseURL: postgres.URL("postgres")})
	user := c.as(ana).with("X-Request-Id", "find-me")
	c.anonymous().get("/readyz").is(http.StatusOK)

	postgres.Stop()
	for range 3 {
		user.get("tasks").fails(http.StatusServiceUnavailable, "unavailable").sends("Retry-After", "1")
	}
	c.anonymous().get("/readyz").is(http.StatusServiceUnavailable).has("checks.postgres", false)
	c.anonymous().get("/healthz").is(http.StatusOK)
	must(t, postgres.Start(t.Context()))
	c.anonymous().until("/readyz", "ready", true)

	_, err := testenv.Connect(t, postgres.URL("postgres")).Exec(t.Context(), `DROP TABLE center.tasks`)
	must(t, err)
	failure := user.until("tasks", "status", http.StatusInternalServerError).fails(http.StatusInternalServerError, "internal", "find-me")
	if strings.Contains(string(failure.body), "center.tasks") || !strings.Contains(c.log.String(), `request_id=find-me trace_id=`) {
		t.Errorf("the response is %s, and the log is %s", failure.body, c.log)
	}
	c.anonymous().get("/readyz").has("checks.postgres", false)
}

// It sets the global provider, so it runs alone.
func TestOneTraceFromRequestToProjection(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(trace.NewTracerProvider(trace.WithSpanProcessor(spans)))
	t.Cleanup(func() { otel.SetTracerProvider(noop.NewTracerProvider()) })
	c := start(t, Config{AnswerWait: impatient})
	o := c.owner()
	traceID := c.as(ana).post("tasks", closePeriod).text("trace_id")
	command := o.command()
	o.emit(launched(command), wire.Event{TraceParent: command.Launch.TraceParent})

	var names []string
	for _, span := range spans.Ended() {
		if span.SpanContext().TraceID().String() == traceID {
			names = append(names, span.Name())
		}
	}
	if want := []string{"POST /api/v1/tasks", "project event"}; !slices.Equal(names, want) {
		t.Errorf("the trace has %q, want %q", names, want)
	}
}
