package telemetry

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Metrics is what one process did.
type Metrics struct {
	Registry *prometheus.Registry

	Running   prometheus.Gauge
	Attempts  *prometheus.CounterVec
	rows      *prometheus.CounterVec
	batches   *prometheus.HistogramVec
	Takeovers prometheus.Counter
}

// NewMetrics registers the metrics of one service.
func NewMetrics(service string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"service": service}, registry))
	return &Metrics{
		Registry: registry,
		Running:  factory.NewGauge(prometheus.GaugeOpts{Name: "taskcenter_worker_running", Help: "Tasks that this worker holds."}),
		Attempts: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "taskcenter_worker_attempts_total", Help: "Attempts that have ended, by outcome.",
		}, []string{"definition", "outcome"}),
		rows: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "taskcenter_worker_rows_total", Help: "Rows imported or exported, by outcome.",
		}, []string{"definition", "outcome"}),
		batches: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "taskcenter_worker_batch_seconds", Help: "Length of batches.",
		}, []string{"definition"}),
		Takeovers: factory.NewCounter(prometheus.CounterOpts{
			Name: "taskcenter_worker_takeovers_total", Help: "Tasks taken from a worker whose lease lapsed.",
		}),
	}
}

// ObserveBatch counts a committed batch, which may be nil.
func (m *Metrics) ObserveBatch(definition string, batch *wire.Batch) {
	if batch != nil {
		m.rows.WithLabelValues(definition, "succeeded").Add(float64(batch.Succeeded))
		m.rows.WithLabelValues(definition, "rejected").Add(float64(batch.Rejected))
		m.batches.WithLabelValues(definition).Observe(float64(batch.Millis) / 1000)
	}
}
