package api

import (
	"errors"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/center/auth"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// access says who may call a route.
type access int

const (
	operators access = iota
	users
	// uploaders are users, on a route that reads its own body.
	uploaders
	// linkHolders are users, and whoever has a download link for the path.
	linkHolders
	anyone
)

const (
	sessionCookie  = "taskcenter_session"
	sessionPurpose = "session"
	// userParameter is in the query, not a header, so that a host page's proxy
	// passes it on without being told to.
	userParameter = "as_user"
)

// authenticate identifies the caller, and applies their rate limit and the route's role.
func (s *Server) authenticate(r *request, access access) (err error) {
	if ticket := r.Query("ticket"); access == linkHolders && ticket != "" {
		r.credential, err = s.store.Credential(r.ctx, strings.TrimPrefix(r.Path(), s.config.PathPrefix), ticket)
		if errors.Is(err, store.ErrNotFound) {
			return errLinkExpired
		}
	} else {
		r.credential, err = s.identify(r)
	}
	if err != nil {
		return err
	}
	r.userKey = store.UserKey(r.actor())
	if isUsersOwn(r) {
		s.scheduler.Saw(r.userKey, r.actor())
	}
	switch {
	case !s.rates.Allow(r.userKey):
		return errTooManyRequests
	case access == operators && !r.actor().HasRole(tasks.RoleOperator):
		return errRoleNeeded.with(tasks.RoleOperator)
	}
	return nil
}

// checkUser refuses a request that names a user other than the one its credential
// is for: a cookie or a host page's token can change under an open page.
func checkUser(r *request, actor tasks.Actor) error {
	if named := r.Query(userParameter); named != "" && named != store.UserKey(actor) {
		return errUserChanged
	}
	return nil
}

// identify reads the bearer token or, with no Authorization header, the cookie.
func (s *Server) identify(r *request) (store.Credential, error) {
	if header := r.Get(fiber.HeaderAuthorization); header != "" {
		scheme, token, _ := strings.Cut(header, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return store.Credential{}, errSignedOut
		}
		return s.verify(r, strings.TrimSpace(token))
	}
	secret := r.Cookies(sessionCookie)
	if secret == "" {
		return store.Credential{}, errSignedOut
	}
	if err := checkSameOrigin(r); err != nil {
		return store.Credential{}, err
	}
	r.sessionSecret = secret
	credential, err := s.store.Credential(r.ctx, sessionPurpose, secret)
	if errors.Is(err, store.ErrNotFound) {
		err = errSignedOut
	}
	return credential, err
}

// checkSameOrigin stops forged requests. A form on another site cannot set a
// header, and its scripts may not send the cookie.
func checkSameOrigin(r *request) error {
	if safe := r.Method() == http.MethodGet || r.Method() == http.MethodHead; !safe && r.Get(fiber.HeaderXRequestedWith) != "taskcenter" {
		return errForged
	}
	return nil
}

func (s *Server) verify(r *request, token string) (store.Credential, error) {
	actor, expiry, err := s.verifier.Verify(r.ctx, token)
	claim, badClaim := errors.AsType[*auth.ClaimError](err)
	switch {
	case err == nil:
		return store.Credential{Actor: actor, ExpiresAt: expiry}, nil
	case badClaim && claim.SeveralValues:
		err = errTokenClaimValues.with(claim.Claim)
	case badClaim:
		err = errTokenClaim.with(claim.Claim)
	case errors.Is(err, auth.ErrExpired):
		err = errTokenExpired
	case errors.Is(err, auth.ErrAudience):
		err = errTokenAudience.with(s.config.Audience)
	case errors.Is(err, auth.ErrIssuer):
		err = errTokenIssuer
	case errors.Is(err, auth.ErrInvalid):
		err = errTokenInvalid
	}
	return store.Credential{}, err
}

// scope is whose tasks a list, a summary or a stream is about.
func (r *request) scope() (store.Scope, error) {
	choice := r.Query("scope", "all")
	if choice != "all" && choice != "own" && choice != "shared" {
		return store.Scope{}, errParameter.with("scope", "all, own, shared")
	}
	return store.Scope{
		Actor: r.actor(), Tenant: choice == "all" && r.actor().HasRole(tasks.RoleAdmin), Shared: choice == "shared",
		TopLevel: r.Query("parent") == noParent,
	}, nil
}
