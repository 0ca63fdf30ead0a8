package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestMigrate(t *testing.T) {
	t.Parallel()
	database := testenv.Postgres(t)
	pool, sh := testenv.Connect(t, database), newShell(t, "TASKS_DATABASE_URL="+database)
	for _, step := range []struct{ schema, want string }{{"tasks", "tasks"}, {"both", "center,tasks"}} {
		sh.run(0, "migrate", "--schema", step.schema)
		var got string
		must(t, pool.QueryRow(t.Context(),
			`SELECT string_agg(nspname, ',' ORDER BY nspname) FROM pg_namespace WHERE nspname IN ('center', 'tasks')`).Scan(&got))
		if got != step.want {
			t.Errorf("--schema %s gave %s", step.schema, got)
		}
	}
}

func TestServe(t *testing.T) {
	t.Parallel()
	var traced atomic.Bool
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if spans, _ := io.ReadAll(r.Body); r.URL.Path == "/v1/traces" && strings.Contains(string(spans), "taskcenter") {
			traced.Store(true)
		}
	}))
	defer collector.Close()
	env := []string{
		"TASKS_DATABASE_URL=" + testenv.Postgres(t), "TASKS_REDIS_URL=" + testenv.Redis(t), "TASKS_BLOB_URL=" + testenv.Folder(t),
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL,
	}
	newShell(t, env...).run(exitError, "serve").says(`^\{.*TASKS_JWT_SECRET or TASKS_JWKS_URL`)

	signing := []string{"TASKS_JWT_SECRET=" + strings.Repeat("s", 32), "TASKS_AUDIENCE=erp", "TASKS_ISSUER=accounts"}
	center := testenv.Start(t, append(env, signing...), binary(t), "serve", "--listen", "127.0.0.1:0", "--path-prefix", "/tasks")
	url := "http://" + awaitOutput(t, center, `"address":"([^"]+)"`) + "/tasks"
	sh := newShell(t, append(signing, "TASKS_URL="+url)...)
	token := strings.TrimSpace(sh.run(0, "token", "--user", "ana").stdout)
	sh.run(0, "list", "--token", token).says("There are none")
	sh.run(exitRefused, "list", "--token", sh.run(0, "token", "--user", "ana", "--audience", "other").stdout).says("(?i)audience")

	response, err := http.Get(url + "/auth/dev?token=" + token)
	must(t, err)
	if response.Body.Close(); response.StatusCode != http.StatusNotFound {
		t.Errorf("dev's sign-in link answered %s", response.Status)
	}

	center.Signal(syscall.SIGTERM)
	must(t, center.Wait())
	if !traced.Load() {
		t.Error("the collector got no span")
	}
	for line := range strings.Lines(center.Output()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("a log line is not JSON: %s", line)
		}
	}
}
