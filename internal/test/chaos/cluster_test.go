package chaos

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/checks"
	"github.com/taskcenter-go/taskcenter/internal/dev"
	"github.com/taskcenter-go/taskcenter/internal/dev/child"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

const (
	workerCount, centerCount = 3, 2

	lease = 2 * time.Second
	// longLease is the first worker's. It outlasts the time for which a worker's advisory
	// lock has to be free, so that worker's tasks are taken over by the lock.
	longLease = 5 * time.Second
	secret    = "the secret of the chaos tests, long enough for HS256"
)

// hurried shortens every wait, and makes batches small, so that a short task has
// many checkpoints.
var hurried = []string{
	"TASKS_JWT_SECRET=" + secret, "TASKS_CONCURRENCY=3", "TASKS_TIMEOUT=8s", "TASKS_DRAIN_TIMEOUT=1s",
	"TASKS_BATCH_ROWS=60", "TASKS_BATCH_TIME=150ms", "TASKS_INLINE_ROWS=100", "TASKS_RETRY_DELAY=200ms", "TASKS_MAX_RETRY_DELAY=1s",
	"TASKS_SWEEP_EVERY=1s", "TASKS_REPUBLISH_AFTER=2s", "TASKS_RECONCILE_EVERY=5s", "TASKS_ANSWER_WAIT=1s", "TASKS_EVENT_RETRY_DELAY=100ms",
	"TASKS_MIN_SCHEDULE_INTERVAL=1s", "LEDGER_TICK_EVERY=" + tickEvery.String(),
}

// cluster is one round's servers and processes. Its own clients bypass the proxies.
type cluster struct {
	t        *testing.T
	postgres *dev.Postgres
	redis    *dev.Redis
	// minio is nil where it is not installed; files are then in a folder.
	minio *dev.MinIO

	ownerDB, centerDB *pgxpool.Pool
	streams           *redis.Client
	files             blob.Store
	blobURL           string

	workers, centers, nodes []*node
	traps                   string
	// terminated are the processes that were sent SIGTERM.
	terminated []*child.Process
	receiver   *receiver
	// progress counts the times that a user has seen a task get further.
	progress atomic.Int64
}

func startCluster(t *testing.T, ledger string, oneDatabase bool) *cluster {
	c := &cluster{t: t, postgres: testenv.PostgresServer(t), redis: testenv.RedisServer(t), traps: t.TempDir()}
	c.startStore()
	var err error
	if c.streams, err = bus.NewClient(c.redis.URL()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.streams.Close() })
	c.ownerDB = testenv.Connect(t, c.postgres.URL("postgres"))
	centerDatabase := "postgres"
	if !oneDatabase {
		centerDatabase = "center"
		if _, err := c.ownerDB.Exec(t.Context(), `CREATE DATABASE center`); err != nil {
			t.Fatal(err)
		}
	}
	c.centerDB = testenv.Connect(t, c.postgres.URL(centerDatabase))

	for i := range workerCount {
		n, env := c.newNode(fmt.Sprint("worker", i), "postgres")
		if i == 0 {
			n.lease = longLease
		}
		n.supervise(t, append(env, "LEDGER_TRAPS="+c.traps, "TASKS_LEASE="+n.lease.String()), ledger)
		c.workers = append(c.workers, n)
	}
	for i := range centerCount {
		n, env := c.newNode(fmt.Sprint("center", i), centerDatabase)
		address := testenv.FreeAddr(t)
		n.url = "http://" + address
		n.supervise(t, append(env, "TASKS_LISTEN="+address), testenv.Binary(t, "./cmd/taskcenter"), "serve")
		c.centers = append(c.centers, n)
	}
	c.nodes = slices.Concat(c.workers, c.centers)
	for _, center := range c.centers {
		testenv.Eventually(t, "a center to offer the ledger's tasks", func() bool {
			definitions, _ := clientOf(center, clerks[0]).Definitions(t.Context())
			return len(definitions) > 0
		})
	}
	c.startReceiver()
	c.startSchedules()
	return c
}

func (c *cluster) startStore() {
	t := c.t
	var err error
	c.minio, err = dev.StartMinIO(t.Context(), dev.Options{Dir: filepath.Join(t.TempDir(), "minio")})
	switch {
	case errors.Is(err, dev.ErrNotInstalled) && os.Getenv("TASKS_TEST_REQUIRE_MINIO") == "":
		t.Log("MinIO is not installed, so files are in a folder, which never fails.")
		c.blobURL = testenv.Folder(t)
	case err != nil:
		t.Fatal(err)
	default:
		t.Cleanup(c.minio.Crash)
		id, key := c.minio.Credentials()
		t.Setenv("AWS_ACCESS_KEY_ID", id)
		t.Setenv("AWS_SECRET_ACCESS_KEY", key)
		t.Setenv("AWS_SESSION_TOKEN", "")
		c.blobURL = c.minio.URL("chaos")
	}
	if c.files, err = blob.Open(t.Context(), c.blobURL); err == nil {
		err = checks.Blob(c.files).Run(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (c *cluster) newNode(name, database string) (*node, []string) {
	n := &node{logPath: filepath.Join(c.t.ArtifactDir(), name+".log"), lease: lease}
	proxied := func(url, address string) string {
		link := startProxy(c.t, address)
		n.links = append(n.links, link)
		return strings.Replace(url, address, link.Listen, 1)
	}
	databaseURL, blobURL := proxied(c.postgres.URL(database), c.postgres.Addr()), c.blobURL
	n.commit, n.commitAnswer = addCommitTrap(c.t, n.links[0], "upstream"), addCommitTrap(c.t, n.links[0], "downstream")
	if c.minio != nil {
		blobURL = proxied(blobURL, c.minio.Addr())
	}
	return n, append(slices.Clone(hurried),
		"TASKS_DATABASE_URL="+databaseURL, "TASKS_REDIS_URL="+proxied(c.redis.URL(), c.redis.Addr()), "TASKS_BLOB_URL="+blobURL)
}
