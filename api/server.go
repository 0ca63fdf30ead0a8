// Package api is the center: the REST API that openapi.yaml describes, live
// events, the Task Center page, and the background work behind them. It holds no
// business code, and any number of replicas may run at once.
package api

import (
	"context"
	"fmt"

	"github.com/gofiber/fiber/v2"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/singleflight"

	"github.com/taskcenter-go/taskcenter/db"
	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/auth"
	"github.com/taskcenter-go/taskcenter/internal/center/catalog"
	"github.com/taskcenter-go/taskcenter/internal/center/commands"
	"github.com/taskcenter-go/taskcenter/internal/center/ingest"
	"github.com/taskcenter-go/taskcenter/internal/center/limits"
	"github.com/taskcenter-go/taskcenter/internal/center/live"
	"github.com/taskcenter-go/taskcenter/internal/center/schedules"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/center/webhooks"
	"github.com/taskcenter-go/taskcenter/internal/checks"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// A held request costs little, so its cap only stops a runaway.
	maxRequestsAtOnce = 2000
	// A preview scans a whole file, so previews queue.
	maxPreviewsAtOnce = 4
)

// Server is one replica of the center.
type Server struct {
	config Config
	app    *fiber.App

	pool  *pgxpool.Pool
	store *store.Store
	bus   *bus.Bus
	// monitor is asynqmon's own client, so that it cannot use up the bus's.
	monitor *redis.Client
	files   blob.Store

	verifier *auth.Verifier
	// oidc is nil where there is no provider.
	oidc *auth.OIDC

	catalog   *catalog.Catalog
	hub       *live.Hub
	publisher *commands.Publisher
	projector *ingest.Projector
	scheduler *schedules.Scheduler
	webhooks  *webhooks.Sender
	metrics   *metrics
	sweepNow  loop.Signal

	rates             *limits.RateLimiter
	requests, streams *limits.ConcurrencyLimiter
	previews          *limits.FairSemaphore
	// partialPreviews is apart, so that first rows never wait for a whole scan.
	partialPreviews *limits.FairSemaphore
	checks          []checks.Check
	readiness       singleflight.Group

	// draining is closed when a shutdown begins, and ends streams and waits.
	draining chan struct{}
	// life ends when the shutdown has waited long enough.
	life context.Context
	end  context.CancelFunc
}

// New checks the configuration, connects to Postgres and, unless told not to,
// applies the migrations. Redis, the object store and the identity provider may come up later. The
// connections stay open until [Server.Serve] returns.
func New(ctx context.Context, config Config) (*Server, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	s := &Server{
		config: config, draining: make(chan struct{}), previews: limits.NewFairSemaphore(maxPreviewsAtOnce), sweepNow: loop.NewSignal(),
		partialPreviews: limits.NewFairSemaphore(maxPreviewsAtOnce),
		rates:           limits.NewRateLimiter(config.MaxRequestsPerSecond), requests: limits.NewConcurrencyLimiter(maxRequestsAtOnce), streams: limits.NewConcurrencyLimiter(config.MaxStreams),
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := s.connect(ctx); err != nil {
		s.Close()
		return nil, err
	}
	if config.JWTSecret != "" && len(config.JWTSecret) < auth.SafeSecretBytes {
		config.Logger.WarnContext(ctx, "TASKS_JWT_SECRET is short enough to be guessed; use 32 random bytes or more")
	}
	if config.OIDCIssuer != "" {
		s.oidc = &auth.OIDC{
			Issuer: config.OIDCIssuer, ClientID: config.OIDCClientID, ClientSecret: config.OIDCClientSecret,
			Scopes: config.OIDCScopes, Claims: config.claims(),
		}
	}
	s.catalog, s.hub, s.publisher = catalog.New(s.store, s.bus), live.NewHub(s.store, s.bus), commands.NewPublisher(s.store, s.bus)
	s.store.MainParameter = func(task *tasks.Task) tasks.Text {
		return mainParameter(task, s.catalog.Current().Definition(task.Service, task.Definition))
	}
	s.metrics = newMetrics(s.catalog)
	s.projector = ingest.New(ingest.Config{
		Store: s.store, Bus: s.bus, Announce: s.hub.Announce, Logger: config.Logger, Metrics: s.metrics.registry,
		Retries: config.EventRetries, RetryDelay: config.EventRetryDelay,
	})
	s.checks = s.readinessChecks()
	s.webhooks = webhooks.New(webhooks.Config{Store: s.store, View: s.viewAsItsUser, Logger: config.Logger, Metrics: s.metrics.registry})
	s.scheduler = s.newScheduler()
	s.app = s.newApp()
	return s, nil
}

func (s *Server) connect(ctx context.Context) (err error) {
	config := &s.config
	if s.bus, err = bus.Open(config.RedisURL); err != nil {
		return err
	}
	if s.monitor, err = bus.NewClient(config.RedisURL); err != nil {
		return err
	}
	if s.files, err = blob.Open(ctx, config.BlobURL); err != nil {
		return err
	}
	if s.verifier, err = auth.NewVerifier(s.life, auth.Tokens{
		Secret: config.JWTSecret, JWKSURL: config.JWKSURL, JWKSRefresh: config.JWKSRefresh,
		Audience: config.Audience, Issuer: config.Issuer, Claims: config.claims(),
	}, config.Logger); err != nil {
		return err
	}
	if s.pool, err = store.Connect(s.life, config.DatabaseURL); err != nil {
		return fmt.Errorf("TASKS_DATABASE_URL is not valid: %w", err)
	}
	s.store = store.New(s.pool)
	if config.SkipMigrations {
		return nil
	}
	return db.MigrateCenter(ctx, s.pool)
}

// Close releases the connections of a Server that is not going to serve.
// [Server.Serve] does so by itself.
func (s *Server) Close() {
	s.end()
	if s.bus != nil {
		_ = s.bus.Close() // nothing is buffered, so a failure loses nothing
	}
	if s.monitor != nil {
		_ = s.monitor.Close()
	}
	if s.pool != nil {
		s.pool.Close()
	}
}
