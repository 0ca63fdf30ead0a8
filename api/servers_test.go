package api

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func redisClient(t *testing.T, redisURL string) *redis.Client {
	client, err := bus.NewClient(redisURL)
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// reports checks that readiness and health name a problem, and that its detail has some words.
func (c *center) reports(check, code, words string) {
	c.t.Helper()
	c.anonymous().until("/readyz", "problems."+check, code).is(http.StatusServiceUnavailable).has("checks."+check, false)
	if detail := c.as(operator).until("control/health", "problems.*.code", []string{code}).text("problems.0.detail"); !strings.Contains(detail, words) {
		c.t.Errorf("health says %q", detail)
	}
}

func TestAFullRedisDrainsByItself(t *testing.T) {
	t.Parallel()
	redisURL := testenv.Redis(t)
	server := redisClient(t, redisURL)
	owners, err := bus.Open(redisURL)
	must(t, err)
	defer owners.Close()
	// No center has run yet, so the stream has no consumer group either.
	const events = 20
	for range events {
		task := newTask(ana, tasks.StatusCompleted)
		payload, err := wire.Encode(&wire.Event{TaskID: task.ID, Seq: 1, At: now(), Task: &task})
		must(t, err)
		_, err = owners.Events().Publish(t.Context(), "budget", []bus.Event{{Key: task.ID, Payload: payload}})
		must(t, err)
	}
	must(t, server.ConfigSet(t.Context(), "maxmemory", "1").Err())

	c := start(t, Config{RedisURL: redisURL})
	testenv.Eventually(t, "the event stream is empty", func() bool { return server.XLen(t.Context(), "taskcenter:events").Val() == 0 })
	c.reports("redis", "redis_full", "maxmemory")
	o := &owner{c: c, reader: owners.Control("budget").Reader(), acked: map[string]bool{}}
	o.readUntil("each event is acknowledged", func() bool { return len(o.acked) == events })
	if left := server.XLen(t.Context(), "taskcenter:commands:budget").Val(); left != 0 {
		t.Errorf("%d acknowledgements stay in Redis", left)
	}

	must(t, server.ConfigSet(t.Context(), "maxmemory", "0").Err())
	c.anonymous().until("/readyz", "ready", true)
	c.as(operator).until("control/health", "problems", []any{})
}

func TestARedisUserWithoutChannelRights(t *testing.T) {
	t.Parallel()
	redisURL := testenv.Redis(t)
	server := redisClient(t, redisURL)
	must(t, server.ACLSetUser(t.Context(), "tasks", "on", ">secret", "~*", "+@all").Err())
	limited, err := url.Parse(redisURL)
	must(t, err)
	limited.User = url.UserPassword("tasks", "secret")
	c := start(t, Config{RedisURL: limited.String()})
	c.anonymous().get("/healthz").is(http.StatusOK)
	if log := c.log.String(); !strings.Contains(log, "NOPERM") || !strings.Contains(log, "&taskcenter:*") {
		t.Errorf("the log at start does not name the cause: %s", log)
	}
	c.reports("redis", "redis_denied", "ACL")

	t.Log("once the right is granted, other replicas' events arrive with no restart")
	must(t, server.ACLSetUser(t.Context(), "tasks", "&taskcenter:*").Err())
	c.anonymous().until("/readyz", "ready", true)
	testenv.Eventually(t, "the center subscribes", func() bool {
		return len(server.PubSubChannels(t.Context(), "taskcenter:changes").Val()) > 0
	})
}

func TestAFullStore(t *testing.T) {
	t.Parallel()
	disk := testenv.SmallDisk(t, 1)
	c := start(t, Config{BlobURL: blob.FolderURL(disk)})
	free := testenv.FillDisk(t, disk)
	c.as(ana).post("uploads?filename=f.csv", "code").fails(http.StatusServiceUnavailable, "no_space", "no space")
	c.reports("blob", "no_space", "no space")
	free()
	c.anonymous().until("/readyz", "ready", true)
	c.as(ana).upload("f.csv", "code")
}

func TestAStoreThatDeniesAccess(t *testing.T) {
	t.Parallel()
	testenv.S3(t) // for its credentials
	denying := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	defer denying.Close()
	c := start(t, Config{BlobURL: "s3://files?region=us-east-1&endpoint=" + denying.URL})
	c.as(ana).post("uploads?filename=f.csv", "code").fails(http.StatusServiceUnavailable, "store_denied")
	c.reports("blob", "store_denied", "IAM policy")
	if !strings.Contains(c.log.String(), "Access Denied") {
		t.Error("the log does not name the cause")
	}
}

func TestAReadOnlyDatabaseIsNotReady(t *testing.T) {
	t.Parallel()
	databaseURL := testenv.Postgres(t)
	start(t, Config{DatabaseURL: databaseURL}).stop()
	c := start(t, Config{DatabaseURL: databaseURL + "&default_transaction_read_only=on", SkipMigrations: true})
	c.reports("postgres", "postgres_read_only", "read-only")
}

func TestHealthShowsWhatStopsAServicesTasks(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	o := c.owner()
	c.as(operator).get("control/health").has("services.0.status", "ok", "services.0.problems", []any{})
	o.beat(wire.Heartbeat{WorkerID: "second", Health: &wire.Health{}, Problems: []string{wire.ProblemLockWait, wire.ProblemNoSpace}})
	c.as(operator).get("control/health").has("services.0.status", "degraded", "services.0.problems.*.code", []string{"no_space", "lock_wait"})
}

func TestADatabaseThatIsNotUTF8(t *testing.T) {
	t.Parallel()
	c := start(t, Config{DatabaseURL: testenv.PostgresInWIN1252(t) + "&client_encoding=UTF8"})
	task := c.owner().has(ana, tasks.StatusRunning)
	c.as(ana).get("tasks/"+task.ID+"?lang=ru").has("title", importTitle["ru"])
}
