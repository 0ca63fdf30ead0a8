package api

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// receiver is a webhook's other end. It answers with status, or never if that is 0.
type receiver struct {
	*httptest.Server

	t      testing.TB
	status atomic.Int64
	mutex  sync.Mutex
	calls  []*reply
}

func newReceiver(t testing.TB) *receiver {
	r := &receiver{t: t}
	r.status.Store(http.StatusNoContent)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		status := int(r.status.Load())
		r.mutex.Lock()
		r.calls = append(r.calls, &reply{t: t, what: "a call of " + request.URL.Path, Response: &http.Response{Header: request.Header}, body: body})
		r.mutex.Unlock()
		if status == 0 {
			<-request.Context().Done()
			return
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(func() { r.CloseClientConnections(); r.Close() })
	return r
}

// await returns the calls so far, once there are count of them.
func (r *receiver) await(count int) (calls []*reply) {
	r.t.Helper()
	testenv.Eventually(r.t, "the receiver is called", func() bool {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		calls = slices.Clone(r.calls)
		return len(calls) >= count
	})
	return calls
}

// webhook registers one, and returns the path of its deliveries.
func (c *center) webhook(request object) string {
	c.t.Helper()
	return "control/webhooks/" + c.as(operator).post("control/webhooks", request).is(http.StatusCreated).text("id") + "/deliveries"
}

func (c *center) exec(sql string) {
	c.t.Helper()
	_, err := c.pool.Exec(c.t.Context(), sql)
	must(c.t, err)
}

func (c *center) wantMetrics(lines ...string) {
	c.t.Helper()
	response, err := c.client.Get("http://" + c.config.MetricsListen + "/metrics")
	must(c.t, err)
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	must(c.t, err)
	for _, line := range lines {
		if !strings.Contains(string(metrics), line+"\n") {
			c.t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestTheStandardWebhooksLibraryVerifiesADelivery(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, ops, r := c.owner(), c.as(operator), newReceiver(t)
	added := ops.post("control/webhooks", object{"url": strings.Replace(r.URL, "//", "//erp:hunter2@", 1)}).is(http.StatusCreated)
	if listed := string(ops.get("control/webhooks").has("items.*.id", []string{added.text("id")}).body); strings.Contains(listed, "whsec_") || strings.Contains(listed, "hunter2") {
		t.Errorf("the list shows a secret: %s", listed)
	}
	task := o.has(ana, tasks.StatusRunning)
	o.emit(in(tasks.StatusCompleted, task), wire.Event{})

	call, shown := r.await(1)[0], c.as(ana).get("tasks/"+task.ID)
	verifier, err := standardwebhooks.NewWebhook(added.text("secret"))
	must(t, err)
	must(t, verifier.Verify(call.body, call.Header))
	if verifier.Verify(append(call.body, ' '), call.Header) == nil {
		t.Error("a changed body passes")
	}
	var asShown any
	must(t, json.Unmarshal(shown.body, &asShown))
	call.has("type", "task.ended", "timestamp", shown.at("finished_at"), "tenant", "acme", "company", "north", "data", asShown).
		sends("Authorization", "Basic ZXJwOmh1bnRlcjI=")

	path := "control/webhooks/" + added.text("id")
	ops.until(path+"/deliveries", "items.*.status", []string{"delivered"}).
		has("items.0.id", call.Header.Get("Webhook-Id"), "items.0.task_id", task.ID, "items.0.attempts.*.status", []int{204}, "items.0.next_attempt_at", nil)
	ops.delete(path).is(http.StatusNoContent)
	ops.delete(path).fails(http.StatusNotFound, "webhook_not_found")
	ops.get(path+"/deliveries").fails(http.StatusNotFound, "webhook_not_found")
}

func TestEachEndIsRecordedOnce(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, ops := c.owner(), c.as(operator)
	earlier := o.has(ana, tasks.StatusCompleted)
	deliveries := c.webhook(object{"url": newReceiver(t).URL})

	// A failure, its retry and the second end come in one pass, the highest first.
	failed := newTask(ana, tasks.StatusFailed)
	retried := in(tasks.StatusPending, failed)
	completed := in(tasks.StatusCompleted, failed)
	completed.FinishedAt = failed.FinishedAt.Add(time.Millisecond)
	events := []*wire.Event{
		{TaskID: failed.ID, Seq: 3, Task: &completed}, {TaskID: failed.ID, Seq: 1, Task: &failed}, {TaskID: failed.ID, Seq: 2, Task: &retried},
	}
	for range 2 {
		_, err := c.store.Project(t.Context(), events)
		must(t, err)
	}
	ends := ops.until(deliveries, "items.*.status", []string{"delivered", "delivered"}).at("items.*.task_status")
	if got := asJSON(ends); !strings.Contains(got, `"FAILED"`) || !strings.Contains(got, `"COMPLETED"`) {
		t.Errorf("the ends are %s", got)
	}

	c.exec(`UPDATE center.webhook_deliveries SET created_at = created_at - interval '15 days'`)
	must(t, c.deleteExpired(t.Context()))
	// A resync restates both tasks, and a refused launch is no task at all.
	o.seqs[failed.ID] = wire.ResyncGap
	o.emit(completed, wire.Event{})
	o.emit(earlier, wire.Event{})
	waiting := c.as(ana).begin("tasks", closePeriod)
	o.emit(refused(o.command(), &tasks.Refusal{Reason: tasks.ErrForbidden, Message: tasks.Text{"en": "No."}}))
	(<-waiting).is(http.StatusForbidden)
	ops.get(deliveries).has("items", []any{})
}

func TestWebhookFilters(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o, url := c.owner(), newReceiver(t).URL
	wanted := map[string]int{
		c.webhook(object{"url": url}): 3,
		c.webhook(object{"url": url, "service": "budget", "definition": "lines.import"}): 3,
		c.webhook(object{"url": url, "service": "other"}):                                0,
		c.webhook(object{"url": url, "definition": "period.close"}):                      0,
		c.webhook(object{"url": url, "tenant": "globex"}):                                1,
		c.webhook(object{"url": url, "status": "failed"}):                                1,
		c.webhook(object{"url": url, "status": []string{"FAILED", "CANCELLED"}}):         2,
	}
	o.has(ana, tasks.StatusRunning)
	o.has(ana, tasks.StatusFailed)
	o.has(ana, tasks.StatusCancelled)
	o.has(tasks.Actor{Tenant: "globex", ID: "x"}, tasks.StatusCompleted)
	for deliveries, want := range wanted {
		if got := c.as(operator).pages(deliveries+"?limit=2", "id"); len(got) != want {
			t.Errorf("%s has %d deliveries, want %d", deliveries, len(got), want)
		}
	}
}

func TestAFailingDeliveryIsRepeatedUntilItIsGivenUp(t *testing.T) {
	t.Parallel()
	c := start(t, Config{MetricsListen: testenv.FreeAddr(t)})
	o, ops, r := c.owner(), c.as(operator), newReceiver(t)
	r.status.Store(http.StatusTemporaryRedirect)
	deliveries := c.webhook(object{"url": r.URL})
	o.has(ana, tasks.StatusFailed)
	id := ops.until(deliveries, "items.0.attempts.1.status", 307).has("items.0.status", "pending").text("items.0.id")
	ops.get("control/health").has("webhooks.registered", 1, "webhooks.pending", 1, "webhooks.failed", 0)

	c.exec(`UPDATE center.webhook_deliveries SET created_at = now() - interval '3 days'`)
	retry := deliveries + "/" + id + "/retry"
	ops.post(retry, nil).is(http.StatusAccepted)
	ops.until(deliveries+"?status=failed", "items.*.id", []string{id}).has("items.0.next_attempt_at", nil)
	ops.get("control/health").has("webhooks.pending", 0, "webhooks.failed", 1)
	c.wantMetrics(`taskcenter_webhook_attempts_total{outcome="failed"} 1`, `taskcenter_webhook_deliveries{status="failed",webhook="`+strings.Split(deliveries, "/")[2]+`"} 1`)

	r.status.Store(http.StatusOK)
	ops.post(retry, nil).has("status", "pending")
	ops.until(deliveries, "items.0.status", "delivered")
	for _, call := range r.await(4) {
		if call.sends("Webhook-Id", id); strings.Contains(call.what, "elsewhere") {
			t.Error("the redirect was followed")
		}
	}
	ops.post(deliveries+"/"+newID()+"/retry", nil).fails(http.StatusNotFound, "delivery_not_found")
}

func TestADeadReceiverHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	const ends = 40
	c := start(t, Config{})
	o, ops, silent, live := c.owner(), c.as(operator), newReceiver(t), newReceiver(t)
	silent.status.Store(0)
	unanswered := c.webhook(object{"url": silent.URL})
	closed := c.webhook(object{"url": "http://" + testenv.FreeAddr(t) + "/?key=hunter2"})
	c.webhook(object{"url": live.URL})
	for range ends {
		o.has(ana, tasks.StatusCompleted)
	}
	live.await(ends)
	// Were its calls made in turn with the others', each would have timed out by now.
	if attempts := asJSON(ops.get(unanswered).at("items.*.attempts")); strings.Count(attempts, "[]") < ends/2 {
		t.Errorf("the live receiver waited for the silent one, whose attempts are %s", attempts)
	}
	testenv.Eventually(t, "a refused connection is shown", func() bool { return strings.Contains(string(ops.get(closed).body), "connection refused") })
	if strings.Contains(string(ops.get(closed).body), "hunter2") {
		t.Error("an attempt's error quotes the URL")
	}

	// A center that stops hands its calls to the next.
	silent.status.Store(http.StatusOK)
	next := c.replica()
	c.stop()
	next.as(operator).until("control/webhooks", "items.0.pending", 0)
}

func TestBadWebhooksAreRefused(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	ops, url := c.as(operator), newReceiver(t).URL
	ops.post("control/webhooks", object{}).fails(http.StatusUnprocessableEntity, "missing_field", "url")
	for _, bad := range []string{"127.0.0.1/hooks", "/hooks", "ftp://127.0.0.1", "http://", "http://127.0.0.1:99999", url + "/a b", url + "/#\x00", url + "/" + strings.Repeat("x", maxURLLength)} {
		ops.post("control/webhooks", object{"url": bad}).fails(http.StatusUnprocessableEntity, "invalid_url")
	}
	ops.post("control/webhooks", object{"url": url, "status": "RUNNING"}).fails(http.StatusUnprocessableEntity, "invalid_request", "COMPLETED")
	ops.post("control/webhooks", object{"url": url, "status": 3}).fails(http.StatusUnprocessableEntity, "invalid_request", "status")
	ops.post("control/webhooks", object{"url": url, "tenant": "a\x00"}).fails(http.StatusUnprocessableEntity, "invalid_text", "tenant")
	ops.post("control/webhooks", object{"url": url, "tenants": "a"}).fails(http.StatusUnprocessableEntity, "invalid_request", "tenants")
	ops.get("control/webhooks").has("items", []any{})
	ops.get("control/webhooks/nothing/deliveries").fails(http.StatusNotFound, "webhook_not_found")

	for range maxWebhooks {
		c.webhook(object{"url": url})
	}
	ops.post("control/webhooks", object{"url": url}).fails(http.StatusConflict, "too_many_webhooks")
}
