package tasks

import (
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Config configures an owner's workers and clients. A zero field is read from
// its environment variable, or takes its default, so Config{} works wherever
// TASKS_DATABASE_URL, TASKS_REDIS_URL and TASKS_BLOB_URL are set. Workers and
// clients both need all three.
type Config struct {
	// DatabaseURL is the database with schema tasks and the business tables.
	DatabaseURL string `env:"TASKS_DATABASE_URL"`
	// RedisURL and BlobURL are the same as the center's.
	RedisURL string `env:"TASKS_REDIS_URL"`
	// BlobURL is file:///path or s3://bucket?endpoint=….
	BlobURL string `env:"TASKS_BLOB_URL"`
	// JWTSecret signs execution tokens where [Service.Token] is nil.
	JWTSecret string `env:"TASKS_JWT_SECRET"`
	// Issuer is the iss claim of those tokens, for a center that requires one.
	Issuer string `env:"TASKS_ISSUER"`
	// SkipMigrations leaves schema tasks to db.MigrateTasks or `taskcenter migrate`.
	SkipMigrations bool `env:"TASKS_SKIP_MIGRATIONS"`
	// MetricsListen is where a worker serves Prometheus metrics; empty is nowhere.
	MetricsListen string `env:"TASKS_WORKER_METRICS_LISTEN"`

	// Concurrency is how many queued tasks one worker runs at once.
	Concurrency int `env:"TASKS_CONCURRENCY" default:"2"`
	// MaxRanges caps the ranges, and so the connections, of a parallel import.
	MaxRanges int `env:"TASKS_MAX_RANGES" default:"8"`
	// TenantQueue is how many of one tenant's tasks are in the asynq queue at a time.
	TenantQueue int `env:"TASKS_TENANT_QUEUE" default:"64"`
	// TimeSlice is how long a task keeps its slot while others wait. It keeps
	// it for a tenth of that while a tenant with fewer slots waits.
	TimeSlice time.Duration `env:"TASKS_TIME_SLICE" default:"20s"`

	// InlineRows is the size under which an import or export skips the queue.
	// 1 queues everything that has a row.
	InlineRows int `env:"TASKS_INLINE_ROWS" default:"500"`
	// InlineCountTime is how long a launch may spend finding that out.
	InlineCountTime time.Duration `env:"TASKS_INLINE_COUNT_TIME" default:"2s"`
	// InlineConcurrency is how many such tasks one process runs at once.
	InlineConcurrency int `env:"TASKS_INLINE_CONCURRENCY" default:"4"`

	// BatchTime is the length that batches size themselves to.
	BatchTime time.Duration `env:"TASKS_BATCH_TIME" default:"400ms"`
	// BatchRows is the most rows that a handler gets in one call.
	BatchRows int `env:"TASKS_BATCH_ROWS" default:"20000"`
	// MemoryBytes is the memory that one process's imports and exports share for
	// their rows. A batch waits until its part is free.
	MemoryBytes int64 `env:"TASKS_MEMORY_BYTES" default:"536870912"`

	// Lease is how long a silent worker keeps a task. It is renewed three times
	// as often.
	Lease time.Duration `env:"TASKS_LEASE" default:"15s"`
	// DrainTimeout is how long a stopping worker waits for a checkpoint before
	// it cancels the handler.
	DrainTimeout time.Duration `env:"TASKS_DRAIN_TIMEOUT" default:"10s"`
	// Attempts, Timeout and Retention are the defaults of [Policy].
	Attempts  int           `env:"TASKS_ATTEMPTS" default:"5"`
	Timeout   time.Duration `env:"TASKS_TIMEOUT" default:"6h"`
	Retention time.Duration `env:"TASKS_RETENTION" default:"168h"`
	// RetryDelay is the first wait after a failed attempt. It doubles, up to
	// MaxRetryDelay.
	RetryDelay    time.Duration `env:"TASKS_RETRY_DELAY" default:"2s"`
	MaxRetryDelay time.Duration `env:"TASKS_MAX_RETRY_DELAY" default:"30s"`
	// StalledAfter is how long without progress makes a task count as stalled.
	StalledAfter time.Duration `env:"TASKS_STALLED_AFTER" default:"30m"`

	// SweepEvery is how often a worker looks for lost messages and events.
	SweepEvery time.Duration `env:"TASKS_SWEEP_EVERY" default:"5s"`
	// RepublishAfter is how long an event may go unacknowledged.
	RepublishAfter time.Duration `env:"TASKS_REPUBLISH_AFTER" default:"60s"`
	// RedispatchAfter is how long a queue message is trusted.
	RedispatchAfter time.Duration `env:"TASKS_REDISPATCH_AFTER" default:"300s"`
	// ExpireAt is the local time of day at which retention runs, or "always".
	ExpireAt string `env:"TASKS_EXPIRE_AT" default:"03:00"`
	// IdempotencyWindow is how long a client's idempotency key lasts.
	IdempotencyWindow time.Duration `env:"TASKS_IDEMPOTENCY_WINDOW" default:"168h"`
	// LogLines is how many lines a task's log holds.
	LogLines int `env:"TASKS_LOG_LINES" default:"1000"`

	// FileLimits should be the same as the center's.
	FileLimits

	// Logger is the service's log. It defaults to slog.Default().
	Logger *slog.Logger
	// ConfigurePool adjusts the pool that handlers use, for instance to
	// register types in AfterConnect.
	ConfigurePool func(*pgxpool.Config)
}
