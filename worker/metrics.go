package worker

import (
	"context"
	"fmt"
	"net"
	"net/http"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// serveMetrics serves /metrics and /healthz, where the configuration asks for it.
func serveMetrics(ctx context.Context, e *engine.Engine) (stop func(), err error) {
	if e.Config.MetricsListen == "" {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", e.Config.MetricsListen)
	if err != nil {
		return nil, fmt.Errorf("MetricsListen (TASKS_WORKER_METRICS_LISTEN): %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(e.Metrics.Registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	server := &http.Server{Handler: routes, ReadHeaderTimeout: postgres.QueryTimeout}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}
