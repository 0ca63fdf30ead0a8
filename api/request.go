package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/google/uuid"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"golang.org/x/text/language"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// requestTimeout bounds the work of a request, apart from what it waits for or
// transfers by design.
const requestTimeout = 30 * time.Second

var requestIDPattern = regexp.MustCompile(`^[\w.:=+/-]{1,128}$`)

// request is one call. Fiber reuses its Ctx once the handler has returned.
type request struct {
	*fiber.Ctx

	// Both carry the trace. ctx ends after requestTimeout.
	ctx, noDeadline context.Context
	id              string
	// credential and userKey identify the caller, after authentication.
	credential store.Credential
	userKey    store.Key
	// sessionSecret is set where the caller is known by the session's cookie.
	sessionSecret string
	body          []byte
}

func (r *request) actor() tasks.Actor { return r.credential.Actor }

// locale is the language of the texts in the response.
func (r *request) locale() string {
	if locale := cmp.Or(r.Query("lang"), r.actor().Locale); locale != "" {
		return locale
	}
	if tags, _, err := language.ParseAcceptLanguage(r.Get(fiber.HeaderAcceptLanguage)); err == nil && len(tags) > 0 {
		return tags[0].String()
	}
	return "en"
}

func newRequest(ctx context.Context, c *fiber.Ctx) *request {
	r := &request{Ctx: c, ctx: ctx, noDeadline: ctx, id: c.Get(fiber.HeaderXRequestID)}
	if !requestIDPattern.MatchString(r.id) {
		r.id = uuid.NewString()
	}
	c.Set(fiber.HeaderXRequestID, r.id)
	c.Set(fiber.HeaderCacheControl, "no-store")
	c.Set(fiber.HeaderXContentTypeOptions, "nosniff")
	return r
}

// serveRoute wraps a route in all that every route gets.
func (s *Server) serveRoute(route route) fiber.Handler {
	return func(c *fiber.Ctx) error {
		began := time.Now()
		ctx, span := startSpan(s.life, c, route)
		defer span.End()
		r := newRequest(ctx, c)
		var cancel context.CancelFunc
		r.ctx, cancel = context.WithTimeout(ctx, requestTimeout+s.config.AnswerWait)
		defer cancel()

		if err := s.run(r, route); err != nil {
			s.respondWithError(r, err)
		}

		status, took := c.Response().StatusCode(), time.Since(began)
		span.SetAttributes(attribute.Int("http.response.status_code", status))
		if status >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, http.StatusText(status))
		}
		s.metrics.requests.WithLabelValues(route.method, route.path, strconv.Itoa(status)).Inc()
		s.metrics.durations.WithLabelValues(route.method, route.path).Observe(took.Seconds())
		// Never the URL: its query may hold a credential.
		s.config.Logger.DebugContext(ctx, "request", "method", route.method, "route", route.path, "status", status,
			"duration", took, "request_id", r.id, "tenant", r.actor().Tenant, "user", r.actor().ID)
		return nil
	}
}

func (s *Server) run(r *request, route route) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if route.access != anyone {
		if err := s.authenticate(r, route.access); err != nil {
			return err
		}
		if err := checkUser(r, r.actor()); err != nil {
			return err
		}
		release, ok := s.requests.Take(r.userKey)
		if !ok {
			return errTooManyRequests
		}
		defer release()
	}
	if coding := r.Get(fiber.HeaderContentEncoding); coding != "" && coding != "identity" {
		return errCompressed
	}
	if route.access != uploaders {
		if err := s.readBody(r, maxBodyBytes); err != nil {
			return err
		}
	}
	return route.handle(r)
}

// unrouted answers a request that no route took, or that could not be parsed.
func (s *Server) unrouted(c *fiber.Ctx, err error) error {
	answer := errMalformed
	if known, ok := errors.AsType[*fiber.Error](err); ok {
		answer = cmp.Or(map[int]*problemError{
			http.StatusNotFound:                    errNoRoute,
			http.StatusMethodNotAllowed:            errMethod,
			http.StatusRequestTimeout:              errSlowClient,
			http.StatusBadGateway:                  errSlowClient, // Fiber's word for other errors of the network
			http.StatusRequestHeaderFieldsTooLarge: errHeadersTooLarge,
		}[known.Code], answer)
		// The server reads a body's first kilobytes before any route sees it.
		if answer == errMalformed && strings.HasSuffix(known.Message, io.EOF.Error()) {
			answer = errCutOff
		}
	}
	s.respondWithError(newRequest(s.life, c), answer)
	return nil
}
