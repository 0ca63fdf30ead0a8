package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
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

// FromClient stores a task for the owner's own code.
func (l *Launcher) FromClient(ctx context.Context, actor tasks.Actor, launch tasks.Launch) (Launched, error) {
	return l.fromOwner(ctx, request{mayRunInline: true}, actor, launch)
}

// LaunchIn queues a task within the caller's transaction.
func (l *Launcher) LaunchIn(ctx context.Context, tx postgres.RowQuerier, actor tasks.Actor, launch tasks.Launch) (tasks.Task, error) {
	return l.launchInTx(ctx, request{tx: tx}, actor, launch)
}

// LaunchChild queues a child within the transaction of one of its parent's steps.
func (l *Launcher) LaunchChild(ctx context.Context, tx postgres.RowQuerier, parent *store.Run, step string, launch tasks.Launch) (tasks.Task, error) {
	// The step makes the launch happen once, and the top of the tree says who may see it.
	launch.IdempotencyKey, launch.SharedWith = "", nil
	return l.launchInTx(ctx, request{tx: tx, parent: parent, parentStep: store.Digest(step)}, parent.Actor, launch)
}

func (l *Launcher) launchInTx(ctx context.Context, r request, actor tasks.Actor, launch tasks.Launch) (task tasks.Task, err error) {
	tx := r.tx
	var role, clientEncoding, serverEncoding string
	err = tx.QueryRow(ctx, `SELECT current_setting('role'), current_setting('client_encoding'), current_setting('server_encoding')`).
		Scan(&role, &clientEncoding, &serverEncoding)
	if err != nil {
		return task, fmt.Errorf("launch in a transaction: %w", err)
	}
	// A tenant's role has no rights in schema tasks, which also has an encoding of its own.
	if ownEncoding := postgres.OwnEncoding(serverEncoding); role != "none" || clientEncoding != ownEncoding {
		const set = `SELECT set_config('client_encoding', $2, true) || CASE WHEN $3 THEN set_config('role', $1, true) ELSE '' END`
		if err := tx.QueryRow(ctx, set, nil, ownEncoding, role != "none").Scan(new(string)); err != nil {
			return task, fmt.Errorf("launch in a transaction: %w", err)
		}
		defer func() {
			if restored := tx.QueryRow(ctx, set, role, clientEncoding, role != "none").Scan(new(string)); restored != nil {
				err = errors.Join(err, restored)
			}
		}()
	}

	launched, err := l.fromOwner(ctx, r, actor, launch)
	if err != nil {
		return task, err
	}
	return launched.Run.Task, nil
}

func (l *Launcher) fromOwner(ctx context.Context, r request, actor tasks.Actor, launch tasks.Launch) (launched Launched, err error) {
	inner := seam.Unpack(&launch)
	details := &wire.Launch{
		Definition: inner.Definition, Subject: launch.Subject, Options: launch.Options, Link: launch.Link,
		TraceParent: telemetry.TraceParent(ctx, ""), RequestID: tasks.RequestID(ctx), SharedWith: launch.SharedWith,
	}
	switch {
	case inner.File != nil:
		details.Source, err = l.storeSource(ctx, actor, inner.FileName, inner.File)
	case launch.Link != nil && launch.Link.Kind != tasks.LinkCorrection:
		err = l.inherit(ctx, cmp.Or[postgres.RowQuerier](r.tx, l.Control), actor, details)
	}
	if err != nil {
		return launched, err
	}
	if inner.Params != nil {
		if details.Params, err = json.Marshal(inner.Params); err != nil {
			err = params.Invalid(err.Error())
		}
	}
	if err == nil {
		command := NewCommand(tasks.CommandLaunch, "", actor)
		command.Launch, r.idempotencyKey = details, launch.IdempotencyKey
		run := l.newRun(command)
		if parent := r.parent; parent != nil {
			run.ParentID, run.RootID, run.Depth, run.ParentStep = parent.ID, cmp.Or(parent.RootID, parent.ID), parent.Depth+1, r.parentStep
		}
		launched, err = l.launch(ctx, r, run)
	}
	// After any other error the task may exist, so its file is left to retention.
	if inner.File != nil && (launched.Repeated || errs.IsRefusal(err)) {
		if err := l.DeleteSource(ctx, details.Source.Key); err != nil {
			l.Logger.WarnContext(ctx, "an unused file is left to retention", "error", err)
		}
	}
	return launched, err
}
