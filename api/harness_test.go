package api

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestMain(m *testing.M) {
	rememberTimeout = 10 * time.Second
	testenv.Main(m)
}

const (
	testSecret = "a secret that only these tests know"
	// patient is an AnswerWait that a loaded machine does not use up, and
	// impatient one for tests in which no owner answers.
	patient, impatient = time.Minute, 50 * time.Millisecond
)

var (
	ana      = tasks.Actor{Tenant: "acme", Company: "north", ID: "ana", Name: "Ana", Roles: []string{"budget"}}
	bob      = tasks.Actor{Tenant: "acme", Company: "north", ID: "bob", Roles: []string{"budget"}}
	admin    = tasks.Actor{Tenant: "acme", Company: "south", ID: "root", Roles: []string{"budget", tasks.RoleAdmin}}
	operator = tasks.Actor{Tenant: "acme", Company: "north", ID: "olga", Roles: []string{tasks.RoleOperator}}
)

// center is a running Server, whose every response is checked against openapi.yaml.
type center struct {
	*Server

	t      testing.TB
	url    string
	client *http.Client
	log    *lockedBuffer
	stop   func()
}

// start runs a center on servers of its own, unless config names others.
func start(t testing.TB, config Config) *center {
	t.Helper()
	if config.DatabaseURL == "" {
		config.DatabaseURL = testenv.Postgres(t) + "&pool_max_conns=4"
	}
	if config.RedisURL == "" {
		config.RedisURL = testenv.Redis(t)
	}
	if config.BlobURL == "" {
		config.BlobURL = testenv.Folder(t)
	}
	if config.JWKSURL == "" {
		config.JWTSecret = testSecret
	}
	log := &lockedBuffer{}
	config.AnswerWait = cmp.Or(config.AnswerWait, patient)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	server, err := New(t.Context(), config)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener) }()
	c := &center{Server: server, t: t, url: "http://" + listener.Addr().String() + server.config.PathPrefix, log: log}
	c.client = &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 16},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	c.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Errorf("Serve returned %v", err)
		}
	})
	t.Cleanup(func() {
		c.client.CloseIdleConnections()
		c.stop()
		for line := range strings.Lines(log.String()) {
			if t.Failed() && !strings.Contains(line, "level=DEBUG") {
				t.Log(line)
			}
		}
	})
	return c
}

// replica starts another center on the same servers.
func (c *center) replica() *center { return start(c.t, c.config) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type lockedBuffer struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.text.String()
}

// caller sends requests with the same headers.
type caller struct {
	*center

	header http.Header
}

func (c *center) anonymous() caller { return caller{c, http.Header{}} }

func (c *center) as(actor tasks.Actor) caller { return c.bearing(c.token(actor, time.Hour)) }

func (c *center) bearing(token string) caller {
	return c.anonymous().with("Authorization", "Bearer "+token)
}

func (c *center) token(actor tasks.Actor, ttl time.Duration) string {
	signed, err := token.Sign(testSecret, "taskcenter", actor, ttl, nil)
	must(c.t, err)
	return signed
}

func (c caller) with(name, value string) caller {
	c.header = c.header.Clone()
	c.header.Set(name, value)
	return c
}

type object = map[string]any

// open sends a request. A path that starts with a slash is under the center's
// base URL, and any other under the API's. A body is text, a reader or JSON.
func (c caller) open(method, path string, body any) (*http.Response, error) {
	if !strings.HasPrefix(path, "/") {
		path = apiRoot + "/" + path
	}
	content, _ := body.(io.Reader)
	if text, ok := body.(string); ok {
		content = strings.NewReader(text)
	} else if content == nil && body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, content)
	if err != nil {
		return nil, err
	}
	request.Header = c.header.Clone()
	return c.client.Do(request)
}

// do may be called from any goroutine.
func (c caller) do(method, path string, body any) *reply {
	c.t.Helper()
	answer := &reply{t: c.t, what: method + " " + path, Response: &http.Response{}}
	response, err := c.open(method, path, body)
	if err == nil {
		defer response.Body.Close()
		answer.Response = response
		answer.body, err = io.ReadAll(response.Body)
	}
	if _, measuring := c.t.(*testing.B); err == nil && !measuring {
		err = conforms(c.config.PathPrefix, response, answer.body)
	}
	if err != nil {
		c.t.Errorf("%s: %v", answer.what, err)
	}
	return answer
}

func (c caller) get(path string) *reply { c.t.Helper(); return c.do(http.MethodGet, path, nil) }
func (c caller) post(path string, body any) *reply {
	c.t.Helper()
	return c.do(http.MethodPost, path, body)
}
func (c caller) delete(path string) *reply { c.t.Helper(); return c.do(http.MethodDelete, path, nil) }

// begin posts in the background, for a request that waits for the owner.
func (c caller) begin(path string, body any) <-chan *reply {
	answer := make(chan *reply, 1)
	go func() { answer <- c.post(path, body) }()
	return answer
}

func (c caller) upload(name, content string) string {
	c.t.Helper()
	return c.post("uploads?filename="+name, content).is(http.StatusCreated).text("id")
}

// until polls a path until a field has a value.
func (c caller) until(path, field string, want any) *reply {
	c.t.Helper()
	var last *reply
	testenv.Eventually(c.t, path+" has "+field+" = "+asJSON(want), func() bool {
		last = c.get(path)
		return asJSON(last.at(field)) == asJSON(want)
	})
	return last
}

// dial opens a raw connection, and sends the head of a request as ana. status
// reads the next response, and is 0 where the connection has ended.
func (c *center) dial(line string, headers ...string) (conn *net.TCPConn, status func() int) {
	c.t.Helper()
	raw, err := net.Dial("tcp", strings.TrimPrefix(c.url, "http://"))
	must(c.t, err)
	conn, _ = raw.(*net.TCPConn)
	c.t.Cleanup(func() { _ = conn.Close() })
	must(c.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	head := append([]string{line + " HTTP/1.1", "Host: center", "Authorization: Bearer " + c.token(ana, time.Hour)}, headers...)
	send(c.t, conn, strings.Join(head, "\r\n")+"\r\n\r\n")
	reader := bufio.NewReader(conn)
	return conn, func() int {
		response, err := http.ReadResponse(reader, nil)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		_, _ = io.Copy(io.Discard, response.Body)
		return response.StatusCode
	}
}

func send(t testing.TB, conn net.Conn, text string) {
	t.Helper()
	_, err := io.WriteString(conn, text)
	must(t, err)
}
