// Package launch validates launches and stores their tasks.
package launch

import (
	"cmp"
	"context"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/files"
	"github.com/taskcenter-go/taskcenter/internal/owner/runs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Launcher stores new tasks.
type Launcher struct {
	*runs.Runs
	Files files.Store
	// CountRows counts the rows of an import or an export, up to limit. It fails if
	// this process cannot run the task now.
	CountRows func(ctx context.Context, run *store.Run, limit int64) (int64, error)
	// InlineSlots holds one element for each task that runs here without the queue.
	InlineSlots chan struct{}
}

// request says how a run is to be launched.
type request struct {
	idempotencyKey string
	// tx is the caller's transaction, if the launch is part of one.
	tx           postgres.RowQuerier
	mayRunInline bool
	// cancel is an authorized cancel that arrived together with the launch.
	cancel *wire.Command
	// parent is set for a child, and parentStep is the digest of the step that launches it.
	parent     *store.Run
	parentStep string
}

// Launched is a task that has been stored.
type Launched struct {
	Run *store.Run
	// Repeated is set if the idempotency key had been used, and Run is from that launch.
	Repeated bool
	// Inline is set if the task is small. The caller then runs it, and calls Release.
	Inline  bool
	Release func()
}

// launch is the one way in: validate, choose how to start, insert. A launch that
// is turned down stores nothing, and returns a *tasks.Refusal.
func (l *Launcher) launch(ctx context.Context, r request, run *store.Run) (Launched, error) {
	if err := l.validate(ctx, cmp.Or[postgres.RowQuerier](r.tx, l.Control), run); err != nil {
		return Launched{}, err
	}
	var inline bool
	var err error
	if r.mayRunInline {
		if inline, err = l.takeInlineSlot(ctx, run); err != nil {
			return Launched{}, err
		}
	}
	launched, err := l.insert(ctx, r, run, inline)
	switch {
	case inline && (err != nil || launched.Repeated):
		l.freeInlineSlot()
	case inline:
		launched.Inline, launched.Release = true, l.freeInlineSlot
	}
	return launched, err
}

// newRun is the run that a launch would create.
func (l *Launcher) newRun(command wire.Command) *store.Run {
	launch := command.Launch
	run := &store.Run{
		Task: tasks.Task{
			ID: command.TaskID, Service: l.Service.Name, Definition: launch.Definition, Kind: launch.Kind,
			Title: tasks.Text{"en": launch.Definition}, Subject: launch.Subject, Actor: command.By, Params: launch.Params,
			Options: launch.Options, Source: launch.Source, Link: launch.Link, RequestID: launch.RequestID,
			SharedWith: launch.SharedWith, Status: tasks.StatusPending, CreatedAt: command.RequestedAt.UTC(),
			ScheduleID: launch.ScheduleID, ScheduledFor: launch.ScheduledFor,
		},
		Retention: l.Config.Retention,
	}
	run.TraceParent, run.TraceID = telemetry.EnsureTrace(launch.TraceParent)
	if def := l.Definitions[launch.Definition]; def != nil {
		run.Kind, run.Title, run.Retention = def.Entry.Kind, def.Entry.Title, def.Policy.Retention
		if followup.IsUndo(&run.Task) {
			run.Title = followup.UndoTitle(run.Title)
		}
		run.Pausable = (def.Entry.Pausable || followup.IsUndo(&run.Task)) && !launch.Options.DryRun
		run.AtMostOnce = def.AtMostOnce()
		run.Options.MaxErrors = cmp.Or(run.Options.MaxErrors, def.Entry.MaxErrors)
	}
	// A follow-up with a file gets its locale from checkLink.
	if run.Kind != tasks.KindProcess && (run.Link == nil || followup.IsUndo(&run.Task)) {
		run.Options.Locale = cmp.Or(run.Options.Locale, run.Actor.Locale)
	}
	return run
}
