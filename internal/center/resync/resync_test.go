package resync_test

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/stacktest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type number struct {
	N int `col:"n"`
}

// picky rejects even numbers, and fails at 5 until table mended has a row.
var picky = tasks.Import[number, tasks.None]{
	Name: "picky", Roles: []string{"clerk"},
	Row: func(ctx context.Context, _ *tasks.Run[tasks.None], tx *tasks.Tx, row number) error {
		var mended bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (TABLE mended)`).Scan(&mended); err != nil {
			return err
		}
		switch {
		case row.N == 5 && !mended:
			return tasks.Fail("not mended")
		case row.N == 99:
			return tasks.Snooze(time.Hour)
		case row.N%2 == 0:
			return tasks.Reject("even")
		}
		return nil
	},
}

// site is a center and an owner, each with a database of its own.
type site struct {
	t                        *testing.T
	center, owner            string
	redis, files, executable string
	client                   *rest.Client
	stop                     func()
}

func newSite(t *testing.T) *site {
	t.Helper()
	t.Parallel()
	s := &site{
		t: t, center: testenv.Postgres(t), owner: testenv.Postgres(t), redis: testenv.Redis(t), files: testenv.Folder(t),
		executable: testenv.Binary(t, "./cmd/taskcenter"),
	}
	s.onOwner(`CREATE TABLE mended ()`)
	s.start()
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) onOwner(sql string) {
	s.t.Helper()
	_, err := testenv.Connect(s.t, s.owner).Exec(s.t.Context(), sql)
	s.must(err)
}

func (s *site) start() {
	s.client, s.stop = stacktest.Start(s.t, s.center, tasks.Config{DatabaseURL: s.owner, RedisURL: s.redis, BlobURL: s.files, BatchRows: 1},
		tasks.Service{Name: "owner", Definitions: []tasks.Definition{picky}})
}

// backUp returns a new database with what pg_dump saw of the given one.
func (s *site) backUp(database string) string {
	s.t.Helper()
	restored := testenv.Postgres(s.t)
	output, err := exec.Command("bash", "-c", `set -o pipefail; pg_dump "$0" | psql -q -v ON_ERROR_STOP=1 "$1"`, database, restored).CombinedOutput()
	if err != nil {
		s.t.Fatalf("%v: %s", err, output)
	}
	return restored
}

func (s *site) importing(numbers string) string {
	s.t.Helper()
	content := "n\n" + strings.ReplaceAll(numbers, " ", "\n")
	upload, err := s.client.Upload(s.t.Context(), "n.csv", strings.NewReader(content), int64(len(content)))
	s.must(err)
	task, err := s.client.Launch(s.t.Context(), rest.Launch{Service: "owner", Definition: "picky", UploadID: upload.ID})
	s.must(err)
	return task.ID
}

func (s *site) retry(id string) {
	s.t.Helper()
	s.onOwner(`INSERT INTO mended DEFAULT VALUES`)
	_, err := s.client.Command(s.t.Context(), id, tasks.CommandRetry)
	s.must(err)
}

// shows waits until the center describes the task as wanted.
func (s *site) shows(id, want string) {
	s.t.Helper()
	var last string
	testenv.Eventually(s.t, want, func() bool {
		task, err := s.client.Task(s.t.Context(), id)
		if err != nil {
			return false
		}
		listed, _ := rest.Collect(s.client.Errors(s.t.Context(), id), 100)
		got := fmt.Sprintf("%s %d+%d listed=%d expired=%t", task.Status, task.Progress.Succeeded, task.Progress.Rejected, len(listed), task.Expired)
		if got != last {
			last = got
			s.t.Log(got)
		}
		return got == want
	})
}

func (s *site) resync(want string) {
	s.t.Helper()
	var output []byte
	testenv.Eventually(s.t, "a worker's heartbeat", func() bool {
		output, _ = exec.Command(s.executable, "resync", "--database-url", s.center, "--redis-url", s.redis).CombinedOutput()
		return !strings.Contains(string(output), "no worker running")
	})
	if !strings.Contains(string(output), want) {
		s.t.Fatalf("resync printed %s", output)
	}
}

const (
	stuck    = "FAILED 2+2 listed=2 expired=false"
	finished = "COMPLETED_WITH_ERRORS 3+3 listed=3 expired=false"
)

func TestAfterTheOwnerIsRestored(t *testing.T) {
	s := newSite(t)
	old := s.importing("1 2 3 4 5 6")
	s.shows(old, stuck)
	backup := s.backUp(s.owner)
	s.retry(old)
	s.shows(old, finished)
	ended, unfinished := s.importing("1"), s.importing("1 99")
	s.shows(ended, "COMPLETED 1+0 listed=0 expired=false")
	s.shows(unfinished, "RUNNING 1+0 listed=0 expired=false")

	s.stop()
	s.owner = backup
	s.start()
	s.resync("1 tasks restated; of those it no longer has, 1 unfinished are now FAILED and 1 ended are expired")
	s.shows(old, stuck)
	s.shows(ended, "COMPLETED 1+0 listed=0 expired=true")
	s.shows(unfinished, "FAILED 1+0 listed=0 expired=true")
	s.retry(old)
	s.shows(old, finished)
}

func TestAfterTheCenterIsRestored(t *testing.T) {
	s := newSite(t)
	old := s.importing("1 2 3 4 5 6")
	s.shows(old, stuck)
	backup := s.backUp(s.center)
	s.retry(old)
	newer := s.importing("1 2")
	s.shows(old, finished)
	s.shows(newer, "COMPLETED_WITH_ERRORS 1+1 listed=1 expired=false")
	owner := testenv.Connect(t, s.owner)
	testenv.Eventually(t, "an empty outbox", func() (empty bool) {
		s.must(owner.QueryRow(t.Context(), `SELECT NOT EXISTS (TABLE tasks.outbox)`).Scan(&empty))
		return empty
	})

	s.stop()
	s.center = backup
	s.start()
	s.shows(old, stuck)
	s.resync("2 tasks restated")
	s.shows(old, finished)
	s.shows(newer, "COMPLETED_WITH_ERRORS 1+1 listed=1 expired=false")
}
