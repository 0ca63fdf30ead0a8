// Package oidctest runs an OpenID provider on loopback, with the habits of real
// ones: a session of its own, a sign-out page, and an untidy key set.
package oidctest

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
)

const (
	sessionCookie = "provider_session"
	signOutPath   = "/oidc/logout"
	// LoginForm is the text of the page where a browser with no session stops.
	LoginForm = "Type your password"
)

func init() { mockoidc.ScopesSupported = append(mockoidc.ScopesSupported, "organization") }

// Provider is a running OpenID provider.
type Provider struct {
	*mockoidc.MockOIDC

	t        testing.TB
	mutex    sync.Mutex
	next     user
	sessions map[string]user
}

// Start runs a provider until the test ends.
func Start(t testing.TB) *Provider {
	t.Helper()
	mock, err := mockoidc.NewServer(nil)
	if err != nil {
		t.Fatal(err)
	}
	p := &Provider{MockOIDC: mock, t: t, sessions: map[string]user{}}
	routes := http.NewServeMux()
	routes.HandleFunc(mockoidc.DiscoveryEndpoint, p.discovery)
	routes.HandleFunc(mockoidc.JWKSEndpoint, p.keys)
	routes.HandleFunc(mockoidc.AuthorizationEndpoint, p.authorize)
	routes.HandleFunc(mockoidc.TokenEndpoint, mock.Token)
	routes.HandleFunc(signOutPath, p.signOut)
	server := httptest.NewUnstartedServer(routes)
	server.Config.Addr = server.Listener.Addr().String()
	mock.Server = server.Config
	server.Start()
	t.Cleanup(server.Close)
	return p
}

// LogInNext has the user with these claims fill in the next login form.
func (p *Provider) LogInNext(claims map[string]any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.next = claims
}

// Sessions counts the browsers that are signed in at the provider.
func (p *Provider) Sessions() int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return len(p.sessions)
}

// AccessToken signs a bearer token for an audience.
func (p *Provider) AccessToken(audience string, claims map[string]any) string {
	p.t.Helper()
	all := jwt.MapClaims{"iss": p.Issuer(), "aud": audience, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	signed, err := p.Keypair.SignJWT(all)
	if err != nil {
		p.t.Fatal(err)
	}
	return signed
}

func (p *Provider) discovery(w http.ResponseWriter, _ *http.Request) {
	p.send(w, map[string]any{
		"issuer": p.Issuer(), "authorization_endpoint": p.AuthorizationEndpoint(), "token_endpoint": p.TokenEndpoint(),
		"jwks_uri": p.JWKSEndpoint(), "end_session_endpoint": p.Addr() + signOutPath + "?policy=default",
	})
}

// keys publishes the signing key with a thumbprint in hex, after a broken key.
func (p *Provider) keys(w http.ResponseWriter, _ *http.Request) {
	var set struct{ Keys []map[string]any }
	encoded, err := p.Keypair.JWKS()
	if err == nil {
		err = json.Unmarshal(encoded, &set)
	}
	if err != nil {
		p.t.Error(err)
		return
	}
	set.Keys[0]["x5t"] = "8B1F0C5A7E3D49628B1F0C5A7E3D49628B1F0C5A"
	p.send(w, map[string]any{"keys": []any{map[string]any{"kty": "RSA", "kid": "broken"}, set.Keys[0]}})
}

func (p *Provider) send(w http.ResponseWriter, document any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(document)
}

func (p *Provider) authorize(w http.ResponseWriter, r *http.Request) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	known := p.sessions[sessionOf(r)]
	if known == nil && p.next == nil {
		sendPage(w, LoginForm)
		return
	}
	if known == nil {
		id := rand.Text()
		known, p.sessions[id], p.next = p.next, p.next, nil
		http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: id, Path: "/", HttpOnly: true}) //nolint:gosec // There is no TLS on loopback.
	}
	p.QueueUser(known)
	p.Authorize(w, r)
}

// signOut asks for a confirmation unless it gets a good hint, as Keycloak and Auth0 do.
func (p *Provider) signOut(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	if query.Get("policy") != "default" || query.Get("client_id") != p.ClientID {
		http.Error(w, "unknown policy or client", http.StatusBadRequest)
		return
	}
	if _, err := p.Keypair.VerifyJWT(query.Get("id_token_hint"), time.Now); err != nil {
		sendPage(w, "Do you want to sign out?")
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.sessions, sessionOf(r))
	http.Redirect(w, r, query.Get("post_logout_redirect_uri"), http.StatusFound) //nolint:gosec // Only tests call it.
}

func sendPage(w http.ResponseWriter, text string) {
	_, _ = w.Write([]byte(`<!doctype html><link rel="icon" href="data:,"><main>` + text))
}

func sessionOf(r *http.Request) string {
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		return cookie.Value
	}
	return ""
}

// user is the claims of an ID token.
type user map[string]any

func (u user) ID() string {
	id, _ := u["sub"].(string)
	return id
}

func (user) Userinfo([]string) ([]byte, error) { return []byte("{}"), nil }

func (u user) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := jwt.MapClaims{"iss": base.Issuer, "aud": base.Audience, "exp": base.ExpiresAt, "nonce": base.Nonce}
	maps.Copy(claims, u)
	return claims, nil
}
