package api

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/auth"
	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Config sets up a center. A zero field is read from its environment variable,
// or takes its default.
type Config struct {
	DatabaseURL    string `env:"TASKS_DATABASE_URL" help:"PostgreSQL database that holds schema center."`
	RedisURL       string `env:"TASKS_REDIS_URL" name:"redis-url" help:"Redis that the owners use too."`
	BlobURL        string `env:"TASKS_BLOB_URL" help:"Where files are kept: file:///path or s3://bucket."`
	SkipMigrations bool   `env:"TASKS_SKIP_MIGRATIONS" help:"Do not apply migrations at start."`

	// Listen is for whoever makes the listener that [Server.Serve] is given.
	Listen        string   `env:"TASKS_LISTEN" default:"127.0.0.1:8080" help:"Address of the API and the Task Center."`
	MetricsListen string   `env:"TASKS_METRICS_LISTEN" help:"Address of /metrics. Off by default."`
	PathPrefix    string   `env:"TASKS_PATH_PREFIX" help:"Path under which everything is served, such as /tasks."`
	CORSOrigins   []string `env:"TASKS_CORS_ORIGINS" help:"Origins whose pages may call the API, or *."`

	JWTSecret     string        `env:"TASKS_JWT_SECRET" help:"Secret of HMAC-signed tokens."`
	JWKSURL       string        `env:"TASKS_JWKS_URL" name:"jwks-url" help:"Key set of tokens signed with a private key."`
	JWKSRefresh   time.Duration `env:"TASKS_JWKS_REFRESH" default:"5m" help:"How often the key set is read again."`
	Audience      string        `env:"TASKS_AUDIENCE" default:"taskcenter" help:"Audience that a token must have."`
	Issuer        string        `env:"TASKS_ISSUER" help:"Issuer that a token must have. Any by default."`
	SoftOwnership bool          `env:"TASKS_SOFT_OWNERSHIP" help:"Let any user of a tenant read a task's status by id."`

	ClaimUser       string   `env:"TASKS_CLAIM_USER" default:"sub" help:"Claim with the user's id."`
	ClaimTenant     string   `env:"TASKS_CLAIM_TENANT" default:"tenant" help:"Claim with the tenant."`
	ClaimCompany    string   `env:"TASKS_CLAIM_COMPANY" default:"company" help:"Claim with the company."`
	ClaimName       string   `env:"TASKS_CLAIM_NAME" default:"name" help:"Claim with the user's name."`
	ClaimRoles      string   `env:"TASKS_CLAIM_ROLES" default:"roles" help:"Claim with the roles; a path such as realm_access.roles works too."`
	ClaimLocale     string   `env:"TASKS_CLAIM_LOCALE" default:"locale" help:"Claim with the locale."`
	ClaimTimeZone   string   `env:"TASKS_CLAIM_TIME_ZONE" default:"zoneinfo" help:"Claim with the time zone."`
	ClaimAttributes []string `env:"TASKS_CLAIM_ATTRIBUTES" help:"Claims to store with a task, as the actor's attributes."`

	OIDCIssuer       string        `env:"TASKS_OIDC_ISSUER" help:"OpenID provider for the stand-alone page. Off by default."`
	OIDCClientID     string        `env:"TASKS_OIDC_CLIENT_ID" help:"The center's client id at the provider."`
	OIDCClientSecret string        `env:"TASKS_OIDC_CLIENT_SECRET" help:"Its secret, unless it is a public client."`
	OIDCRedirectURL  string        `env:"TASKS_OIDC_REDIRECT_URL" help:"Public URL of auth/callback. By default it follows the request's host."`
	OIDCScopes       []string      `env:"TASKS_OIDC_SCOPES" default:"openid,profile" help:"Scopes to ask for."`
	SessionLifetime  time.Duration `env:"TASKS_SESSION_LIFETIME" default:"8h" help:"How long a sign-in through the provider lasts."`

	tasks.FileLimits

	MaxRequestsPerSecond int           `env:"TASKS_MAX_REQUESTS_PER_SECOND" default:"500" help:"Requests per user and replica; ten seconds' worth may come at once."`
	MaxStreams           int           `env:"TASKS_MAX_STREAMS" default:"256" help:"Open event streams, uploads and downloads per user and replica."`
	MaxUploads           int64         `env:"TASKS_MAX_UPLOADS" default:"20000" help:"Stored uploads per user."`
	MaxUploadedBytes     int64         `env:"TASKS_MAX_UPLOADED_BYTES" default:"53687091200" help:"Bytes of stored uploads per user."`
	MaxUnfinishedTasks   int64         `env:"TASKS_MAX_UNFINISHED_TASKS" default:"10000" help:"Unfinished tasks per user."`
	MinScheduleInterval  time.Duration `env:"TASKS_MIN_SCHEDULE_INTERVAL" default:"1m" help:"Least time between two due times of a user's schedule."`
	ClientTimeout        time.Duration `env:"TASKS_CLIENT_TIMEOUT" default:"30s" help:"How long a client may stall while it sends or receives."`

	AnswerWait        time.Duration `env:"TASKS_ANSWER_WAIT" default:"5s" help:"How long a request waits for an owner."`
	ReconcileEvery    time.Duration `env:"TASKS_RECONCILE_EVERY" default:"30s" help:"How often the services are asked to sweep."`
	EventRetries      int           `env:"TASKS_EVENT_RETRIES" default:"4" help:"Retries of an event before it is a dead letter."`
	EventRetryDelay   time.Duration `env:"TASKS_EVENT_RETRY_DELAY" default:"2s" help:"Delay before the first of them; it doubles up to 30s."`
	HistoryRetention  time.Duration `env:"TASKS_HISTORY_RETENTION" default:"4320h" help:"How long an ended task and its log are kept."`
	UploadRetention   time.Duration `env:"TASKS_UPLOAD_RETENTION" default:"24h" help:"How long an upload that no task uses is kept."`
	IdempotencyWindow time.Duration `env:"TASKS_IDEMPOTENCY_WINDOW" default:"168h" help:"How long an idempotency key holds."`

	// Logger defaults to [slog.Default].
	Logger *slog.Logger `kong:"-"`
	// Version is what the API reports as its own.
	Version string `kong:"-"`
	// DevSignIn lets a link with a token in it sign a browser in. Links end up
	// in histories and logs, so it is for development only.
	DevSignIn bool `kong:"-"`

	// clock replaces the time that schedules go by, in tests.
	clock func() time.Time
}

var prefixPattern = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

// complete fills in the defaults, and checks what can be checked offline.
func (c *Config) complete() error {
	if err := settings.Fill(c); err != nil {
		return err
	}
	c.Logger, c.Version = cmp.Or(c.Logger, slog.Default()), cmp.Or(c.Version, "dev")
	c.PathPrefix = strings.TrimSuffix("/"+strings.Trim(c.PathPrefix, "/"), "/")
	switch {
	case c.JWTSecret == "" && c.JWKSURL == "":
		return errors.New("no one could be authenticated; set TASKS_JWT_SECRET or TASKS_JWKS_URL")
	case c.DatabaseURL == "":
		return errors.New("TASKS_DATABASE_URL is not set; give a URL such as postgres://user:password@host/database")
	case !prefixPattern.MatchString(c.PathPrefix):
		return fmt.Errorf("TASKS_PATH_PREFIX is %q; give a plain path such as /tasks", c.PathPrefix)
	case (c.OIDCIssuer == "") != (c.OIDCClientID == ""):
		return errors.New("set both TASKS_OIDC_ISSUER and TASKS_OIDC_CLIENT_ID, or neither")
	}
	origins := make([]string, len(c.CORSOrigins))
	for i, origin := range c.CORSOrigins {
		origins[i] = strings.ToLower(strings.TrimSuffix(strings.TrimSpace(origin), "/"))
		parsed, err := url.Parse(origins[i])
		if origins[i] != "*" && (err != nil || origins[i] != parsed.Scheme+"://"+parsed.Host || strings.Contains(origin, "*")) {
			return fmt.Errorf("TASKS_CORS_ORIGINS has %q; give origins such as https://erp.example.com, or *", origin)
		}
	}
	c.CORSOrigins = origins
	return nil
}

func (c *Config) claims() auth.Claims {
	return auth.Claims{
		User: c.ClaimUser, Tenant: c.ClaimTenant, Company: c.ClaimCompany, Name: c.ClaimName,
		Roles: c.ClaimRoles, Locale: c.ClaimLocale, TimeZone: c.ClaimTimeZone, Attributes: c.ClaimAttributes,
	}
}
