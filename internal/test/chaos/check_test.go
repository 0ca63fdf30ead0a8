package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	centerstore "github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// breach is a kind of broken guarantee.
type breach string

const (
	rowDoubled      breach = "a row is there twice"
	rowsWrong       breach = "rows are lost or wrong"
	countersWrong   breach = "the counters are wrong"
	exportWrong     breach = "an export is not exact"
	launchWrong     breach = "a launch did not make exactly one task"
	requestRefused  breach = "a sound request was refused"
	endWrong        breach = "a task has not ended as it should"
	historyWrong    breach = "a task's history is wrong"
	commandWrong    breach = "a command does not have one answer"
	projectionWrong breach = "the projection differs from the owner's state"
	leftover        breach = "something is left over"
	processWrong    breach = "a process misbehaved"
)

const takeoversByLock = "takeovers by advisory lock, before the lease lapsed"

type finding struct {
	breach breach
	detail string
}

type findings struct {
	mu   sync.Mutex
	list []finding
}

func (f *findings) add(b breach, format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.list = append(f.list, finding{b, fmt.Sprintf(format, args...)})
}

// checker reads the business tables, the API, both schemas, Redis and the store.
type checker struct {
	*cluster
	*findings
	work tally
}

func query[T any](c *checker, db *pgxpool.Pool, scan pgx.RowToFunc[T], sql string, args ...any) []T {
	rows, _ := db.Query(c.t.Context(), sql, args...)
	return must(pgx.CollectRows(rows, scan))(c)
}

// must ends the test where the checker itself cannot read.
func must[T any](value T, err error) func(*checker) T {
	return func(c *checker) T {
		c.t.Helper()
		if err != nil {
			c.t.Fatalf("the checker cannot read: %v\nit has found so far: %v", err, c.list)
		}
		return value
	}
}

// inFlight lists what has yet to be delivered or done.
func (c *checker) inFlight() (waiting []string) {
	note := func(what string, count int64) {
		if count > 0 {
			waiting = append(waiting, fmt.Sprint(count, " ", what))
		}
	}
	count := func(db *pgxpool.Pool, from string) {
		note("in "+from, query(c, db, pgx.RowTo[int64], `SELECT count(*) FROM `+from)[0])
	}
	count(c.centerDB, `center.commands WHERE answered_at IS NULL`)
	count(c.ownerDB, `tasks.runs WHERE coalesce(lease_until, ready_at, dispatched_at) IS NOT NULL`)
	count(c.ownerDB, `tasks.endings`)
	count(c.ownerDB, `tasks.cascades`)
	count(c.ownerDB, `tasks.outbox`)
	count(c.centerDB, `center.failed_events WHERE retry_at IS NOT NULL`)
	count(c.centerDB, `center.webhook_deliveries WHERE status = 'pending'`)
	for _, stream := range []string{eventStream, commandStream} {
		note("in "+stream, must(c.streams.XLen(c.t.Context(), stream).Result())(c))
	}
	for _, process := range c.terminated {
		if !hasEnded(process) {
			note("process that goes on after SIGTERM", 1)
		}
	}
	return waiting
}

// awaitRest waits until nothing is in flight, twice in a row: one look is not atomic.
func (c *checker) awaitRest(ctx context.Context) {
	// The pools' connections have not survived Postgres's crashes.
	c.ownerDB.Reset()
	c.centerDB.Reset()
	for quiet := 0; quiet < 2; {
		waiting := c.inFlight()
		if quiet++; len(waiting) > 0 {
			quiet = 0
		}
		if !loop.Sleep(ctx, 200*time.Millisecond, nil) && len(waiting) > 0 {
			c.add(leftover, "%s", strings.Join(waiting, "; "))
			return
		}
	}
}

func (c *checker) everything(jobs []*job) {
	views, resultKeys := map[string]*rest.Task{}, map[string]bool{}
	bySubject := map[string][]string{}
	for _, id := range query(c, c.ownerDB, pgx.RowTo[string], `SELECT id::text FROM tasks.runs ORDER BY runs.id`) {
		run := must(store.Load(c.t.Context(), c.ownerDB, "ledger", id))(c)
		views[id] = c.checkTask(run)
		bySubject[run.Subject] = append(bySubject[run.Subject], id)
		if run.ResultFile != nil {
			resultKeys[run.ResultFile.Key] = true
		}
		if run.Changes != nil && run.Changes.File != nil {
			resultKeys[run.Changes.File.Key] = true
		}
	}
	if listed := query(c, c.centerDB, pgx.RowTo[int], `SELECT count(*) FROM center.tasks`)[0]; listed != len(views) {
		c.add(projectionWrong, "the center has %d tasks, and the owner %d", listed, len(views))
	}
	for _, j := range jobs {
		answered := []string{j.id}
		if j.undoID != "" {
			answered = append(answered, j.undoID)
		}
		if slices.Sort(answered); !slices.Equal(bySubject[j.key], answered) {
			c.add(launchWrong, "%s was answered with tasks %q, and the owner has %v", j.key, answered, bySubject[j.key])
			continue
		}
		c.checkJob(j, views[j.id], views[j.undoID])
	}
	c.checkSchedules()
	c.checkStore(resultKeys)
	for _, key := range query(c, c.centerDB, pgx.RowTo[string], `SELECT key || ': ' || error FROM center.failed_events`) {
		if c.work["dead letters"]++; !strings.HasPrefix(key, garbledKey) {
			c.add(projectionWrong, "a sound event is a dead letter: %s", key)
		}
	}
	for _, n := range c.nodes {
		c.checkLog(n)
	}
}

// checkStore allows the results, the records of changes, the uploads that the center will expire,
// and the object of a readiness check whose center was killed.
func (c *checker) checkStore(known map[string]bool) {
	for _, id := range query(c, c.centerDB, pgx.RowTo[string], `SELECT id::text FROM center.uploads`) {
		known[centerstore.UploadKey(id)] = true
	}
	for _, key := range must(c.files.List(c.t.Context(), ""))(c) {
		if !known[key] && !strings.HasPrefix(key, "~check/") {
			c.add(leftover, "%s is in the object store", key)
		}
	}
}

// checkLog looks for crashes, data races, and outages that cost a task an attempt.
func (c *checker) checkLog(n *node) {
	log := string(must(os.ReadFile(n.logPath))(c))
	for _, sign := range []string{"\npanic: ", "\nfatal error: ", "WARNING: DATA RACE"} {
		if at := strings.Index(log, sign); at >= 0 {
			c.add(processWrong, "%s: %.4000s", filepath.Base(n.logPath), log[at:])
		}
	}
	for text := range strings.Lines(log) {
		var line struct {
			Msg, Error  string
			LeaseLapsed bool `json:"lease_lapsed"`
		}
		if json.Unmarshal([]byte(text), &line) != nil {
			continue
		}
		switch line.Msg {
		case "took a task back from a worker that went silent":
			if c.work["takeovers"]++; !line.LeaseLapsed {
				c.work[takeoversByLock]++
			}
		case "an attempt failed":
			expected := []string{"trapped", "ran longer than its limit", "takes all rows or none"}
			if !slices.ContainsFunc(expected, func(cause string) bool { return strings.Contains(line.Error, cause) }) {
				c.add(processWrong, "an attempt failed through no fault of its handler: %s", text)
			}
		}
	}
}
