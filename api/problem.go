package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/gofiber/fiber/v2"
	"go.opentelemetry.io/otel/trace"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/center/auth"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var problemTypes = map[int]string{
	http.StatusBadRequest:                   "bad-request",
	http.StatusUnauthorized:                 "unauthorized",
	http.StatusForbidden:                    "forbidden",
	http.StatusNotFound:                     "not-found",
	http.StatusMethodNotAllowed:             "method-not-allowed",
	http.StatusRequestTimeout:               "timeout",
	http.StatusConflict:                     "conflict",
	http.StatusGone:                         "gone",
	http.StatusRequestEntityTooLarge:        "too-large",
	http.StatusUnsupportedMediaType:         "unsupported-media-type",
	http.StatusRequestedRangeNotSatisfiable: "range-not-satisfiable",
	http.StatusUnprocessableEntity:          "invalid",
	http.StatusTooManyRequests:              "too-many-requests",
	http.StatusRequestHeaderFieldsTooLarge:  "too-large",
	http.StatusInternalServerError:          "internal",
	http.StatusServiceUnavailable:           "unavailable",
}

// problemError is an error that is fit to show.
type problemError struct {
	status      int
	code        string
	detail      tasks.Text
	otherTaskID string
}

func problem(status int, code, english, spanish, russian string) *problemError {
	return &problemError{status: status, code: code, detail: tasks.Text{"en": english, "es": spanish, "ru": russian}}
}

func (p *problemError) Error() string { return p.detail.String() }

// with fills in the detail.
func (p *problemError) with(args ...any) *problemError {
	return &problemError{status: p.status, code: p.code, detail: p.detail.With(args...)}
}

// as changes the status.
func (p *problemError) as(status int) *problemError {
	return &problemError{status: status, code: p.code, detail: p.detail}
}

// refusalProblem gives what the owner does not have the status missing: the
// caller's URL was right, so it is no 404.
func refusalProblem(refusal *tasks.Refusal, missing int) *problemError {
	status := map[tasks.Reason]int{
		tasks.ErrForbidden: http.StatusForbidden, tasks.ErrConflict: http.StatusConflict, tasks.ErrNotFound: missing,
	}[refusal.Reason]
	return &problemError{
		status: cmp.Or(status, http.StatusUnprocessableEntity), code: cmp.Or(refusal.Code, string(refusal.Reason)),
		detail: refusal.Message, otherTaskID: refusal.OtherTaskID,
	}
}

// respondWithError sends a problem. The text of any other error goes only to the
// log, since it may hold SQL, a path or a secret.
func (s *Server) respondWithError(r *request, err error) {
	answer, known := errors.AsType[*problemError](err)
	failure, failed := errors.AsType[*tasks.Failure](err)
	switch {
	case known:
	case failed:
		answer = &problemError{status: http.StatusUnprocessableEntity, code: failure.Code, detail: failure.Message}
	default:
		answer = errInternal.with(r.id)
		switch {
		case blob.IsNoSpace(err):
			answer = errNoSpace
		case errors.Is(err, blob.ErrDenied):
			answer = errStoreDenied
		case isOutage(err):
			answer = errUnavailable
		}
		// A request is cancelled by its client's leaving, or by a shutdown.
		if !errors.Is(err, context.Canceled) {
			s.logError(r, "a request failed", err)
		}
	}
	switch answer.status {
	case http.StatusUnauthorized:
		r.Set(fiber.HeaderWWWAuthenticate, "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		r.Set(fiber.HeaderRetryAfter, "1")
	}
	if s.wantsPage(r) {
		s.sendProblemPage(r, answer)
		return
	}
	_ = r.Status(answer.status).JSON(rest.Problem{ // plain strings always encode
		Type: "/problems/" + problemTypes[answer.status], Title: http.StatusText(answer.status), Status: answer.status,
		Detail: answer.detail.In(r.locale()), Code: answer.code, RequestID: r.id, OtherTaskID: answer.otherTaskID,
	}, "application/problem+json")
}

func isOutage(err error) bool {
	return store.IsOutage(err) || errors.Is(err, blob.ErrUnavailable) || errors.Is(err, auth.ErrUnavailable) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, context.Canceled)
}

func (s *Server) logError(r *request, message string, err error) {
	s.config.Logger.ErrorContext(r.ctx, message, "method", r.Method(), "route", r.Route().Path,
		"request_id", r.id, "trace_id", trace.SpanContextFromContext(r.ctx).TraceID().String(), "error", err)
}

// notFoundAs turns the store's "not found" into a problem that says what was not found.
func notFoundAs(err error, missing *problemError) error {
	if errors.Is(err, store.ErrNotFound) {
		return missing
	}
	return err
}
