package api

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/center/auth"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
)

const (
	callbackPath = "/auth/callback"
	// Each attempt has a cookie of its own, named by this and its state, so that
	// several windows can sign in at once.
	attemptCookie   = "taskcenter_sign_in_"
	attemptLifetime = 10 * time.Minute
	// More could fill the room that a request has for its headers.
	maxAttempts = 6
)

// A sign-in can only lead to the center's own pages.
var returnPattern = regexp.MustCompile(`^(#[!-~]{0,1000}|admin/queues)$`)

// signInAttempt travels in a cookie, so any replica can finish what another began.
type signInAttempt struct {
	auth.Attempt

	ReturnTo string `json:"return_to"`
}

func (s *Server) redirectURL(r *request) string {
	return cmp.Or(s.config.OIDCRedirectURL, r.BaseURL()+s.config.PathPrefix+callbackPath)
}

func (s *Server) toPage(r *request, view string) error {
	if !returnPattern.MatchString(view) {
		view = ""
	}
	r.Set(fiber.HeaderReferrerPolicy, "no-referrer")
	return r.Redirect(s.config.PathPrefix+"/"+view, http.StatusSeeOther)
}

func (s *Server) failSignIn(r *request, reason string, cause error) error {
	if errors.Is(cause, auth.ErrUnavailable) {
		reason = "provider_unavailable"
	}
	if claim, ok := errors.AsType[*auth.ClaimError](cause); ok && claim.SeveralValues {
		reason = "several_values"
	}
	s.config.Logger.WarnContext(r.ctx, "a sign-in failed", "reason", reason, "request_id", r.id, "error", cause)
	return s.toPage(r, "#/?sign_in_error="+reason)
}

func (s *Server) startSignIn(r *request) error {
	if s.oidc == nil {
		return errNoRoute
	}
	page, attempt, err := s.oidc.Start(r.ctx, s.redirectURL(r))
	if err != nil {
		return s.failSignIn(r, "provider_unavailable", err)
	}
	s.dropOldestAttempts(r)
	packed := pack(signInAttempt{attempt, returnPattern.FindString(r.Query("return_to"))})
	s.setCookie(r, attemptCookie+attempt.State, packed, time.Now().Add(attemptLifetime))
	return r.Redirect(page, http.StatusSeeOther)
}

// dropOldestAttempts makes room for one more. A browser sends its oldest cookies first.
func (s *Server) dropOldestAttempts(r *request) {
	var names []string
	r.Request().Header.VisitAllCookie(func(name, _ []byte) {
		if strings.HasPrefix(string(name), attemptCookie) {
			names = append(names, string(name))
		}
	})
	for ; len(names) >= maxAttempts; names = names[1:] {
		s.clearCookie(r, names[0])
	}
}

func (s *Server) finishSignIn(r *request) error {
	if s.oidc == nil {
		return errNoRoute
	}
	var attempt signInAttempt
	state := r.Query("state")
	if !unpack(r.Cookies(attemptCookie+state), &attempt) || state == "" || attempt.State != state {
		return s.failSignIn(r, "expired", errors.New("this browser began no such sign-in"))
	}
	s.clearCookie(r, attemptCookie+state)
	if refusal := r.Query("error"); refusal != "" {
		return s.failSignIn(r, "denied", errors.New(refusal))
	}
	signedIn, err := s.oidc.Finish(r.ctx, s.redirectURL(r), r.Query("code"), attempt.Attempt)
	if err != nil {
		return s.failSignIn(r, "invalid_token", err)
	}
	expiresAt := time.Now().Add(s.config.SessionLifetime)
	if err := s.signIn(r, store.Credential{Actor: signedIn.Actor, ExpiresAt: expiresAt}); err != nil {
		return err
	}
	s.rememberProviderSession(r, signedIn.IDToken, expiresAt)
	return s.toPage(r, attempt.ReturnTo)
}

func (s *Server) devSignIn(r *request) error {
	if !s.config.DevSignIn {
		return errNoRoute
	}
	credential, err := s.verify(r, r.Query("token"))
	if _, refused := errors.AsType[*problemError](err); refused && s.wantsPage(r) {
		return errDevLink
	}
	if err != nil {
		return err
	}
	if err := s.signIn(r, credential); err != nil {
		return err
	}
	return s.toPage(r, "")
}

// pack makes plain data fit for a cookie or a URL.
func pack(value any) string {
	encoded, _ := json.Marshal(value) // texts, numbers and times always encode
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func unpack(text string, into any) bool {
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	return err == nil && json.Unmarshal(encoded, into) == nil
}
