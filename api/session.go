package api

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// showSession answers 200 to a browser that is signed out, which is no error.
func (s *Server) showSession(r *request) error {
	if err := s.authenticate(r, users); err != nil && !errors.Is(err, errSignedOut) {
		return err
	}
	return s.sendSession(r)
}

func (s *Server) sendSession(r *request) error {
	view := rest.Session{ExpiresAt: optionalTime(r.credential.ExpiresAt)}
	if s.oidc != nil {
		view.SignIn = new("auth/login")
	}
	if actor := r.actor(); actor.ID != "" {
		view.User = &rest.SignedInUser{
			User: rest.User{ID: actor.ID, Name: actor.Name}, Key: r.userKey, Tenant: actor.Tenant, Company: actor.Company, Roles: list(actor.Roles),
			Locale: actor.Locale, TimeZone: actor.TimeZone, Admin: actor.HasRole(tasks.RoleAdmin), Operator: actor.HasRole(tasks.RoleOperator),
		}
	}
	return r.JSON(view)
}

func (s *Server) createSession(r *request) error {
	if r.Get(fiber.HeaderAuthorization) == "" {
		return errSignedOut
	}
	if err := s.signIn(r, r.credential); err != nil {
		return err
	}
	return s.sendSession(r)
}

// signIn gives the browser a random secret, so that the center keeps no token
// and signing out really ends the session.
func (s *Server) signIn(r *request, credential store.Credential) error {
	if err := s.revokeSession(r); err != nil {
		return err
	}
	secret, err := s.store.IssueCredential(r.ctx, sessionPurpose, credential)
	if err == nil {
		s.setCookie(r, sessionCookie, secret, credential.ExpiresAt)
	}
	return err
}

// revokeSession also ends the session's event streams, on every replica.
func (s *Server) revokeSession(r *request) error {
	secret := r.Cookies(sessionCookie)
	if secret == "" {
		return nil
	}
	if err := s.store.RevokeCredential(r.ctx, secret); err != nil {
		return err
	}
	s.hub.AnnounceSignOut(r.ctx, store.KeyOf(secret))
	return nil
}

func (s *Server) deleteSession(r *request) error {
	secret := r.Cookies(sessionCookie)
	if secret == "" {
		return r.SendStatus(http.StatusNoContent)
	}
	if err := checkSameOrigin(r); err != nil {
		return err
	}
	credential, err := s.store.Credential(r.ctx, sessionPurpose, secret)
	if err == nil {
		err = checkUser(r, credential.Actor)
	}
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if err := s.revokeSession(r); err != nil {
		return err
	}
	s.clearCookie(r, sessionCookie)
	s.offerProviderSignOut(r)
	return r.SendStatus(http.StatusNoContent)
}

func (s *Server) setCookie(r *request, name, value string, expires time.Time) {
	setCookieAt(r, cmp.Or(s.config.PathPrefix, "/"), name, value, expires)
}

// setCookieAt uses SameSite=Lax, since a sign-in arrives by a link from another site.
func setCookieAt(r *request, path, name, value string, expires time.Time) {
	r.Cookie(&fiber.Cookie{
		Name: name, Value: value, Path: path, Expires: expires,
		HTTPOnly: true, SameSite: fiber.CookieSameSiteLaxMode, Secure: r.Protocol() == "https",
	})
}

func (s *Server) clearCookie(r *request, name string) { s.setCookie(r, name, "", time.Unix(1, 0)) }
