package api

import (
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
)

const (
	// providerCookie says that the browser has a session at the provider too. It
	// holds the ID token, so that the center stores none.
	providerCookie = "taskcenter_provider"
	noIDToken      = "none"
	// A cookie holds 4 kB, and so do all of a response's headers under nginx's defaults.
	maxIDTokenBytes = 3000
)

func (s *Server) rememberProviderSession(r *request, idToken string, expires time.Time) {
	if len(idToken) > maxIDTokenBytes {
		idToken = noIDToken
	}
	s.setProviderCookie(r, idToken, expires)
}

// offerProviderSignOut names, in the Location header, the page that ends the
// provider's session. The center's own has ended whether or not that works.
func (s *Server) offerProviderSignOut(r *request) {
	idToken := r.Cookies(providerCookie)
	if idToken == "" || s.oidc == nil {
		return
	}
	s.setProviderCookie(r, "", time.Unix(1, 0))
	if idToken == noIDToken {
		idToken = ""
	}
	page, err := s.oidc.SignOutURL(r.ctx, idToken, strings.TrimSuffix(s.redirectURL(r), callbackPath)+"/")
	if err != nil {
		s.logError(r, "the provider's session could not be ended", err)
	}
	if page != "" {
		r.Set(fiber.HeaderLocation, page)
	}
}

// setProviderCookie limits the cookie to the one route that reads it.
func (s *Server) setProviderCookie(r *request, value string, expires time.Time) {
	setCookieAt(r, s.config.PathPrefix+apiRoot+"/session", providerCookie, value, expires)
}
