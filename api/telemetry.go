package api

import (
	"context"
	"crypto/rand"
	"net"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

const traceHeader = "traceparent"

type metrics struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	streams   prometheus.Gauge
}

func newMetrics(owners prometheus.Collector) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(owners, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	made := promauto.With(registry)
	return &metrics{
		registry: registry,
		requests: made.NewCounterVec(prometheus.CounterOpts{
			Name: "taskcenter_http_requests_total", Help: "Requests answered.",
		}, []string{"method", "route", "status"}),
		durations: made.NewHistogramVec(prometheus.HistogramOpts{
			Name: "taskcenter_http_request_seconds", Help: "Time until a response began.",
		}, []string{"method", "route"}),
		streams: made.NewGauge(prometheus.GaugeOpts{Name: "taskcenter_event_streams", Help: "Open event streams."}),
	}
}

// serve exposes the metrics on an address of their own, if there is one.
func (m *metrics) serve(ctx context.Context, address string) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: requestTimeout}
	go func() { _ = server.Serve(listener) }() // it returns when stop closes it
	return func() { _ = server.Close() }, nil
}

// startSpan joins the caller's trace, or starts one.
func startSpan(ctx context.Context, c *fiber.Ctx, route route) (context.Context, trace.Span) {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceHeader: c.Get(traceHeader)})
	ctx, span := otel.Tracer("taskcenter/api").Start(ctx, route.method+" "+route.path, trace.WithSpanKind(trace.SpanKindServer),
		trace.WithAttributes(attribute.String("http.request.method", route.method), attribute.String("http.route", route.path)))
	return withTraceIDs(ctx), span
}

// withTraceIDs starts a trace unless ctx has one.
func withTraceIDs(ctx context.Context) context.Context {
	if !trace.SpanContextFromContext(ctx).IsValid() {
		// With no SDK there are no ids, yet logs and tasks need one. It is marked
		// sampled, or owners that do have an SDK would record nothing.
		ids := trace.SpanContextConfig{TraceFlags: trace.FlagsSampled}
		_, _ = rand.Read(ids.TraceID[:]) // it never fails
		_, _ = rand.Read(ids.SpanID[:])
		ctx = trace.ContextWithSpanContext(ctx, trace.NewSpanContext(ids))
	}
	return ctx
}

// traceParent is the W3C form of a request's span.
func traceParent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceHeader]
}
