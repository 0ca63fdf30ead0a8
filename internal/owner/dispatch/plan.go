package dispatch

import (
	"cmp"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// A tenant whose message has waited this long is let past those with more slots.
	overtakeAfter = 250 * time.Millisecond
	overtakeEvery = 250 * time.Millisecond
	// A message that has waited this long has found no free slot on any worker.
	crowdedAfter = 600 * time.Millisecond
	// A task yields only if it is still named this much later, so that a slot which has
	// just been freed can be taken first.
	confirmYieldAfter = 200 * time.Millisecond
	// If the named task has reached no checkpoint by then, the next one is named too.
	nameAnotherAfter = time.Second
)

// snapshot is what the planner knows of a service, on all of its workers.
type snapshot struct {
	now   time.Time
	usage []store.Usage
	// backlog is oldest first.
	backlog       []store.Ready
	interruptible []store.Interruptible
}

// plan is what one pass of the dispatcher does.
type plan struct {
	// enqueue lists tasks in the order in which to queue them.
	enqueue []store.Ready
	// sendBack gives, for each tenant that has to let another past, the age beyond
	// which its messages go to the back of the queue.
	sendBack map[string]time.Duration
	// yield names the attempts that must give up their slot, and why.
	yield map[store.Claim]error
}

// queueKey is one tenant's tasks of one definition.
type queueKey struct{ tenant, definition string }

// planner shares the workers' slots fairly among tenants. It does no I/O. Each worker
// has its own, and since they read the same tables, they name the same task to yield.
type planner struct {
	// tenantQueue is how many messages one tenant may have in the queue.
	tenantQueue int
	timeSlice   time.Duration
	// policies has the definitions that this worker knows.
	policies map[string]tasks.Policy

	passes       int64
	lastServed   map[queueKey]int64
	nextOvertake time.Time
	namedSince   map[store.Claim]time.Time
}

func (p *planner) plan(s snapshot) plan {
	slots, waited := map[string]int{}, map[string]time.Duration{}
	for _, used := range s.usage {
		slots[used.Tenant] += used.Held
		waited[used.Tenant] = max(waited[used.Tenant], used.Waited)
	}
	return plan{enqueue: p.chooseReady(s), sendBack: p.chooseOvertaken(s.now, slots, waited), yield: p.chooseYields(s, slots, waited)}
}

// chooseReady picks what each tenant's room in the queue and each definition's caps allow.
func (p *planner) chooseReady(s snapshot) (chosen []store.Ready) {
	backlog := slices.Clone(s.backlog)
	queued, ofTenant, ofDefinition, ofKey := map[string]int{}, map[string]int{}, map[string]int{}, map[queueKey]int{}
	for _, used := range s.usage {
		queued[used.Tenant] += used.Queued
		ofTenant[used.Tenant] += used.Held + used.Queued
		ofDefinition[used.Definition] += used.Held + used.Queued
		ofKey[queueKey{used.Tenant, used.Definition}] += used.Held + used.Queued
	}
	// Tenants take turns: first each one's first task in flight, then its second.
	// Of two that have as many, the one served longer ago goes first.
	round, served := make(map[string]int, len(backlog)), map[queueKey]int64{}
	for _, task := range backlog {
		own := queueKey{task.Tenant, task.Definition}
		round[task.TaskID], served[own] = ofTenant[task.Tenant], p.lastServed[own]
		ofTenant[task.Tenant]++
	}
	slices.SortStableFunc(backlog, func(a, b store.Ready) int {
		return cmp.Or(round[a.TaskID]-round[b.TaskID], cmp.Compare(served[queueKey{a.Tenant, a.Definition}], served[queueKey{b.Tenant, b.Definition}]))
	})
	p.passes, p.lastServed = p.passes+1, served

	for _, task := range backlog {
		policy, known := p.policies[task.Definition]
		own := queueKey{task.Tenant, task.Definition}
		if !known || queued[task.Tenant] >= p.tenantQueue || atCap(ofKey[own], policy.MaxRunningPerTenant) || atCap(ofDefinition[task.Definition], policy.MaxRunning) {
			continue
		}
		chosen, served[own] = append(chosen, task), p.passes
		queued[task.Tenant]++
		ofKey[own]++
		ofDefinition[task.Definition]++
	}
	return chosen
}

func atCap(count, limit int) bool { return limit > 0 && count >= limit }

// chooseOvertaken finds the tenants whose messages stand before that of a tenant
// with fewer slots.
func (p *planner) chooseOvertaken(now time.Time, slots map[string]int, waited map[string]time.Duration) map[string]time.Duration {
	if now.Before(p.nextOvertake) {
		return nil
	}
	ages := map[string]time.Duration{}
	for ahead, held := range slots {
		if held == 0 {
			continue
		}
		for behind, wait := range waited {
			if age, set := ages[ahead]; slots[behind] < held && wait >= overtakeAfter && waited[ahead] > wait && (!set || wait < age) {
				ages[ahead], p.nextOvertake = wait, now.Add(overtakeEvery)
			}
		}
	}
	return ages
}

// chooseYields names one task: the longest running of the tenant with most slots.
func (p *planner) chooseYields(s snapshot, slots map[string]int, waited map[string]time.Duration) map[store.Claim]error {
	candidates := slices.SortedFunc(slices.Values(s.interruptible), func(a, b store.Interruptible) int {
		return cmp.Or(slots[b.Tenant]-slots[a.Tenant], cmp.Compare(b.HeldFor, a.HeldFor), cmp.Compare(a.TaskID, b.TaskID))
	})
	yields, named := map[store.Claim]error{}, map[store.Claim]time.Time{}
	for _, task := range candidates {
		reason := p.reasonToYield(task, slots, waited)
		if reason == nil {
			continue
		}
		named[task.Claim] = cmp.Or(p.namedSince[task.Claim], s.now)
		namedFor := s.now.Sub(named[task.Claim])
		if namedFor >= confirmYieldAfter {
			yields[task.Claim] = reason
		}
		if namedFor < nameAnotherAfter {
			break
		}
	}
	p.namedSince = named
	return yields
}

func (p *planner) reasonToYield(task store.Interruptible, slots map[string]int, waited map[string]time.Duration) (reason error) {
	for tenant, wait := range waited {
		// A lead of one slot is left alone, or two tenants would swap for ever.
		hasFewer := slots[tenant] == 0 || slots[tenant]+1 < slots[task.Tenant]
		switch {
		case wait < crowdedAfter:
		case hasFewer && task.HeldFor >= p.timeSlice/10:
			return errs.Displaced
		case task.HeldFor > p.timeSlice:
			reason = errs.SliceOver
		}
	}
	return reason
}
