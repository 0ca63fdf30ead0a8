package engine

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// SweepBatch is how many tasks one query of a sweep takes.
	SweepBatch = 200
	// The crash limit never goes below this, whatever a definition's attempts: a
	// task has to outlast the crashes that make it a suspect.
	leastCrashLimit = suspectCrashes + 2
)

// RecoverLeases takes back the tasks of workers that died or froze, and returns
// how many.
func (e *Engine) RecoverLeases(ctx context.Context) (recovered int, err error) {
	listing, cancel := context.WithTimeout(ctx, ControlTimeout)
	defer cancel()
	lapsed, err := store.Lapsed(listing, e.Control, e.Service.Name, SweepBatch)
	if err != nil {
		// After an outage every lease looks lapsed. Live holders get time to say
		// that they live, so that the outage is not counted as their crash.
		e.blindUntil.Store(time.Now().Add(e.Config.Lease / 2).UnixNano())
		return 0, err
	}
	if time.Now().UnixNano() < e.blindUntil.Load() {
		return 0, nil
	}
	for _, claim := range lapsed {
		switch takeErr := e.takeOver(ctx, claim); {
		case takeErr == nil:
			recovered++
			e.Metrics.takeovers.Inc()
			e.Logger.WarnContext(ctx, "took a task back from a worker that went silent", "task_id", claim.TaskID)
		case !errors.Is(takeErr, errNoChange):
			err = errors.Join(err, takeErr)
		}
	}
	return recovered, err
}

func (e *Engine) takeOver(ctx context.Context, claim store.Claim) error {
	ctx, cancel := context.WithTimeout(ctx, ControlTimeout)
	defer cancel()
	// First, because a frozen holder may have the run's own row locked.
	if err := claim.Evict(ctx, e.Control); err != nil {
		return err
	}
	run, err := e.load(ctx, e.Control, claim.TaskID)
	if err != nil {
		return err
	}
	limit := e.Config.Attempts
	if def := e.definitions[run.Definition]; def != nil {
		limit = def.policy.Attempts
	}
	_, err = e.updateNow(ctx, run, func(ed *edit) error {
		if ed.Epoch != claim.Epoch || !ed.Lapsed {
			return errNoChange
		}
		ed.IfLapsed = true
		ed.letGo()
		ed.Crashes++
		switch {
		case ed.AtMostOnce:
			ed.fail(outcomeUnknown())
		case ed.Crashes >= max(limit, leastCrashLimit) && ed.Request == nil:
			ed.fail(&tasks.Failure{Code: "worker_crashed", Message: keepsCrashing.With(ed.Crashes)})
		default:
			ed.log(slog.LevelWarn, workerLost)
			ed.requeueAtFront()
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Again, in case it woke up in between and began another transaction.
	return claim.Evict(ctx, e.Control)
}
