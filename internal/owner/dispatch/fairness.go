package dispatch

import (
	"cmp"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// line is one tenant's tasks of one definition.
type line struct{ tenant, definition string }

// turns remembers which of the waiting lines were served last.
type turns struct {
	passes int64
	served map[line]int64
}

// choose picks from the backlog, which is oldest first, what each tenant's room in
// the queue and each definition's caps allow. It returns the ids in the order in
// which to queue them, and each one's definition.
func (t *turns) choose(backlog []store.Ready, shares []store.Share, room int, policyOf func(string) (tasks.Policy, bool)) ([]string, map[string]string) {
	queued, ofTenant, ofDefinition, ofLine := map[string]int{}, map[string]int{}, map[string]int{}, map[line]int{}
	for _, share := range shares {
		queued[share.Tenant] += share.Queued
		ofTenant[share.Tenant] += share.Held + share.Queued
		ofDefinition[share.Definition] += share.Held + share.Queued
		ofLine[line{share.Tenant, share.Definition}] += share.Held + share.Queued
	}
	// Tenants take turns: first each one's first task in flight, then its second.
	// Of two that have as many, the one served longer ago gets a capped place.
	round, served := make(map[string]int, len(backlog)), map[line]int64{}
	for _, task := range backlog {
		own := line{task.Tenant, task.Definition}
		round[task.TaskID], served[own] = ofTenant[task.Tenant], t.served[own]
		ofTenant[task.Tenant]++
	}
	slices.SortStableFunc(backlog, func(a, b store.Ready) int {
		return cmp.Or(round[a.TaskID]-round[b.TaskID], cmp.Compare(served[line{a.Tenant, a.Definition}], served[line{b.Tenant, b.Definition}]))
	})
	t.passes, t.served = t.passes+1, served

	var ids []string
	definitions := map[string]string{}
	for _, task := range backlog {
		policy, known := policyOf(task.Definition)
		own := line{task.Tenant, task.Definition}
		if !known || queued[task.Tenant] >= room || atCap(ofLine[own], policy.MaxRunningPerTenant) || atCap(ofDefinition[task.Definition], policy.MaxRunning) {
			continue
		}
		ids, definitions[task.TaskID], served[own] = append(ids, task.TaskID), task.Definition, t.passes
		queued[task.Tenant]++
		ofLine[own]++
		ofDefinition[task.Definition]++
	}
	return ids, definitions
}

func atCap(count, limit int) bool { return limit > 0 && count >= limit }

// overtaken gives, for each tenant that has to let another past, the age beyond
// which its messages stand in the way.
func overtaken(shares []store.Share) map[string]time.Duration {
	slots, waited := map[string]int{}, map[string]time.Duration{}
	for _, share := range shares {
		slots[share.Tenant] += share.Held
		waited[share.Tenant] = max(waited[share.Tenant], share.Waited)
	}
	ages := map[string]time.Duration{}
	for rich, held := range slots {
		if held == 0 {
			continue
		}
		for poor, wait := range waited {
			if age, set := ages[rich]; slots[poor] < held && wait >= overtakeAfter && waited[rich] > wait && (!set || wait < age) {
				ages[rich] = wait
			}
		}
	}
	return ages
}
