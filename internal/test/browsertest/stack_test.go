package browsertest

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

const (
	secret = "a secret that only these tests use"
	// Every test runs under a path prefix, where a wrong URL shows.
	prefix = "/tools/tasks"
)

var ana = tasks.Actor{Tenant: "acme", ID: "ana", Name: "Ana Ruiz", Roles: []string{"budget"}, Locale: "en"}

var boss = tasks.Actor{Tenant: "acme", ID: "luis", Name: "Luis Mora", Roles: []string{"budget", tasks.RoleAdmin}, Locale: "en"}

// stack is a center and the test owner's worker, in this process.
type stack struct {
	t          testing.TB
	url        string
	db         *pgxpool.Pool
	gate       gate
	config     api.Config
	stopCenter func()
}

func newStack(t testing.TB, configure ...func(*api.Config)) *stack {
	t.Helper()
	return startStack(t, tasks.Config{}, configure...)
}

// shortBatchStack is for a test that needs checkpoints in the middle of a small file: a
// batch that was held at the gate is the last before one. On a busy machine it is slow.
func shortBatchStack(t testing.TB) *stack {
	t.Helper()
	return startStack(t, tasks.Config{BatchRows: 50, BatchTime: 20 * time.Millisecond})
}

func startStack(t testing.TB, batches tasks.Config, configure ...func(*api.Config)) *stack {
	t.Helper()
	logger := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	s := &stack{t: t, config: api.Config{
		DatabaseURL: testenv.Postgres(t), RedisURL: testenv.Redis(t), BlobURL: testenv.Folder(t), Listen: testenv.FreeAddr(t),
		JWTSecret: secret, PathPrefix: prefix, DevSignIn: true, Logger: logger,
	}}
	for _, change := range configure {
		change(&s.config)
	}
	s.url = "http://" + s.config.Listen + prefix
	s.db = testenv.Connect(t, s.config.DatabaseURL)
	s.exec(schema + ";" + stockSchema)
	s.startCenter()

	owner, err := worker.New(t.Context(), tasks.Config{
		DatabaseURL: s.config.DatabaseURL, RedisURL: s.config.RedisURL, BlobURL: s.config.BlobURL, Logger: logger,
		Concurrency: 4, InlineRows: 50, BatchRows: batches.BatchRows, BatchTime: batches.BatchTime, DrainTimeout: time.Millisecond,
	}, budget(&s.gate))
	s.check(err)
	s.background(owner.Run)
	testenv.Eventually(t, "the owner's catalog", func() bool {
		var catalog struct{ Items []any }
		s.call(ana, http.MethodGet, "definitions", nil, &catalog)
		return len(catalog.Items) > 0
	})
	return s
}

func (s *stack) startCenter() {
	s.t.Helper()
	center, err := api.New(s.t.Context(), s.config)
	s.check(err)
	listener, err := net.Listen("tcp", s.config.Listen)
	s.check(err)
	s.stopCenter = s.background(func(ctx context.Context) error { return center.Serve(ctx, listener) })
}

func (s *stack) background(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := run(ctx); err != nil {
			s.t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}

func (s *stack) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stack) token(actor tasks.Actor) string {
	s.t.Helper()
	signed, err := token.Sign(secret, "taskcenter", actor, time.Hour, nil)
	s.check(err)
	return signed
}

// signIn opens the stand-alone page in a new browser.
func (s *stack) signIn(actor tasks.Actor) *browser {
	s.t.Helper()
	b := newBrowser(s.t)
	b.open(s.url + "/auth/dev?token=" + s.token(actor))
	b.see("header", actor.Name)
	return b
}

func (s *stack) exec(sql string, args ...any) {
	s.t.Helper()
	_, err := s.db.Exec(s.t.Context(), sql, args...)
	s.check(err)
}

func query[T any](s *stack, sql string, args ...any) (value T) {
	s.t.Helper()
	s.check(s.db.QueryRow(s.t.Context(), sql, args...).Scan(&value))
	return value
}

// call uses the REST API. A body that is a string goes as it is, and any other as JSON.
func (s *stack) call(actor tasks.Actor, method, path string, body, answer any) {
	s.t.Helper()
	data, err := json.Marshal(body)
	s.check(err)
	if raw, ok := body.(string); ok || body == nil {
		data = []byte(raw)
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+"/api/v1/"+path, bytes.NewReader(data))
	s.check(err)
	request.Header.Set("Authorization", "Bearer "+s.token(actor))
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	s.check(err)
	if response.StatusCode >= http.StatusBadRequest {
		s.t.Fatalf("%s %s: %s", method, path, data)
	}
	if answer != nil {
		s.check(json.Unmarshal(data, answer))
	}
}

type object = map[string]any

func (s *stack) launch(actor tasks.Actor, definition string, launch object) string {
	s.t.Helper()
	launch["service"], launch["definition"] = "budget", definition
	var task struct{ ID string }
	s.call(actor, http.MethodPost, "tasks", launch, &task)
	return task.ID
}

func (s *stack) importLines(actor tasks.Actor, name, content string) string {
	s.t.Helper()
	return s.importFile(actor, "lines.import", name, content, object{"params": object{"mode": "insert"}})
}

func (s *stack) importFile(actor tasks.Actor, definition, name, content string, launch object) string {
	s.t.Helper()
	var upload struct{ ID string }
	s.call(actor, http.MethodPost, "uploads?filename="+url.QueryEscape(name), content, &upload)
	launch["upload_id"] = upload.ID
	return s.launch(actor, definition, launch)
}

// wantValue fails the test unless a query gives the text.
func (s *stack) wantValue(want, sql string, args ...any) {
	s.t.Helper()
	if got := query[string](s, `SELECT coalesce((`+sql+`)::text, '')`, args...); got != want {
		s.t.Fatalf("%s gives %q, want %q", sql, got, want)
	}
}

func (s *stack) closePeriod(actor tasks.Actor, period string) string {
	s.t.Helper()
	return s.launch(actor, "period.close", object{"params": object{"period": period}, "subject": "period:" + period})
}

// await waits until the center shows a task in a state, with at least so many rows done.
func (s *stack) await(id string, status tasks.Status, rows int64) {
	s.t.Helper()
	testenv.Eventually(s.t, strings.ToLower(string(status))+" task", func() bool {
		var task struct {
			Status   tasks.Status
			Progress struct{ Processed int64 }
		}
		s.call(ana, http.MethodGet, "tasks/"+id, nil, &task)
		return task.Status == status && task.Progress.Processed >= rows
	})
}
