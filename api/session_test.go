package api

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// browser carries the cookie that a response has set, given how its name begins.
func (c *center) browser(from *reply, name string) caller {
	c.t.Helper()
	for _, cookie := range from.Cookies() {
		if strings.HasPrefix(cookie.Name, name) && cookie.HttpOnly && cookie.SameSite == http.SameSiteLaxMode {
			return c.anonymous().with("Cookie", cookie.Name+"="+cookie.Value)
		}
	}
	c.t.Fatalf("%s set no guarded cookie %s: %v", from.what, name, from.Header)
	return caller{}
}

func TestSessions(t *testing.T) {
	t.Parallel()
	c := start(t, Config{DevSignIn: true, AnswerWait: impatient})
	c.owner()
	c.anonymous().get("session").is(http.StatusOK).has("user", nil, "sign_in", nil)
	c.anonymous().get("/auth/login").is(http.StatusNotFound)

	signed := c.token(admin, time.Hour)
	created := c.bearing(signed).with("X-Forwarded-Proto", "https").post("session", nil).is(http.StatusOK)
	if !created.Cookies()[0].Secure {
		t.Error("the cookie of an HTTPS request is not Secure")
	}
	browser := c.replica().browser(created, sessionCookie)
	page := browser.with("X-Requested-With", "taskcenter")
	browser.get("session").has("user.id", "root", "user.admin", true, "user.operator", false, "expires_at", created.at("expires_at"))
	browser.post("tasks", closePeriod).fails(http.StatusForbidden, "csrf")
	browser.delete("session").fails(http.StatusForbidden, "csrf")
	page.post("tasks", closePeriod).is(http.StatusAccepted)
	page.post("session", nil).is(http.StatusUnauthorized)

	link := c.anonymous().get("/auth/dev?token="+signed).is(http.StatusSeeOther).sends("Location", "/")
	c.browser(link, sessionCookie).get("tasks").is(http.StatusOK)
	c.anonymous().get("/auth/dev?token=x").is(http.StatusUnauthorized)

	var stored string
	must(t, c.pool.QueryRow(t.Context(), `SELECT schema_to_xml('center', true, false, '')::text`).Scan(&stored))
	for _, credential := range []string{signed[strings.LastIndex(signed, ".")+1:], created.Cookies()[0].Value} {
		if !strings.Contains(stored, "period.close") || strings.Contains(stored+c.log.String(), credential) {
			t.Errorf("a credential is in the database or the log: %s", credential)
		}
	}

	page.delete("session").is(http.StatusNoContent)
	browser.get("tasks").fails(http.StatusUnauthorized, "signed_out").sends("WWW-Authenticate", "Bearer")
	browser.get("session").has("user", nil)
}

func TestARequestActsOnlyAsTheUserItNames(t *testing.T) {
	t.Parallel()
	c := start(t, Config{AnswerWait: impatient})
	c.owner()
	asAna := "?as_user=" + c.as(ana).get("session").text("user.key")
	c.as(ana).get("tasks" + asAna).is(http.StatusOK)
	for _, who := range []string{"another user", "another company", "another tenant"} {
		bearer := c.as(people[who])
		page := c.browser(bearer.post("session", nil), sessionCookie).with("X-Requested-With", "taskcenter")
		for _, other := range []caller{bearer, page} {
			other.get("tasks"+asAna).fails(http.StatusConflict, "user_changed")
			other.get("events"+asAna).fails(http.StatusConflict, "user_changed")
			other.post("uploads"+asAna+"&filename=f.csv", "code").fails(http.StatusConflict, "user_changed")
			other.post("tasks"+asAna, closePeriod).fails(http.StatusConflict, "user_changed")
		}
		page.delete("session"+asAna).fails(http.StatusConflict, "user_changed")
		page.get("session"+asAna).has("user.tenant", people[who].Tenant)
		page.get("tasks").has("items", []any{})
	}
}

func TestOnlyABrowserGetsAProblemAsAPage(t *testing.T) {
	t.Parallel()
	c := start(t, Config{DevSignIn: true})
	const html = "text/html,application/xhtml+xml,*/*;q=0.8"
	expired := "/auth/dev?token=" + c.token(ana, -time.Hour)
	for path, want := range map[string]string{"/admin/queues": "No ha iniciado sesión", expired: "Este enlace de acceso ya no funciona"} {
		response, err := c.anonymous().with("Accept", html).with("Accept-Language", "es-CO").open(http.MethodGet, path, nil)
		must(t, err)
		page, err := io.ReadAll(response.Body)
		must(t, errors.Join(err, response.Body.Close()))
		if response.StatusCode != http.StatusUnauthorized || !strings.Contains(string(page), want) || !strings.Contains(string(page), `lang="es"`) {
			t.Errorf("%s: status %d: %s", path, response.StatusCode, page)
		}
	}
	c.anonymous().with("Accept", "*/*").get("/admin/queues").fails(http.StatusUnauthorized, "signed_out")
	c.anonymous().get(expired).fails(http.StatusUnauthorized, "token_expired")
	c.anonymous().with("Accept", html).get("tasks").fails(http.StatusUnauthorized, "signed_out")
}

func TestBadTokensAreToldWhy(t *testing.T) {
	t.Parallel()
	c := start(t, Config{Issuer: "erp"})
	sign := func(secret, audience, issuer string, actor tasks.Actor, ttl time.Duration) string {
		signed, err := token.Sign(secret, audience, actor, ttl, object{"iss": issuer})
		must(t, err)
		return signed
	}
	c.bearing(sign(testSecret, "taskcenter", "erp", ana, time.Hour)).get("tasks").is(http.StatusOK)
	for code, signed := range map[string]string{
		"invalid_token":  sign("another secret", "taskcenter", "erp", ana, time.Hour),
		"wrong_audience": sign(testSecret, "invoicing", "erp", ana, time.Hour),
		"wrong_issuer":   sign(testSecret, "taskcenter", "crm", ana, time.Hour),
		"token_expired":  sign(testSecret, "taskcenter", "erp", ana, -time.Second),
		"invalid_claim":  sign(testSecret, "taskcenter", "erp", tasks.Actor{ID: "ana"}, time.Hour),
	} {
		c.bearing(signed).get("tasks").fails(http.StatusUnauthorized, code)
		c.bearing(signed).get("session").fails(http.StatusUnauthorized, code)
	}
}

func provider(t *testing.T) *mockoidc.MockOIDC {
	server, err := mockoidc.Run()
	must(t, err)
	t.Cleanup(func() { _ = server.Server.Close() })
	return server
}

// employee is a user whose ID token has more claims.
type employee struct {
	*mockoidc.MockUser

	extra object
}

func (e employee) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	claims := jwt.MapClaims{"iss": base.Issuer, "aud": base.Audience, "sub": base.Subject, "exp": base.ExpiresAt, "nonce": base.Nonce}
	maps.Copy(claims, e.extra)
	return claims, nil
}

func TestOIDC(t *testing.T) {
	t.Parallel()
	idp := provider(t)
	c := start(t, Config{OIDCIssuer: idp.Issuer(), OIDCClientID: idp.ClientID, OIDCClientSecret: idp.ClientSecret})
	c.anonymous().get("session").has("sign_in", "auth/login")
	// visit goes to the provider, and returns the browser and where it is sent back to.
	visit := func(returnTo string, claims object) (caller, string) {
		idp.QueueUser(employee{&mockoidc.MockUser{Subject: "olga"}, claims})
		began := c.anonymous().get("/auth/login?return_to=" + url.QueryEscape(returnTo)).is(http.StatusSeeOther)
		if !strings.Contains(began.Header.Get("Location"), "code_challenge_method=S256") {
			t.Errorf("no PKCE in %s", began.Header.Get("Location"))
		}
		response, err := c.client.Get(began.Header.Get("Location"))
		must(t, err)
		must(t, response.Body.Close())
		return c.browser(began, attemptCookie), strings.TrimPrefix(response.Header.Get("Location"), c.url)
	}
	olga := object{"tenant": "acme", "roles": []string{tasks.RoleOperator}}
	const failed = "/#/?sign_in_error="

	browser, callback := visit("#/tasks?tab=failed", olga)
	c.anonymous().get(callback).sends("Location", failed+"expired")
	other, otherCallback := visit("//elsewhere.test", olga)
	other.get(callback).sends("Location", failed+"expired")
	done := browser.get(callback).is(http.StatusSeeOther).sends("Location", "/#/tasks?tab=failed")
	c.browser(done, sessionCookie).get("session").has("user.id", "olga", "user.tenant", "acme")
	c.browser(done, sessionCookie).get("/admin/queues/").is(http.StatusOK)
	browser.get(callback).sends("Location", failed+"invalid_token")
	other.get(otherCallback).sends("Location", "/")

	browser, callback = visit("", olga)
	browser.get(callback+"&error=access_denied").sends("Location", failed+"denied")
	for _, claims := range []object{{}, {"tenant": "acme", "nonce": "of another sign-in"}, {"tenant": "acme", "aud": "another client"}} {
		browser, callback = visit("", claims)
		browser.get(callback).sends("Location", failed+"invalid_token")
	}
	browser, callback = visit("", olga)
	must(t, idp.Server.Close())
	browser.get(callback).sends("Location", failed+"provider_unavailable")
}

func TestSeveralSignInsAtOnce(t *testing.T) {
	t.Parallel()
	idp := provider(t)
	c := start(t, Config{OIDCIssuer: idp.Issuer(), OIDCClientID: idp.ClientID, OIDCClientSecret: idp.ClientSecret})
	var err error
	c.client.Jar, err = cookiejar.New(nil)
	must(t, err)
	callbacks := make([]string, maxAttempts+1)
	for i := range callbacks {
		idp.QueueUser(employee{&mockoidc.MockUser{Subject: "olga"}, object{"tenant": "acme"}})
		response, err := c.client.Get(c.anonymous().get("/auth/login").Header.Get("Location"))
		must(t, err)
		must(t, response.Body.Close())
		callbacks[i] = strings.TrimPrefix(response.Header.Get("Location"), c.url)
	}
	c.anonymous().get(callbacks[0]).sends("Location", "/#/?sign_in_error=expired")
	for _, callback := range callbacks[1:] {
		c.anonymous().get(callback).sends("Location", "/")
		c.anonymous().get("session").has("user.id", "olga")
	}
}
