package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// NewCommand is a command from the owner's own code.
func NewCommand(command tasks.Command, taskID string, by tasks.Actor) wire.Command {
	id := uuid.Must(uuid.NewV7()).String()
	if command == tasks.CommandLaunch {
		taskID = id
	}
	return wire.Command{ID: id, TaskID: taskID, Command: command, By: by, RequestedAt: time.Now().UTC().Truncate(time.Microsecond)}
}

// Launch stores a task for the owner's own code, and runs it now if it is small.
func (e *Engine) Launch(ctx context.Context, actor tasks.Actor, launch tasks.Launch) (tasks.Task, error) {
	run, err := e.prepare(ctx, e.Control, actor, launch)
	if err != nil {
		return tasks.Task{}, err
	}
	start, release, err := e.chooseStart(ctx, run)
	defer release()
	var ed *edit
	var earlier tasks.Task
	switch {
	case err != nil:
	case launch.IdempotencyKey == "":
		ed, err = e.insert(ctx, e.Control, run, start)
	default:
		err = store.InShortTx(ctx, e.work, func(tx pgx.Tx) (err error) {
			ed, earlier, err = e.insertOnce(ctx, tx, run, launch.IdempotencyKey, start)
			return err
		})
	}
	if err != nil || ed == nil {
		e.discardUnused(ctx, run, launch, err)
		return earlier, err
	}
	ed.announce()
	if start == startInline {
		return e.runInline(ctx, ed.Run), nil
	}
	return ed.Task, nil
}

// LaunchIn queues a task within the caller's transaction.
func (e *Engine) LaunchIn(ctx context.Context, tx store.RowQuerier, actor tasks.Actor, launch tasks.Launch) (task tasks.Task, err error) {
	// A tenant's role has no rights in schema tasks, so it steps aside meanwhile.
	var role string
	if err := tx.QueryRow(ctx, `SELECT current_setting('role')`).Scan(&role); err != nil {
		return task, fmt.Errorf("launch in a transaction: %w", err)
	}
	if role != "none" {
		if err := tx.QueryRow(ctx, `SELECT set_config('role', NULL, true)`).Scan(new(string)); err != nil {
			return task, fmt.Errorf("launch in a transaction: %w", err)
		}
		defer func() {
			restored := tx.QueryRow(ctx, `SELECT set_config('role', $1, true)`, role).Scan(new(string))
			if restored != nil {
				err = errors.Join(err, restored)
			}
		}()
	}

	run, err := e.prepare(ctx, tx, actor, launch)
	if err != nil {
		return task, err
	}
	ed, earlier, err := e.insertOnce(ctx, tx, run, launch.IdempotencyKey, startQueued)
	if err != nil || ed == nil {
		e.discardUnused(ctx, run, launch, err)
		return earlier, err
	}
	return ed.Task, nil
}

// prepare stores the launch's file, and returns its admitted run.
func (e *Engine) prepare(ctx context.Context, db store.RowQuerier, actor tasks.Actor, launch tasks.Launch) (*store.Run, error) {
	inner := seam.Unpack(&launch)
	command := NewCommand(tasks.CommandLaunch, "", actor)
	request := &wire.Launch{
		Definition: inner.Definition, Subject: launch.Subject, Options: launch.Options, Link: launch.Link,
		TraceParent: traceParent(ctx, ""), RequestID: tasks.RequestID(ctx),
	}
	command.Launch = request
	var err error
	switch {
	case inner.File != nil:
		request.Source, err = e.storeSource(ctx, actor, inner.FileName, inner.File)
	case launch.Link != nil && launch.Link.Kind != tasks.LinkCorrection:
		err = e.inherit(ctx, db, actor, request)
	}
	if err != nil {
		return nil, err
	}
	if inner.Params != nil {
		if request.Params, err = json.Marshal(inner.Params); err != nil {
			err = params.Invalid(err.Error())
		}
	}
	run := e.newRun(command)
	if err == nil {
		err = e.admit(ctx, db, run)
	}
	if err != nil {
		e.discardUnused(ctx, run, launch, err)
		return nil, err
	}
	return run, nil
}

// inherit gives a launch the file, parameters and options of the task it follows.
func (e *Engine) inherit(ctx context.Context, db store.RowQuerier, actor tasks.Actor, launch *wire.Launch) error {
	earlier, err := e.find(ctx, db, launch.Link.TaskID, actor)
	if err != nil {
		return err
	}
	dryRun := launch.Options.DryRun
	launch.Source, launch.Params, launch.Options = earlier.Source, earlier.Params, earlier.Options
	launch.Options.DryRun = dryRun
	if launch.Subject == "" {
		launch.Subject = earlier.Subject
	}
	return nil
}

// insertOnce is insert under an optional idempotency key, inside a transaction.
// For a repeat it returns no edit, and the task of the first launch.
func (e *Engine) insertOnce(ctx context.Context, tx store.RowQuerier, run *store.Run, key string, start startMode) (*edit, tasks.Task, error) {
	if key == "" {
		ed, err := e.insert(ctx, tx, run, start)
		return ed, tasks.Task{}, err
	}
	var fileHash string
	if run.Source != nil {
		fileHash = run.Source.SHA256
	}
	key = digest(run.Service, run.Actor.Tenant, run.Actor.Company, run.Actor.ID, key)
	use := store.KeyUse{TaskID: run.ID, Fingerprint: digest(run.Definition, run.Params, run.Subject, run.Options, run.Link, fileHash)}
	holder, err := store.UseKey(ctx, tx, key, use, e.Config.IdempotencyWindow)
	switch {
	case err != nil:
		return nil, tasks.Task{}, err
	case holder.Fingerprint != use.Fingerprint:
		return nil, tasks.Task{}, invalid("idempotency_key_reused", keyReused)
	case holder.TaskID != run.ID:
		first, err := e.load(ctx, tx, holder.TaskID)
		if errors.Is(err, store.ErrNotFound) {
			return nil, tasks.Task{}, conflict("expired", repeatOfExpired)
		}
		if err != nil {
			return nil, tasks.Task{}, err
		}
		return nil, first.Task, nil
	}
	ed, err := e.insert(ctx, tx, run, start)
	if isRefusal(err) {
		if err := store.FreeKey(ctx, tx, key); err != nil {
			return nil, tasks.Task{}, err
		}
	}
	return ed, tasks.Task{}, err
}

// discardUnused deletes the file of a launch that made no task. After any other
// error the task may exist, so the file is left to retention.
func (e *Engine) discardUnused(ctx context.Context, run *store.Run, launch tasks.Launch, cause error) {
	if seam.Unpack(&launch).File == nil || (cause != nil && !isRefusal(cause)) {
		return
	}
	if err := e.deleteSource(ctx, run.Source.Key); err != nil {
		e.Logger.WarnContext(ctx, "an unused file is left to retention", "error", err)
	}
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[*tasks.Refusal](err)
	return ok
}
