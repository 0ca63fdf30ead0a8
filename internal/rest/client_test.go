package rest_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The tests of cmd/taskcenter run this client against a real center. These
// cover what a healthy center never does.

func serve(t *testing.T, handler http.HandlerFunc) *rest.Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &rest.Client{URL: server.URL, Token: "token"}
}

func TestWaitOutlastsAnOutageAndAPendingCommand(t *testing.T) {
	const last = `{"status":"COMPLETED","from_a_newer_center":1}`
	var calls atomic.Int32
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			http.Error(w, "<h1>Bad Gateway</h1>", http.StatusBadGateway)
		case 3:
			fmt.Fprint(w, `{"status":"FAILED","pending_command":"retry"}`)
		default:
			fmt.Fprint(w, last)
		}
	})
	watched := 0
	task, err := client.Wait(t.Context(), "id", func(*rest.Task) { watched++ })
	if err != nil || task.Status != tasks.StatusCompleted || watched != 1 {
		t.Fatalf("got %+v, %v, after watching %d times", task, err, watched)
	}
	if text, err := json.Marshal(rest.AsReceived(task)); string(text) != last {
		t.Errorf("the task marshals to %s, %v", text, err)
	}
}

func TestWaitGivesUpOnARefusal(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"detail":"The token has expired.","code":"expired"}`, http.StatusUnauthorized)
	})
	_, err := client.Wait(t.Context(), "id", nil)
	if problem, ok := errors.AsType[*rest.Problem](err); !ok || problem.Code != "expired" || !rest.Refused(err) {
		t.Errorf("got %v", err)
	}
}

func TestPagesKeepTheFilterUnderAPathPrefix(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.RequestURI {
		case "/tc/api/v1/tasks?q=a%26b":
			fmt.Fprint(w, `{"items":[{"id":"1"},{"id":"2"}],"next_cursor":"c"}`)
		case "/tc/api/v1/tasks?cursor=c&q=a%26b":
			fmt.Fprint(w, `{"items":[{"id":"3"}],"next_cursor":null}`)
		default:
			t.Errorf("asked for %s", r.RequestURI)
		}
	})
	client.URL += "/tc/"
	for limit, want := range map[int]int{0: 3, 1: 1, 5: 3} {
		found, err := rest.Collect(client.Tasks(t.Context(), url.Values{"q": {"a&b"}, "kind": {""}}), limit)
		if len(found) != want || err != nil {
			t.Errorf("limit %d gave %d tasks, %v", limit, len(found), err)
		}
	}
}

func TestCutOffDownloadIsAnError(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "100")
		fmt.Fprint(w, "half")
	})
	file, err := client.Result(t.Context(), "id")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := io.ReadAll(file); err == nil {
		t.Error("the read ended well")
	}
}

func TestWrongAddress(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	for address, want := range map[string]string{client.URL: "as a Task Center does", "localhost:8080": "such as http://"} {
		client.URL = address
		if _, err := client.Definitions(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
