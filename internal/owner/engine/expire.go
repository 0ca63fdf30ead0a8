package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// A stored file that no task refers to may belong to a transaction still open.
const unusedSourceAge = 24 * time.Hour

// parseExpireAt returns nil for "always".
func parseExpireAt(setting string) (*time.Time, error) {
	if setting == "always" {
		return nil, nil
	}
	at, err := time.Parse("15:04", setting)
	if err != nil {
		return nil, fmt.Errorf("ExpireAt (TASKS_EXPIRE_AT) is %q; give a time of day such as 03:00, or \"always\"", setting)
	}
	return &at, nil
}

// lastRetentionRun is the latest time at which retention was due. Expiring what
// ran out before it needs no record of past runs, and makes up a missed one.
func lastRetentionRun(now time.Time, at *time.Time) time.Time {
	if at == nil {
		return now
	}
	due := time.Date(now.Year(), now.Month(), now.Day(), at.Hour(), at.Minute(), 0, 0, now.Location())
	if due.After(now) {
		return due.AddDate(0, 0, -1)
	}
	return due
}

// Expire removes the tasks, keys and files whose retention is over, and returns
// the number of tasks. One that fails does not hold up the others.
func (e *Engine) Expire(ctx context.Context) (expired int, err error) {
	cutoff := lastRetentionRun(time.Now(), e.expireAt)
	var firstErr error
	for after := uuid.Nil.String(); ; {
		ids, err := store.Expiring(ctx, e.Control, e.Service.Name, cutoff, after, store.PageSize)
		if err != nil {
			return expired, err
		}
		if len(ids) == 0 {
			break
		}
		for _, id := range ids {
			switch err := e.expire(ctx, id, cutoff); {
			case err == nil:
				expired++
			case errs.IsOutage(errs.MarkOutage(err)) || ctx.Err() != nil:
				return expired, err
			case firstErr == nil && !errors.Is(err, lifecycle.ErrNoChange) && !errors.Is(err, store.ErrNotFound):
				firstErr = fmt.Errorf("expire task %s: %w", id, err)
			}
		}
		after = ids[len(ids)-1]
	}
	return expired, errors.Join(firstErr, store.ExpireKeys(ctx, e.Control), store.ExpireTombstones(ctx, e.Control), e.deleteUnusedSources(ctx))
}

// expire marks and reports first, so that nobody is offered a file that is gone.
func (e *Engine) expire(ctx context.Context, id string, cutoff time.Time) error {
	run, err := e.Load(ctx, e.Control, id)
	if err == nil && !run.Expired {
		run, err = e.Update(ctx, e.Control, run, func(ed *lifecycle.Edit) error {
			if ed.Expired || !ed.Status.Ended() || ed.FinishedAt.Add(ed.Retention).After(cutoff) {
				return lifecycle.ErrNoChange
			}
			ed.Expired = true
			ed.Event.Logs = append(ed.Event.Logs, lifecycle.NewLogLine(ed.Now, slog.LevelInfo, nowExpired))
			return nil
		})
	}
	if err != nil {
		return err
	}
	if err := e.files.DeletePrefix(ctx, files.TaskKey(run.Task)); err != nil {
		return err
	}
	hook := e.Service.OnExpire
	if run.Refused != nil {
		hook = nil
	}
	err = e.withHook(telemetry.TaskContext(ctx, run.Task, ""), run.Task, hook, func(db postgres.DB) (bool, error) { return store.Delete(ctx, db, id) })
	if err != nil || run.Source == nil {
		return err
	}
	if unused, err := store.SourceIsUnused(ctx, e.Control, run.Source.Key); err != nil || !unused {
		return err
	}
	return e.Launcher.DeleteSource(ctx, run.Source.Key)
}

func (e *Engine) deleteUnusedSources(ctx context.Context) error {
	keys, err := store.UnusedSources(ctx, e.Control, e.Service.Name, unusedSourceAge, store.PageSize)
	for _, key := range keys {
		if err := e.Launcher.DeleteSource(ctx, key); err != nil {
			return err
		}
	}
	return err
}
