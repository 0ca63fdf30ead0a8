package chaos

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const deliveryWrong breach = "a webhook was not told of each end"

var operator = tasks.Actor{Tenant: "north", ID: "olga", Roles: []string{tasks.RoleOperator}}

// receiver takes a webhook's calls, and turns down the first attempt of every fourth delivery.
type receiver struct {
	mu       sync.Mutex
	verifier *standardwebhooks.Webhook
	seen     map[string]bool
	// ends has the webhook-id of each accepted end, by task and time.
	ends   map[string]map[time.Time]string
	faults []string
}

func (c *cluster) startReceiver() {
	r := &receiver{seen: map[string]bool{}, ends: map[string]map[time.Time]string{}}
	server := httptest.NewServer(r)
	c.t.Cleanup(server.Close)
	r.mu.Lock()
	defer r.mu.Unlock()
	webhook, err := clientOf(c.centers[0], operator).AddWebhook(c.t.Context(), rest.NewWebhook{URL: server.URL})
	if err == nil {
		r.verifier, err = standardwebhooks.NewWebhook(webhook.Secret)
	}
	if err != nil {
		c.t.Fatal(err)
	}
	c.receiver = r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest) // the center was killed halfway
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	var event rest.WebhookEvent
	if err = r.verifier.VerifyIgnoringTimestamp(body, request.Header); err == nil {
		err = json.Unmarshal(body, &event)
	}
	if err != nil {
		r.faults = append(r.faults, err.Error())
		return
	}
	id, task := request.Header.Get(standardwebhooks.HeaderWebhookID), event.Data.ID
	if !r.seen[id] {
		if r.seen[id] = true; len(r.seen)%4 == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
	}
	if r.ends[task] == nil {
		r.ends[task] = map[time.Time]string{}
	}
	if earlier, repeated := r.ends[task][event.Timestamp]; repeated && earlier != id {
		r.faults = append(r.faults, "one end of "+task+" came under two ids")
	}
	r.ends[task][event.Timestamp] = id
}

// checkDeliveries compares what the receiver has accepted with how often a task ended.
func (c *checker) checkDeliveries(taskID string, endings int) {
	r := c.receiver
	r.mu.Lock()
	defer r.mu.Unlock()
	if told := len(r.ends[taskID]); told != endings {
		c.add(deliveryWrong, "%s ended %d times, and the receiver knows of %d", taskID, endings, told)
	}
	c.work["ends delivered"] += len(r.ends[taskID])
	for _, fault := range r.faults {
		c.add(deliveryWrong, "%s", fault)
	}
	r.faults = nil
}
