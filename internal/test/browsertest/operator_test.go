package browsertest

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// olga is Ana with the operators' role.
var olga = tasks.Actor{Tenant: ana.Tenant, ID: ana.ID, Name: ana.Name, Roles: []string{tasks.RoleOperator}}

// addDeadLetter stores an event, about a finished task of Ana's, that failed to project.
func (s *stack) addDeadLetter(title, cause string) {
	s.t.Helper()
	id, now := uuid.Must(uuid.NewV7()).String(), time.Now()
	payload, err := wire.Encode(&wire.Event{TaskID: id, Seq: 1, At: now, Task: &tasks.Task{
		ID: id, Service: "budget", Definition: "period.close", Kind: tasks.KindProcess, Title: tasks.Text{"en": title},
		Actor: ana, Status: tasks.StatusCompleted, CreatedAt: now, StartedAt: now, FinishedAt: now,
	}})
	s.check(err)
	s.exec(`INSERT INTO center.failed_events (id, attempts, service, key, error, payload) VALUES ($1, 5, 'budget', '0', $2, $3)`, id, cause, payload)
}

func TestAnOperatorSignsInThroughOIDC(t *testing.T) {
	parallel(t)
	s, provider := oidcStack(t)
	s.gate.holdFrom(1)
	s.await(s.closePeriod(ana, "2026-10"), tasks.StatusRunning, 0)
	s.addDeadLetter("Discarded task", "first cause")
	s.addDeadLetter("Replayed task", "second cause")
	b := newBrowser(t)

	b.open(s.url + "/auth/callback?state=forgotten")
	b.see("[role=alert]", "Signing in took too long.")
	b.audit("signed-out")

	// Signing in comes back to the view that was asked for.
	provider.QueueUser(account{olga})
	b.visit("#/operations")
	b.click("a", "Sign in")
	b.see("h1", "Operations")
	if b.requested(provider.AuthorizationEndpoint(), "code_challenge_method=S256") != 1 {
		t.Error("the browser did not go to the provider with a PKCE challenge")
	}
	b.see("section", "budget Degraded")
	b.see("td", "1 of 4")
	b.click("button", "Reconcile now")
	b.see(".banner.success", "budget — leases recovered: 0")
	b.click(".letter button", "Replay")
	b.seeNo(".letter", "second cause")
	b.click(".notice button", "Close")
	b.click(".letter button", "Discard")
	b.click("dialog button", "Discard")
	b.see("section", "None: every event was projected.")
	b.see("section", "budget Healthy")
	b.visit("#/finished")
	b.see(".task", "Replayed task")
	if strings.Contains(evaluate[string](b, "probe.page()"), "Discarded task") {
		t.Error("the discarded event was projected")
	}

	b.click("header a", "Operations")
	b.click("a", "asynqmon")
	b.see("table", "budget")
	b.until(`window.FLAG_READ_ONLY === "true"`)
	b.screenshot("asynqmon")

	b.open(s.url + "/")
	b.click("header button", ana.Name)
	b.tolerate("401") // the page may still be loading its lists
	b.click("button", "Sign out")
	b.see("a", "Sign in")
	if status := evaluate[int](b, `fetch("api/v1/tasks").then((response) => response.status)`); status != 401 {
		t.Errorf("after signing out, the API answers %d", status)
	}
}

func TestATaskRecoversFromADiscardedLastEvent(t *testing.T) {
	parallel(t)
	s := newStack(t, func(config *api.Config) { config.EventRetryDelay, config.ReconcileEvery = time.Millisecond, time.Hour })
	s.gate.holdFrom(1)
	id := s.closePeriod(ana, "2026-10")
	s.await(id, tasks.StatusRunning, 0)
	s.exec(`ALTER TABLE center.tasks ADD CONSTRAINT broken CHECK (status <> 'COMPLETED')`)
	s.gate.open()
	testenv.Eventually(t, "a dead letter", func() bool {
		return query[bool](s, `SELECT EXISTS (SELECT FROM center.failed_events WHERE retry_at IS NULL)`)
	})
	s.exec(`ALTER TABLE center.tasks DROP CONSTRAINT broken`)

	b := s.signIn(olga)
	b.visit("#/operations")
	b.click(".letter button", "Discard")
	b.see("dialog", "Its task is read again from its service")
	b.click("dialog button", "Discard")
	b.see(".notice", "Completed")
	b.click("button", "Reconcile now")
	b.see("section", "budget Healthy")
	b.visit("#/finished")
	b.see(".task .pill", "Completed")
}
