package schedules

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/taskcenter-go/taskcenter/internal/rest"
)

const (
	overdueAfter  = time.Minute
	scrapeTimeout = 5 * time.Second
)

// Health sums up all schedules.
func (s *Scheduler) Health(ctx context.Context) (rest.SchedulesHealth, error) {
	now := s.Now()
	counts, err := s.Store.CountSchedules(ctx, now.Add(-overdueAfter))
	health := rest.SchedulesHealth{Active: counts.Active, Paused: counts.Paused, Overdue: counts.Overdue}
	if counts.OldestDue != nil {
		health.OldestDueSeconds = max(now.Sub(*counts.OldestDue).Seconds(), 0)
	}
	return health, err
}

var (
	stored    = prometheus.NewDesc("taskcenter_schedules", "Schedules that are active or paused.", []string{"state"}, nil)
	oldestDue = prometheus.NewDesc("taskcenter_schedule_oldest_due_seconds", "How long the oldest due time has waited for its launch.", nil, nil)
)

// collector reads its figures from Postgres, so every replica reports the same.
type collector struct{ *Scheduler }

func (collector) Describe(descriptions chan<- *prometheus.Desc) {
	descriptions <- stored
	descriptions <- oldestDue
}

func (c collector) Collect(metrics chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	health, err := c.Health(ctx)
	if err != nil {
		return // the scheduler's loop reports an outage
	}
	metrics <- prometheus.MustNewConstMetric(stored, prometheus.GaugeValue, float64(health.Active), "active")
	metrics <- prometheus.MustNewConstMetric(stored, prometheus.GaugeValue, float64(health.Paused), "paused")
	metrics <- prometheus.MustNewConstMetric(oldestDue, prometheus.GaugeValue, health.OldestDueSeconds)
}
