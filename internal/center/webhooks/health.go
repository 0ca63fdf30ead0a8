package webhooks

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const scrapeTimeout = 5 * time.Second

// Health sums up the deliveries of all webhooks.
func (s *Sender) Health(ctx context.Context) (rest.WebhooksHealth, error) {
	webhooks, err := s.Store.Webhooks(ctx)
	health := rest.WebhooksHealth{Registered: len(webhooks)}
	for _, webhook := range webhooks {
		health.Pending += webhook.Pending
		health.Failed += webhook.Failed
		health.OldestPendingSeconds = max(health.OldestPendingSeconds, webhook.OldestPendingSeconds)
	}
	return health, err
}

var (
	undelivered = prometheus.NewDesc("taskcenter_webhook_deliveries",
		"Deliveries that are pending, or that were given up.", []string{"webhook", "status"}, nil)
	oldestPending = prometheus.NewDesc("taskcenter_webhook_oldest_pending_seconds",
		"Age of the oldest pending delivery.", []string{"webhook"}, nil)
)

// collector reads its figures from Postgres, so every replica reports the same.
type collector struct{ *Sender }

func (collector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- undelivered
	descriptions <- oldestPending
}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	webhooks, _ := c.Store.Webhooks(ctx) // the sender's loop reports an outage
	for _, w := range webhooks {
		metrics <- prometheus.MustNewConstMetric(undelivered, prometheus.GaugeValue, float64(w.Pending), w.ID, "pending")
		metrics <- prometheus.MustNewConstMetric(undelivered, prometheus.GaugeValue, float64(w.Failed), w.ID, "failed")
		metrics <- prometheus.MustNewConstMetric(oldestPending, prometheus.GaugeValue, w.OldestPendingSeconds, w.ID)
	}
}
