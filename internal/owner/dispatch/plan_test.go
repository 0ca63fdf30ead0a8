package dispatch

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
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

func plannerUnder(tenantQueue int, policy tasks.Policy) *planner {
	return &planner{tenantQueue: tenantQueue, timeSlice: 20 * time.Second, policies: map[string]tasks.Policy{"work": policy}}
}

func idsOf(p plan) (ids []string) {
	for _, task := range p.enqueue {
		ids = append(ids, task.TaskID)
	}
	return ids
}

func TestTenantsTakeTurnsWithinTheirRoom(t *testing.T) {
	usage := []store.Usage{{Tenant: "a", Definition: "work", Queued: 1}}
	got := idsOf(plannerUnder(3, tasks.Policy{}).plan(snapshot{usage: usage, backlog: backlogOf("a1", "a2", "a3", "b1", "b2", "c1")}))
	if want := []string{"b1", "c1", "a1", "b2", "a2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnOverallCapPassesFromTenantToTenant(t *testing.T) {
	p := plannerUnder(64, tasks.Policy{MaxRunning: 1})
	var order []string
	for waiting := []string{"a1", "a2", "a3", "b1", "b2"}; len(waiting) > 0; {
		ids := idsOf(p.plan(snapshot{backlog: backlogOf(waiting...)}))
		order = append(order, ids...)
		waiting = slices.DeleteFunc(waiting, func(id string) bool { return id == ids[0] })
	}
	if want := []string{"a1", "b1", "a2", "b2", "a3"}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestOnlyATenantWithMoreSlotsAndOlderMessagesIsOvertaken(t *testing.T) {
	got := new(planner).plan(snapshot{usage: []store.Usage{
		{Tenant: "ahead", Held: 2, Queued: 9, Waited: time.Minute},
		{Tenant: "behind", Held: 2, Queued: 9, Waited: time.Millisecond},
		{Tenant: "starved", Queued: 1, Waited: time.Second},
	}}).sendBack
	if want := map[string]time.Duration{"ahead": time.Second}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhoYields(t *testing.T) {
	running := func(id string, heldFor time.Duration) store.Interruptible {
		return store.Interruptible{Claim: store.Claim{TaskID: id}, Tenant: id[:1], HeldFor: heldFor}
	}
	three := []store.Interruptible{running("a1", 5*time.Second), running("a2", 9*time.Second), running("b1", 15*time.Second)}
	busy := []store.Usage{{Tenant: "a", Held: 2}, {Tenant: "b", Held: 1}}
	for name, test := range map[string]struct {
		waiting store.Usage
		running []store.Interruptible
		// The named tasks at once, after 300 ms and after 1.3 s.
		want [3]string
		why  error
	}{
		"one task of the tenant with most slots":         {store.Usage{Tenant: "c", Waited: time.Second}, three, [3]string{"", "a2", "a2"}, errs.Displaced},
		"nobody for a message that may yet find a slot":  {store.Usage{Tenant: "c", Waited: time.Millisecond}, three, [3]string{}, nil},
		"nobody for a lead of one slot":                  {store.Usage{Tenant: "b", Waited: time.Second}, three, [3]string{}, nil},
		"not a task that has only just started":          {store.Usage{Tenant: "c", Waited: time.Second}, []store.Interruptible{running("a1", time.Second)}, [3]string{}, nil},
		"a task past its time slice, for its own tenant": {store.Usage{Tenant: "a", Waited: time.Second}, []store.Interruptible{running("a1", time.Minute)}, [3]string{"", "a1", "a1"}, errs.SliceOver},
	} {
		p, start := plannerUnder(64, tasks.Policy{}), time.Now()
		for i, after := range []time.Duration{0, 300 * time.Millisecond, 1300 * time.Millisecond} {
			var named []string
			for claim, why := range p.plan(snapshot{now: start.Add(after), usage: slices.Concat(busy, []store.Usage{test.waiting}), interruptible: test.running}).yield {
				if named = append(named, claim.TaskID); !errors.Is(why, test.why) {
					t.Errorf("%s: %s yields because %v", name, claim.TaskID, why)
				}
			}
			if got := strings.Join(named, " "); got != test.want[i] {
				t.Errorf("%s: after %s %q yield, want %q", name, after, got, test.want[i])
			}
		}
	}
}

func TestAnotherTaskYieldsIfTheFirstReachesNoCheckpoint(t *testing.T) {
	p, s := plannerUnder(64, tasks.Policy{}), snapshot{now: time.Now(), usage: []store.Usage{{Tenant: "a", Held: 8}, {Tenant: "b", Waited: time.Second}}}
	for n := range 8 {
		s.interruptible = append(s.interruptible, store.Interruptible{Claim: store.Claim{TaskID: fmt.Sprint(n)}, Tenant: "a", HeldFor: time.Minute})
	}
	var counts []int
	for range 6 {
		counts, s.now = append(counts, len(p.plan(s).yield)), s.now.Add(500*time.Millisecond)
	}
	if want := []int{0, 1, 1, 2, 2, 3}; !slices.Equal(counts, want) {
		t.Errorf("tasks asked to yield in each pass: %v, want %v", counts, want)
	}
}
