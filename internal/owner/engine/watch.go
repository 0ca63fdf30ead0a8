package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const watchEvery = 200 * time.Millisecond

// watch brings commands to the tasks held here, and reports their progress.
func (e *Engine) watch(ctx context.Context) error {
	held := e.held()
	if len(held) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	ids := make([]string, len(held))
	for i, a := range held {
		ids[i] = a.claim.TaskID
	}
	current, err := store.CurrentClaims(ctx, e.Control, ids)
	if err != nil {
		return err
	}
	for _, a := range held {
		i := slices.IndexFunc(current, func(c store.CurrentClaim) bool { return c.Claim == a.claim })
		if i < 0 {
			a.stopNow(errs.Lost)
			continue
		}
		a.obey(current[i].Pending)
		err = errors.Join(err, a.reportProgress(ctx))
	}
	return err
}

// obey acts on a pending command.
func (a *attempt) obey(command tasks.Command) {
	switch command {
	case tasks.CommandCancel:
		a.stopNow(errs.Cancelled)
	case tasks.CommandPause:
		a.stopSoon(errs.Paused)
	default:
	}
}

// AskToYield makes the given attempts, if they run here, give up their slot at their
// next checkpoint. It withdraws any earlier request to the others.
func (e *Engine) AskToYield(reasons map[store.Claim]error) {
	for _, a := range e.held() {
		a.yield.Store(new(reasons[a.claim]))
	}
}
