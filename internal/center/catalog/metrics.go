package catalog

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
)

const scrapeTimeout = 5 * time.Second

// Describe is empty, which makes the Catalog an unchecked [prometheus.Collector]:
// its series come and go with the services.
func (c *Catalog) Describe(chan<- *prometheus.Desc) {}

// Collect exposes [Catalog.Health]. Every replica reports the same figures.
func (c *Catalog) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		description := prometheus.NewDesc("taskcenter_"+name, help, nil, labels)
		// A name that is not UTF-8 cannot be a label, and is left out.
		if metric, err := prometheus.NewConstMetric(description, prometheus.GaugeValue, value); err == nil {
			metrics <- metric
		}
	}
	health, err := c.Health(ctx)
	if err != nil {
		return
	}
	if health.Redis {
		gauge("event_stream_lag", "Entries of the event stream that no center has projected.", float64(health.EventStreamLag), nil)
	}
	for _, s := range health.Services {
		service := prometheus.Labels{"service": s.Name}
		for _, status := range store.Statuses {
			gauge("service_tasks", "Tasks in the center's history.", float64(s.Tasks[status]), prometheus.Labels{"service": s.Name, "status": string(status)})
		}
		gauge("service_unanswered_commands", "Commands that the owner has not answered.", float64(s.UnansweredCommands), service)
		gauge("service_oldest_unanswered_command_seconds", "Age of the oldest unanswered command.", s.OldestUnansweredSeconds, service)
		gauge("service_dead_letters", "Events that could not be projected.", float64(s.DeadLetters), service)
		gauge("service_outdated_tasks", "Tasks that lost an event, and that the owner has yet to send again.", float64(s.Outdated), service)
		gauge("service_shared_tasks", "Tasks that are shared with a role.", float64(s.Shared), service)
		if health.Redis {
			gauge("service_workers", "Workers with a live heartbeat.", float64(len(s.Workers)), service)
			gauge("service_stream_lag", "Entries of the command stream that no worker has finished.", float64(s.StreamLag), service)
		}
		if s.Owner != nil {
			gauge("service_stranded_tasks", "Tasks whose lease has lapsed.", float64(s.Owner.Stranded), service)
			gauge("service_stalled_tasks", "Held tasks that have long made no progress.", float64(s.Owner.Stalled), service)
			gauge("service_failing_cleanups", "Ended tasks whose OnEnd hook or file cleanup keeps failing.", float64(s.Owner.FailingCleanups), service)
			gauge("service_waiting_parents", "Processes that wait for their children.", float64(s.Owner.WaitingParents), service)
			gauge("service_backlog_tasks", "Tasks that wait for a worker.", float64(s.Owner.Backlog), service)
			gauge("service_outbox_events", "Events that the center has not acknowledged.", float64(s.Owner.OutboxEvents), service)
			gauge("service_oldest_unsent_event_seconds", "Age of the oldest unacknowledged event.", s.Owner.OldestEventSeconds, service)
		}
	}
}
