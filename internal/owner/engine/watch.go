package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	watchEvery = 200 * time.Millisecond
	// A message that has waited this long in the queue has found no free slot.
	crowdedAfter = 600 * time.Millisecond
)

// renewLeases extends each lease that is a third spent.
func (e *Engine) renewLeases(ctx context.Context) error {
	lease, now := e.Config.Lease, time.Now()
	due := map[store.Claim]*attempt{}
	var claims []store.Claim
	for _, a := range e.held() {
		age := now.Sub(time.Unix(0, a.renewed.Load()))
		if age > lease {
			// Another worker may have the task by now.
			a.stopNow(errOutage)
		}
		if age > lease/3 {
			due[a.claim], claims = a, append(claims, a.claim)
		}
	}
	if len(claims) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lease/3)
	defer cancel()
	renewed, err := store.Renew(ctx, e.Control, claims, lease)
	for _, claim := range renewed {
		due[claim].renewed.Store(now.UnixNano())
	}
	return err
}

// watch brings commands to the tasks held here, reports their progress, and
// learns who waits for their slots.
func (e *Engine) watch(ctx context.Context) error {
	held := e.held()
	if len(held) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, ControlTimeout)
	defer cancel()
	ids := make([]string, len(held))
	for i, a := range held {
		ids[i] = a.claim.TaskID
	}
	standings, err := store.Standings(ctx, e.Control, ids)
	if err != nil {
		return err
	}
	var long bool
	for _, a := range held {
		i := slices.IndexFunc(standings, func(s store.Standing) bool { return s.Claim == a.claim })
		if i < 0 {
			a.stopNow(errLost)
			continue
		}
		a.heed(standings[i].Pending)
		err = errors.Join(err, a.reportProgress(ctx))
		long = long || time.Since(a.started) > e.shortSlice()/2
	}
	var shares []store.Share
	if long && err == nil {
		shares, err = store.Shares(ctx, e.Control, e.Service.Name)
	}
	e.shares.Store(&shares)
	return err
}

// heed acts on a pending command.
func (a *attempt) heed(command tasks.Command) {
	switch command {
	case tasks.CommandCancel:
		a.stopNow(errCancelled)
	case tasks.CommandPause:
		a.stopSoon(errPaused)
	default:
	}
}

func (e *Engine) shortSlice() time.Duration { return e.Config.TimeSlice / 10 }

// giveWay returns the reason, if any, for the task to give up its slot.
func (a *attempt) giveWay() error {
	shares, held := a.engine.shares.Load(), time.Since(a.started)
	if shares == nil || a.inline || held < a.engine.shortSlice() {
		return nil
	}
	slots := map[string]int{}
	for _, share := range *shares {
		slots[share.Tenant] += share.Held
	}
	var reason error
	for _, share := range *shares {
		if share.Waited < crowdedAfter {
			continue
		}
		// A lead of one slot is left alone, or two tenants would swap for ever.
		if theirs := slots[share.Tenant]; theirs == 0 || theirs+1 < slots[a.task.Actor.Tenant] {
			return errDisplaced
		}
		if held > a.engine.Config.TimeSlice {
			reason = errYielded
		}
	}
	return reason
}
