package api

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/center/live"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/rest"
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
	scopes := []store.Scope{scope}
	if r.QueryBool("with_shared") && !scope.Shared {
		scopes = append(scopes, store.Scope{Actor: r.actor(), Shared: true})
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
	feed := eventFeed{viewer: s.viewer(r), scopes: scopes, expiresAt: r.credential.ExpiresAt, gone: r.whileConnected().Done(), draining: s.draining}
	secret := r.sessionSecret
	r.Response().SetBodyStreamWriter(func(w *bufio.Writer) {
		defer release()
		if secret != "" {
			var unwatch func()
			feed.mayBeSignedOut, unwatch = s.hub.Watch(store.KeyOf(secret))
			defer unwatch()
			feed.mayBeSignedOut.Raise() // the session may have ended before the watch began
			feed.checkSession = func() error {
				ctx, cancel := context.WithTimeout(s.life, requestTimeout)
				defer cancel()
				_, err := s.store.Credential(ctx, sessionPurpose, secret)
				return err
			}
		}
		s.metrics.streams.Inc()
		defer s.metrics.streams.Dec()
		stream, stop := s.hub.Open(scopes...)
		defer stop()
		feed.run(w, stream)
	})
	return nil
}

// eventFeed is what a stream keeps of its request.
type eventFeed struct {
	viewer         viewer
	scopes         []store.Scope
	expiresAt      time.Time
	gone, draining <-chan struct{}
	// These two are nil for a bearer token, which cannot be revoked.
	mayBeSignedOut loop.Signal
	checkSession   func() error
}

// run leaves write errors to Flush, which reports the first.
func (f eventFeed) run(w *bufio.Writer, stream *live.Stream) {
	expiry, ping := time.After(time.Until(f.expiresAt)), time.Tick(pingEvery)
	for {
		select {
		case <-stream.Ready:
			if len(f.mayBeSignedOut) > 0 { // nothing is sent until the session has been checked
				stream.Ready.Raise()
				continue
			}
			f.send(w, stream)
		case <-f.mayBeSignedOut:
			if err := f.checkSession(); err != nil {
				// After an outage the client connects again, and is checked then.
				if errors.Is(err, store.ErrNotFound) {
					writeEvent(w, "expired", struct{}{})
				}
				return
			}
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
		if slices.ContainsFunc(f.scopes, func(scope store.Scope) bool { return scope.Lists(task) }) {
			writeEvent(w, "task", f.viewer.task(task))
		} else {
			writeEvent(w, "removed", rest.Removed{ID: task.ID})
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
