package api

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/taskcenter-go/taskcenter/internal/test/oidctest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// recipe is the manual's settings for a provider, pointed at one on loopback.
func recipe(t *testing.T, name string, idp *oidctest.Provider) Config {
	config, err := env.ParseAsWithOptions[Config](env.Options{Environment: env.ToMap(strings.Fields(testenv.Recipe(t, name)))})
	must(t, err)
	config.OIDCIssuer, config.OIDCClientID, config.OIDCClientSecret = idp.Issuer(), idp.ClientID, idp.ClientSecret
	config.JWKSURL, config.JWTSecret = idp.JWKSEndpoint(), testSecret
	if config.Issuer != "" {
		config.Issuer = idp.Issuer()
	}
	return config
}

// newBrowser is a caller that keeps cookies.
func (c *center) newBrowser() caller {
	jar, err := cookiejar.New(nil)
	must(c.t, err)
	browser, client := *c, *c.client
	client.Jar, browser.client = jar, &client
	return browser.anonymous().with("X-Requested-With", "taskcenter")
}

// visit follows redirects, and returns where they end and the page there.
func (c caller) visit(address string) (end, page string) {
	c.t.Helper()
	client := *c.client
	client.CheckRedirect = nil
	response, err := client.Get(address)
	must(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(c.t, err)
	return response.Request.URL.String(), string(body)
}

func (c *center) signInThrough(idp *oidctest.Provider, claims object) caller {
	c.t.Helper()
	browser := c.newBrowser()
	idp.LogInNext(claims)
	if end, _ := browser.visit(c.url + "/auth/login"); end != c.url+"/" {
		c.t.Fatalf("the sign-in ended at %s", end)
	}
	return browser
}

// claimShapes gives a user's claims as each provider sends them to an application.
var claimShapes = map[string]func(user tasks.Actor, application string) object{
	"Auth0": func(user tasks.Actor, _ string) object {
		return object{"sub": user.ID, "org_id": user.Tenant, "https://example.com/company": user.Company, "https://example.com/roles": user.Roles}
	},
	"Keycloak": func(user tasks.Actor, _ string) object {
		return object{
			"sub": user.ID, "organization": []string{user.Tenant}, "company": user.Company,
			"realm_access": object{"roles": append([]string{"offline_access"}, user.Roles...)},
		}
	},
	"Microsoft Entra ID": func(user tasks.Actor, application string) object {
		return object{"sub": application + user.ID, "oid": user.ID, "tid": user.Tenant, "extn.company": []string{user.Company}, "roles": user.Roles}
	},
}

func TestAProvidersClaimsDecideWhatAUserSees(t *testing.T) {
	t.Parallel()
	for name, shape := range claimShapes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			idp := oidctest.Start(t)
			c := start(t, recipe(t, name, idp))
			o := c.owner()
			inTheSouth, atGlobex := ana, admin
			inTheSouth.Company, atGlobex.Tenant = "south", "globex"
			launchedElsewhere, _ := o.accept(c.bearing(idp.AccessToken(c.config.Audience, shape(ana, "erp"))), closePeriod)
			bobs, southern, foreign := o.has(bob, tasks.StatusRunning), o.has(inTheSouth, tasks.StatusRunning), o.has(atGlobex, tasks.StatusRunning)
			for _, test := range []struct {
				user tasks.Actor
				sees []string
			}{
				{ana, []string{launchedElsewhere.ID}},
				{inTheSouth, []string{southern.ID}},
				{admin, []string{southern.ID, bobs.ID, launchedElsewhere.ID}},
				{atGlobex, []string{foreign.ID}},
				{operator, []string{}},
			} {
				browser := c.signInThrough(idp, shape(test.user, "taskcenter"))
				browser.get("tasks").has("items.*.id", test.sees)
				browser.get("session").has("user.id", test.user.ID, "user.operator", test.user.HasRole(tasks.RoleOperator))
			}
		})
	}
}

func TestAUserOfSeveralTenantsIsToldWhy(t *testing.T) {
	t.Parallel()
	idp := oidctest.Start(t)
	c := start(t, recipe(t, "Keycloak", idp))
	claims := object{"sub": "ana", "organization": []string{"acme", "globex"}}
	c.bearing(idp.AccessToken(c.config.Audience, claims)).get("tasks").fails(http.StatusUnauthorized, "invalid_claim", `"organization"`, "several values")
	idp.LogInNext(claims)
	if end, _ := c.newBrowser().visit(c.url + "/auth/login"); end != c.url+"/#/?sign_in_error=several_values" {
		t.Errorf("the sign-in ended at %s", end)
	}
}

func TestOurOwnTokensWorkUnderRenamedClaims(t *testing.T) {
	t.Parallel()
	c := start(t, Config{ClaimUser: "oid", ClaimTenant: "org", ClaimCompany: "tenant", ClaimRoles: "realm_access.roles"})
	c.bearing(c.token(ana, time.Hour)).get("session").is(http.StatusOK).
		has("user.id", "ana", "user.tenant", "acme", "user.company", "north", "user.roles", ana.Roles)
}

func TestSigningOutEndsTheProvidersSession(t *testing.T) {
	t.Parallel()
	idp := oidctest.Start(t)
	config := recipe(t, "Keycloak", idp)
	config.PathPrefix = "/tasks"
	c := start(t, config)
	claims := claimShapes["Keycloak"](ana, "")
	browser := c.signInThrough(idp, claims)
	signOutPage := browser.delete("session").is(http.StatusNoContent).Header.Get("Location")
	browser.get("session").has("user", nil)
	browser.delete("session").sends("Location", "")
	if end, _ := browser.visit(signOutPage); end != c.url+"/" {
		t.Errorf("the sign-out ended at %s", end)
	}
	if end, page := browser.visit(c.url + "/auth/login"); !strings.Contains(page, oidctest.LoginForm) {
		t.Errorf("the next sign-in needed no password, and ended at %s", end)
	}

	t.Log("a session made from a bearer token has none at the provider")
	browser.with("Authorization", "Bearer "+idp.AccessToken(c.config.Audience, claims)).post("session", nil).is(http.StatusOK)
	browser.delete("session").sends("Location", "")

	t.Log("an ID token too long for a cookie")
	claims["groups"] = strings.Repeat("g", 4000)
	page, err := url.Parse(c.signInThrough(idp, claims).delete("session").Header.Get("Location"))
	must(t, err)
	if query := page.Query(); query.Has("id_token_hint") || query.Get("client_id") != idp.ClientID {
		t.Errorf("the sign-out page is %s", page)
	}
}
