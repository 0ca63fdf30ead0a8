package engine

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// renewLeases extends each lease that is a third spent.
func (e *Engine) renewLeases(ctx context.Context) error {
	lease, now := e.Config.Lease, time.Now()
	due := map[store.Claim]*attempt{}
	var claims []store.Claim
	for _, a := range e.held() {
		age := now.Sub(*a.renewed.Load())
		if age > lease {
			// Another worker may have the task by now.
			a.stopNow(errs.Outage)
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
		due[claim].renewed.Store(&now)
	}
	return err
}

// RecoverLeases takes back the tasks of workers that died or froze, and returns
// how many.
func (e *Engine) RecoverLeases(ctx context.Context) (recovered int, err error) {
	listing, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	orphans, err := store.Orphans(listing, e.Control, e.Service.Name, store.PageSize)
	if err != nil {
		e.workerLock.confirm(nil, time.Now())
		e.lastOutage.Store(new(time.Now()))
		return 0, err
	}
	// After an outage every lease looks lapsed. Live workers get time to renew theirs,
	// so that the outage is not counted as their crash.
	if at := e.lastOutage.Load(); at != nil && time.Since(*at) < e.Config.Lease/2 {
		return 0, nil
	}
	for _, claim := range e.workerLock.confirm(orphans, time.Now()) {
		switch takeErr := e.takeOver(ctx, claim); {
		case takeErr == nil:
			recovered++
			e.Metrics.Takeovers.Inc()
			e.Logger.WarnContext(ctx, "took a task back from a worker that went silent", "task_id", claim.TaskID, "lease_lapsed", claim.Lapsed)
		case !errors.Is(takeErr, lifecycle.ErrNoChange):
			err = errors.Join(err, takeErr)
		}
	}
	return recovered, err
}

func (e *Engine) takeOver(ctx context.Context, claim store.Orphan) error {
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	// First, because a frozen worker may have the run's own row locked.
	if err := claim.Evict(ctx, e.Control); err != nil {
		return err
	}
	_, err := e.UpdateByID(ctx, claim.TaskID, func(ed *lifecycle.Edit) error {
		if ed.IfLapsed = claim.Lapsed; ed.Epoch != claim.Epoch || (claim.Lapsed && !ed.Lapsed) {
			return lifecycle.ErrNoChange
		}
		ed.TakeOver()
		return nil
	})
	if err != nil {
		return err
	}
	// Again, in case it woke up in between and began another transaction.
	return claim.Evict(ctx, e.Control)
}
