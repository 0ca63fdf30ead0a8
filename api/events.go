package api

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/centerstore"
	"github.com/taskcenter-go/taskcenter/internal/live"
)

// Proxies cut a stream that is silent for long.
const pingEvery = 15 * time.Second

// takeStream spends one of the caller's streams and transfers.
func (s *Server) takeStream(r *request) (release func(), err error) {
	release, ok := s.streams.Take(r.userKey)
	if !ok {
		return nil, errTooManyStreams.with(s.config.MaxStreams)
	}
	return release, nil
}

func (s *Server) streamEvents(r *request) error {
	scope, err := r.scope()
	if err != nil {
		return err
	}
	if r.Method() == http.MethodHead {
		r.Set(fiber.HeaderContentType, "text/event-stream")
		return nil
	}
	release, err := s.takeStream(r)
	if err != nil {
		return err
	}
	r.Set(fiber.HeaderContentType, "text/event-stream")
	r.Set("X-Accel-Buffering", "no")
	feed := eventFeed{viewer: s.viewer(r), scope: scope, expiresAt: r.pass.ExpiresAt, gone: r.whileConnected().Done(), draining: s.draining}
	r.Response().SetBodyStreamWriter(func(w *bufio.Writer) {
		defer release()
		s.metrics.streams.Inc()
		defer s.metrics.streams.Dec()
		stream, stop := s.hub.Open(scope)
		defer stop()
		feed.run(w, stream)
	})
	return nil
}

// eventFeed is what a stream keeps of its request.
type eventFeed struct {
	viewer         viewer
	scope          centerstore.Scope
	expiresAt      time.Time
	gone, draining <-chan struct{}
}

// run leaves write errors to Flush, which reports the first.
func (f eventFeed) run(w *bufio.Writer, stream *live.Stream) {
	expiry, ping := time.After(time.Until(f.expiresAt)), time.Tick(pingEvery)
	for {
		select {
		case <-stream.Ready:
			f.send(w, stream)
		case <-ping:
			_, _ = w.WriteString(": ping\n\n")
		case <-expiry:
			writeEvent(w, "expired", struct{}{})
			return
		case <-f.gone:
			return
		case <-f.draining:
			return
		}
		if w.Flush() != nil {
			return
		}
	}
}

func (f eventFeed) send(w *bufio.Writer, stream *live.Stream) {
	gap, changed := stream.Take()
	if gap {
		writeEvent(w, "reset", struct{}{})
	}
	for _, task := range changed {
		if f.scope.Lists(task) {
			writeEvent(w, "task", f.viewer.task(task))
		} else {
			writeEvent(w, "removed", fiber.Map{"id": task.ID})
		}
	}
}

// writeEvent relies on JSON having no raw line break, so users' text cannot
// begin an event.
func writeEvent(w *bufio.Writer, name string, data any) {
	encoded, err := json.Marshal(data)
	if err != nil {
		name, encoded = "reset", []byte("{}")
	}
	_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, encoded)
}
