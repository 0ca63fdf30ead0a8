package e2e

import (
	"bytes"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Events and commands are deleted once delivered, so the test searches all that was
// ever sent to Postgres and Redis, rather than what they hold at the end.
func TestUsersTokenIsNeverStoredQueuedOrLogged(t *testing.T) {
	t.Parallel()
	var toPostgres, toRedis recording
	folder := t.TempDir()
	s := servers{toPostgres.tap(t, testenv.Postgres(t)), toRedis.tap(t, testenv.Redis(t)), blob.FolderURL(folder)}.start(t, "TASKS_LOG_LEVEL=debug")
	workers := []*testenv.Process{s.startWorker(budget), s.startWorker(ledger)}

	id := s.launchImport(budget, 1000)
	s.await(id, tasks.StatusCompletedWithErrors)
	s.await(s.launch(rest.Launch{Service: "budget", Definition: "lines.export"}), tasks.StatusCompleted)
	if _, err := s.client.Command(t.Context(), id, tasks.CommandPause); !rest.Refused(err) {
		t.Errorf("pausing an ended task gave %v", err)
	}
	asked := s.await(s.launch(rest.Launch{Service: "ledger", Definition: "ask"}), tasks.StatusCompleted)
	if string(asked.Result) != `"ana"` {
		t.Errorf("with its execution token, the task learnt that %s launched it", asked.Result)
	}

	var files strings.Builder
	s.check(fs.WalkDir(os.DirFS(folder), ".", func(path string, _ fs.DirEntry, _ error) error {
		// Neither a folder nor a working file that has just been removed can be read.
		content, _ := fs.ReadFile(os.DirFS(folder), path)
		files.WriteString(path + "\n" + string(content))
		return nil
	}))
	signature := s.client.Token[strings.LastIndexByte(s.client.Token, '.')+1:]
	for _, place := range []struct{ name, content, landmark string }{
		{"Postgres", toPostgres.String(), id},
		{"Redis", toRedis.String(), id},
		{"the files", files.String(), "Line 997"},
		{"the center's log", s.center.Output(), "the center is listening"},
		{"the workers' logs", workers[0].Output() + workers[1].Output(), "the worker is running"},
	} {
		if !strings.Contains(place.content, place.landmark) {
			t.Errorf("the search of %s is blind: it does not find %q", place.name, place.landmark)
		}
		if strings.Contains(place.content, signature) {
			t.Errorf("the user's token is in %s", place.name)
		}
	}
}

// recording keeps what clients send to a server, connection by connection.
type recording struct {
	mu   sync.Mutex
	sent [][]byte
}

// tap returns a URL that reaches the same server through the recording.
func (r *recording) tap(t *testing.T, serverURL string) string {
	location, err := url.Parse(serverURL)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.relay(client, location.Host)
		}
	}()
	return strings.Replace(serverURL, location.Host, listener.Addr().String(), 1)
}

func (r *recording) relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	r.mu.Lock()
	connection := len(r.sent)
	r.sent = append(r.sent, nil)
	r.mu.Unlock()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	_, _ = io.Copy(io.MultiWriter(track{r, connection}, server), client)
}

// track is one connection's part of a recording.
type track struct {
	*recording
	connection int
}

func (t track) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sent[t.connection] = append(t.sent[t.connection], p...)
	return len(p), nil
}

func (r *recording) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return string(bytes.Join(r.sent, nil))
}
