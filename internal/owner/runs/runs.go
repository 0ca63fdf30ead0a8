// Package runs reads a service's tasks, and saves the edits that package lifecycle makes.
package runs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/semaphore"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Runs reads and edits one service's runs.
type Runs struct {
	Config      tasks.Config
	Service     tasks.Service
	Definitions registry.Definitions
	Logger      *slog.Logger
	// Control is the pool for leases, commands and the relay. Handlers never get its
	// connections, so they cannot use them up.
	Control *pgxpool.Pool
	// Grouped batches, on Control, the statements that every task needs.
	Grouped *store.Group
	// These are raised after a commit that added to the outbox, that made a task
	// ready or freed a slot, and that added a cleanup job.
	EventAdded, BacklogChanged, TaskEnded loop.Signal
	// TreeChanged is raised when a parent or a child stops or is queued.
	TreeChanged loop.Signal

	lockWaits *semaphore.Weighted
	snapshots snapshots
}

// New borrows the pool.
func New(config tasks.Config, service tasks.Service, definitions registry.Definitions, control *pgxpool.Pool) *Runs {
	return &Runs{
		Config: config, Service: service, Definitions: definitions, Logger: config.Logger.With("service", service.Name),
		Control: control, Grouped: store.NewGroup(control, postgres.QueryTimeout),
		EventAdded: loop.NewSignal(), BacklogChanged: loop.NewSignal(), TaskEnded: loop.NewSignal(), TreeChanged: loop.NewSignal(),
		lockWaits: semaphore.NewWeighted(int64(control.Config().MaxConns / 2)),
	}
}

// Load reads a run.
func (r *Runs) Load(ctx context.Context, db postgres.RowQuerier, id string) (*store.Run, error) {
	return store.Load(ctx, db, r.Service.Name, id)
}

// Find loads a run that the actor may see. Any other is not found.
func (r *Runs) Find(ctx context.Context, db postgres.RowQuerier, id string, by tasks.Actor) (*store.Run, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, errs.NoSuchTask()
	}
	run, err := r.Load(ctx, db, parsed.String())
	if errors.Is(err, store.ErrNotFound) || (err == nil && !by.CanSee(run.Actor)) {
		return nil, errs.NoSuchTask()
	}
	return run, err
}

// Settings returns what the state rules need to know about a definition.
func (r *Runs) Settings(definition string) lifecycle.Settings {
	settings := lifecycle.Settings{
		LogLines: r.Config.LogLines, Attempts: r.Config.Attempts, RetryDelay: r.Config.RetryDelay, MaxRetryDelay: r.Config.MaxRetryDelay,
		HasOnEnd: r.Service.OnEnd != nil,
	}
	if def := r.Definitions[definition]; def != nil {
		settings.Attempts, settings.HasFinalSteps = def.Policy.Attempts, def.Entry.FinalSteps
	}
	return settings
}

// Change is a function that edits a run. It may be called more than once.
type Change func(*lifecycle.Edit) error

// Edit applies change to a copy of the run, and returns the result unsaved.
func (r *Runs) Edit(ctx context.Context, run *store.Run, change Change) (*lifecycle.Edit, error) {
	ed := lifecycle.NewEdit(run, r.Settings(run.Definition), time.Now())
	if err := change(ed); err != nil {
		return nil, err
	}
	return ed, ed.Seal(telemetry.TraceParent(ctx, ""))
}

// Save applies change to a run and saves it. If somebody else saved first, it reads
// the run again and repeats the change. Call Announce once db has committed.
func (r *Runs) Save(ctx context.Context, db postgres.RowQuerier, run *store.Run, change Change) (*lifecycle.Edit, error) {
	for {
		ed, err := r.Edit(ctx, run, change)
		if err != nil {
			return nil, err
		}
		if err := store.Save(ctx, db, ed.Run, ed.Change); !errors.Is(err, store.ErrStale) {
			return ed, err
		}
		if run, err = r.Load(ctx, db, run.ID); err != nil {
			return nil, err
		}
	}
}

// Update is Save and Announce, for a db that is not a transaction.
func (r *Runs) Update(ctx context.Context, db postgres.RowQuerier, run *store.Run, change Change) (*store.Run, error) {
	ed, err := r.Save(ctx, db, run, change)
	if err != nil {
		return nil, err
	}
	r.Announce(ed)
	return ed.Run, nil
}

// UpdateByID is Update for a run that has not been read yet.
func (r *Runs) UpdateByID(ctx context.Context, id string, change Change) (*store.Run, error) {
	run, err := r.Load(ctx, r.Control, id)
	if err != nil {
		return nil, err
	}
	return r.Update(ctx, r.Control, run, change)
}

// Announce wakes the background loops that a committed edit gives work to.
func (r *Runs) Announce(ed *lifecycle.Edit) {
	if !ed.Quiet {
		r.EventAdded.Raise()
	}
	if ed.Place != store.Stay {
		r.BacklogChanged.Raise()
	}
	if (ed.Children > 0 || ed.ParentID != "") && (ed.Place == store.Park || ed.Place == store.Queue) {
		r.TreeChanged.Raise()
	}
	if ed.Cleanup {
		r.TaskEnded.Raise()
	}
}

// InTx runs a short transaction that may have to wait for a lock. Only half of the
// control pool may do so at once, because leases need the rest.
func (r *Runs) InTx(ctx context.Context, work func(pgx.Tx) error) error {
	if err := r.lockWaits.Acquire(ctx, 1); err != nil {
		return err
	}
	defer r.lockWaits.Release(1)
	return postgres.InShortTx(ctx, r.Control, work)
}
