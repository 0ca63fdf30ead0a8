package engine

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

const (
	// A worker whose lock stays free this long is taken for dead. A live one that has
	// lost its connection takes the lock again well before that.
	deadAfter     = 2 * time.Second
	lockPingEvery = 500 * time.Millisecond
)

// workerLock finds dead workers sooner than their leases would. Each worker holds a
// session advisory lock, which Postgres frees as soon as its connection closes. A
// false alarm is safe, since the epoch keeps the old attempt from committing.
type workerLock struct {
	// held is this worker's key while it holds the lock, and otherwise 0.
	held atomic.Int64

	mu sync.Mutex
	// freeSince has the claims of the workers whose lock was free at the last look.
	freeSince map[store.Claim]time.Time
}

// confirm returns the orphans whose lease has lapsed, or whose worker's lock has
// been free at every look for deadAfter.
func (w *workerLock) confirm(orphans []store.Orphan, now time.Time) (confirmed []store.Orphan) {
	w.mu.Lock()
	defer w.mu.Unlock()
	freeSince := make(map[store.Claim]time.Time, len(orphans))
	for _, orphan := range orphans {
		freeSince[orphan.Claim] = cmp.Or(w.freeSince[orphan.Claim], now)
		if orphan.Lapsed || now.Sub(freeSince[orphan.Claim]) >= deadAfter {
			confirmed = append(confirmed, orphan)
		}
	}
	w.freeSince = freeSince
	return confirmed
}

// HoldWorkerLock holds this worker's lock, on a connection of its own, until release
// is called. It returns after its first try, so that the first claims carry the lock.
func (e *Engine) HoldWorkerLock(ctx context.Context) (release func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	key, tried, ended := rand.Int64()|1, make(chan struct{}), make(chan struct{})
	markTried := sync.OnceFunc(func() { close(tried) })
	go func() {
		defer close(ended)
		loop.Loop{Name: "the worker's advisory lock", Logger: e.Logger}.Run(ctx, func(ctx context.Context) error {
			defer markTried()
			err := e.holdLockOnce(ctx, key, markTried)
			if errors.Is(err, errPooled) {
				e.Logger.InfoContext(ctx, "Postgres is behind a connection pooler, so if this worker dies, its tasks wait for their leases to run out")
				cancel()
			}
			return err
		})
	}()
	<-tried
	return func() { cancel(); <-ended }
}

var errPooled = errors.New("the connection has no session of its own")

// holdLockOnce returns when its connection is lost.
func (e *Engine) holdLockOnce(ctx context.Context, key int64, locked func()) error {
	connecting, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	config := e.Control.Config().ConnConfig
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	conn, err := pgx.ConnectConfig(connecting, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	// A pooler such as PgBouncer reports a process id of its own making.
	var pid uint32
	if err := conn.QueryRow(connecting, `SELECT pg_backend_pid()`).Scan(&pid); err != nil || pid != conn.PgConn().PID() {
		return cmp.Or(err, errPooled)
	}
	if _, err := conn.Exec(connecting, `SELECT pg_advisory_lock($1)`, key); err != nil {
		return err
	}
	e.workerLock.held.Store(key)
	defer e.workerLock.held.Store(0)
	locked()
	for err == nil && loop.Sleep(ctx, lockPingEvery, nil) {
		pinging, cancel := context.WithTimeout(ctx, e.Config.Lease)
		err = conn.Ping(pinging)
		cancel()
	}
	return err
}
