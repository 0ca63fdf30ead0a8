package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func testWebhooks(t *testing.T, c clerk) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	c.run(exitRefused, "webhooks").says("tasks:operator")
	token := c.run(0, "token", "--dir", c.dir, "--user", "olga", "--tenant", c.tenant, "--role", "budget", "--role", "tasks:operator").stdout
	c.env = append(c.env, "TASKS_TOKEN="+strings.TrimSpace(token))

	c.run(exitRefused, "webhooks", "add", receiver.URL, "--status", "running").says("COMPLETED")
	added := c.run(0, "webhooks", "add", receiver.URL, "--tenant", c.tenant, "--status", "completed,failed")
	added.says(`Secret +whsec_`)
	id := strings.Fields(added.stdout)[1]
	c.run(0, "webhooks").says(id + ` .* tenant webhooks; \[COMPLETED FAILED\]`)

	task := c.task(0, "export", "lines.export", "--no-wait")
	var deliveries []rest.Delivery
	attempted := func(times int) func() bool {
		return func() bool {
			deliveries = decode[rest.List[rest.Delivery]](c.run(0, "webhooks", "deliveries", id, "--json")).Items
			return len(deliveries) == 1 && len(deliveries[0].Attempts) == times
		}
	}
	testenv.Eventually(t, "the delivery", attempted(1))
	c.run(0, "webhooks", "retry", id, deliveries[0].ID)
	testenv.Eventually(t, "its repeat", attempted(2))
	c.run(0, "webhooks", "deliveries", id).says(task.ID + ` +COMPLETED +delivered +2 .*HTTP 200`)
	c.run(0, "webhooks", "delete", id)
	c.run(exitRefused, "webhooks", "delete", id).says("no such webhook")
}
