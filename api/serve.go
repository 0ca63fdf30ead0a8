package api

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/taskcenter-go/taskcenter/internal/center/limits"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/center/webhooks"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/outbox"
)

const (
	drainGrace    = 10 * time.Second
	relayEvery    = 2 * time.Second
	compactEvery  = 2 * time.Second
	cleaningEvery = 10 * time.Minute
)

// Serve answers on listener and does the background work until ctx ends. Then it
// ends the event streams, gives other requests 10 s to finish, and closes the
// listener and its own connections. A Server serves once.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer s.Close()
	stopMetrics, err := s.metrics.serve(ctx, s.config.MetricsListen)
	if err != nil {
		return errors.Join(fmt.Errorf("listen on TASKS_METRICS_LISTEN: %w", err), listener.Close())
	}
	defer stopMetrics()

	// The background work outlives the requests, which may be waiting for it.
	var background sync.WaitGroup
	defer background.Wait()
	defer s.end()
	for _, run := range s.loops() {
		background.Go(func() { run(s.life) })
	}

	s.checkServers() // so that the log names a missing right at once

	clients := limits.Listen(listener, s.config.ClientTimeout)
	server := s.app.Server()
	server.Handler = s.app.Handler()
	server.HeaderReceived = s.skipOversizedBody
	server.ConnState = func(conn net.Conn, state fasthttp.ConnState) {
		if client, ok := conn.(*limits.Conn); ok && state == fasthttp.StateIdle {
			client.SetBusy(false)
		}
	}
	// fasthttp's own Shutdown waits on connections that have sent nothing, and
	// never closes one that is still busy after the grace period.
	stop := context.AfterFunc(ctx, func() { _ = clients.Close() })
	err = server.Serve(clients)
	if stop() {
		_ = clients.Close() // it has failed, and err says how
	} else {
		err = nil
	}
	close(s.draining)
	clients.Drain(drainGrace)
	return err
}

func (s *Server) loops() []func(context.Context) {
	config := &s.config
	every := func(name string, delay time.Duration, pass func(context.Context) error) func(context.Context) {
		return func(ctx context.Context) { loop.Loop{Name: name, Logger: config.Logger, Every: delay}.Run(ctx, pass) }
	}
	return []func(context.Context){
		s.projector.Run,
		s.projector.RunRetries,
		s.webhooks.Run,
		s.scheduler.Run,
		func(ctx context.Context) { s.hub.Run(ctx, config.Logger) },
		func(ctx context.Context) { s.publisher.Run(ctx, config.Logger) },
		func(ctx context.Context) { s.catalog.Run(ctx, config.Logger) },
		every("compacting the counts of tasks", compactEvery, s.store.CompactCounts),
		every("retention", min(cleaningEvery, config.UploadRetention, config.HistoryRetention), s.deleteExpired),
		every("relaying the owners' events", relayEvery, func(ctx context.Context) error {
			_, err := outbox.RelayFor(ctx, s.pool, s.bus)
			return err
		}),
		func(ctx context.Context) {
			sweeps := loop.Loop{Name: "asking for sweeps", Logger: config.Logger, Every: config.ReconcileEvery, Wake: s.sweepNow}
			sweeps.Run(ctx, func(ctx context.Context) error {
				_, err := s.sweep(ctx, s.catalog.Current(), "")
				return err
			})
		},
	}
}

func (s *Server) deleteExpired(ctx context.Context) error {
	keep := store.Retention{
		History: s.config.HistoryRetention, Uploads: s.config.UploadRetention, IdempotencyKeys: s.config.IdempotencyWindow,
		WebhookDeliveries: min(webhooks.Retention, s.config.HistoryRetention),
	}
	return s.store.DeleteExpired(ctx, keep, s.files)
}
