package browsertest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAnOperatorManagesAWebhook(t *testing.T) {
	parallel(t)
	var mended atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(receiver.Close)
	s := newStack(t)
	b := s.signIn(olga)
	b.tolerate("422")
	b.visit("#/operations")

	b.click("button", "Add a webhook")
	b.fill("url", "hooks")
	b.fill("definition", "period.close")
	b.click("dialog label", "Completed")
	b.click("dialog button", "Register")
	b.see("dialog [role=alert]", "a whole http or https address")
	b.audit("webhook-form")
	b.fill("url", receiver.URL)
	b.click("dialog button", "Register")
	b.see("dialog", "It is not shown again.")
	if shown := evaluate[string](b, `document.querySelector("task-page").shadowRoot.activeElement.value`); !strings.HasPrefix(shown, "whsec_") {
		t.Errorf("the focus is on %q, and not on the secret", shown)
	}
	b.click("dialog button", "Close")
	b.see("li", "Definition: period.close · Completed")

	s.closePeriod(ana, "2026-10")
	b.click(".notice button", "Close")
	b.see(".figures", "Pending 1 Given up 0")
	b.click("li button", "Deliveries")
	b.see("dialog td", "HTTP 502")
	b.audit("webhook-deliveries")
	mended.Store(true)
	b.click("dialog button", "Send now")
	b.see("dialog td", "Delivered")
	b.click("dialog button", "Close")

	b.click("li button", "Delete")
	b.click("dialog button", "Delete")
	b.seeNo("li", receiver.URL)
	s.wantValue("0", `SELECT count(*)::text FROM center.webhooks`)
}
