package dispatch

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// backlogOf takes ids whose first letter is the tenant.
func backlogOf(ids ...string) (backlog []store.Ready) {
	for _, id := range ids {
		backlog = append(backlog, store.Ready{TaskID: id, Tenant: id[:1], Definition: "work"})
	}
	return backlog
}

func under(policy tasks.Policy) func(string) (tasks.Policy, bool) {
	return func(string) (tasks.Policy, bool) { return policy, true }
}

func TestTenantsTakeTurnsWithinTheirRoom(t *testing.T) {
	shares := []store.Share{{Tenant: "a", Definition: "work", Queued: 1}}
	got, _ := new(turns).choose(backlogOf("a1", "a2", "a3", "b1", "b2", "c1"), shares, 3, under(tasks.Policy{}))
	if want := []string{"b1", "c1", "a1", "b2", "a2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOverallCapPassesFromTenantToTenant(t *testing.T) {
	var dispatcher turns
	var order []string
	for waiting := []string{"a1", "a2", "a3", "b1", "b2"}; len(waiting) > 0; {
		ids, _ := dispatcher.choose(backlogOf(waiting...), nil, 64, under(tasks.Policy{MaxRunning: 1}))
		order = append(order, ids...)
		waiting = slices.DeleteFunc(waiting, func(id string) bool { return id == ids[0] })
	}
	if want := []string{"a1", "b1", "a2", "b2", "a3"}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestOnlyATenantWithMoreSlotsAndOlderMessagesIsOvertaken(t *testing.T) {
	got := overtaken([]store.Share{
		{Tenant: "ahead", Held: 2, Queued: 9, Waited: time.Minute},
		{Tenant: "behind", Held: 2, Queued: 9, Waited: time.Millisecond},
		{Tenant: "starved", Queued: 1, Waited: time.Second},
	})
	if want := map[string]time.Duration{"ahead": time.Second}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
