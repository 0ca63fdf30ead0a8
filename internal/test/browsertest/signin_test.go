package browsertest

import (
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/test/oidctest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var gus = tasks.Actor{Tenant: "globex", ID: "gus", Name: "Gus Ortega", Roles: []string{"budget"}, Locale: "en"}

// account is a user as the OIDC provider knows them.
type account struct{ actor tasks.Actor }

func (a account) ID() string { return a.actor.ID }

func (account) Userinfo([]string) ([]byte, error) { return []byte("{}"), nil }

func (a account) Claims(_ []string, base *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	return struct {
		*mockoidc.IDTokenClaims

		Tenant string   `json:"tenant"`
		Name   string   `json:"name"`
		Roles  []string `json:"roles"`
	}{base, a.actor.Tenant, a.actor.Name, a.actor.Roles}, nil
}

func oidcStack(t *testing.T) (*stack, *mockoidc.MockOIDC) {
	t.Helper()
	provider, err := mockoidc.Run()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = provider.Server.Close() })
	return newStack(t, func(config *api.Config) {
		config.OIDCIssuer, config.OIDCClientID, config.OIDCClientSecret = provider.Issuer(), provider.ClientID, provider.ClientSecret
	}), provider
}

// noticeOf is a script that finds a notice, even beside a modal dialog.
func noticeOf(text string) string {
	return js(`probe.all(".notice").some((notice) => notice.textContent.includes(%s))`, text)
}

func TestEveryWindowFollowsTheSession(t *testing.T) {
	parallel(t)
	s, provider := oidcStack(t)
	signIn := func(b *browser, actor tasks.Actor) {
		t.Helper()
		provider.QueueUser(account{actor})
		b.click("a", "Sign in")
		b.until(js(`probe.page().includes(%s)`, actor.Name))
	}
	first := newBrowser(t)
	first.open(s.url + "/")
	signIn(first, ana)
	second := first.newWindow()
	first.tolerate("401")
	second.tolerate("401")
	second.open(s.url + "/")

	t.Log("one window signs out while the other shows a running import")
	s.gate.holdFrom(100)
	second.visit("#/?new=import&definition=budget/lines.import")
	second.upload("large.csv", cleanLines("A", 200))
	second.click(".dialog-foot button", "Import")
	second.see("dialog", "You can close this window.")
	first.click("header button", ana.Name)
	first.click("button", "Sign out")
	first.see(".placeholder", "You are signed out")
	second.see(".placeholder", "You are signed out")
	s.gate.open()
	s.await(query[string](s, `SELECT id::text FROM center.tasks`), tasks.StatusCompleted, 200)
	signIn(second, ana)
	second.see("dialog", "200 rows")
	second.until(noticeOf("200 rows imported"))
	first.see("header", ana.Name)

	t.Log("a user of another tenant signs in while the other window's dialog is open")
	second.click(".dialog-foot button", "Close")
	second.visit("#/?new=import&definition=budget/lines.import")
	second.see("dialog [type=file]", "")
	second.tolerate("409")
	first.click("header button", ana.Name)
	first.click("button", "Sign out")
	signIn(first, gus)
	second.see("header", gus.Name)
	second.see(".notice", "Another user has signed in here")
	second.seeNo("dialog", "")
	second.seeNo(".task", "")
	second.audit("user-changed")
}

func TestARefusedBrowserIsToldWhatToDo(t *testing.T) {
	parallel(t)
	s, provider := oidcStack(t)
	expired, err := token.Sign(secret, "taskcenter", ana, -time.Hour, nil)
	s.check(err)
	b := newBrowser(t)
	b.tolerate("401")
	b.tolerate("403")
	b.open(s.url + "/auth/dev?token=" + expired)
	b.see("main", "This sign-in link no longer works")

	b.open(s.url + "/admin/queues")
	b.audit("refused")
	provider.QueueUser(account{ana})
	b.click("a", "Sign in")
	b.see("main", "You need the role tasks:operator")
	b.click("a", "Open the Task Center")
	b.see("header", ana.Name)
}

func TestSigningOutEndsTheProvidersSession(t *testing.T) {
	parallel(t)
	provider := oidctest.Start(t)
	s := newStack(t, func(config *api.Config) {
		config.OIDCIssuer, config.OIDCClientID, config.OIDCClientSecret = provider.Issuer(), provider.ClientID, provider.ClientSecret
	})
	b := newBrowser(t)
	b.open(s.url + "/")
	provider.LogInNext(map[string]any{"sub": ana.ID, "name": ana.Name, "tenant": ana.Tenant})
	b.click("a", "Sign in")
	b.click("header button", ana.Name)
	b.until(`window.beforeSignOut = true`)
	b.tolerate("401") // the page may still be loading its lists
	b.click("button", "Sign out")
	testenv.Eventually(t, "the browser has been to the provider", func() bool { return provider.Sessions() == 0 })
	b.until(`!window.beforeSignOut && probe.page().includes("You are signed out")`)
	b.click("a", "Sign in")
	b.see("main", oidctest.LoginForm)
}
