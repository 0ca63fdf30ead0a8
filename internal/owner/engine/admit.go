package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxSubjectBytes = 1000
	maxTenantBytes  = 1000
)

// newRun is the run that a launch would create.
func (e *Engine) newRun(command wire.Command) *store.Run {
	launch := command.Launch
	run := &store.Run{
		Task: tasks.Task{
			ID: command.TaskID, Service: e.Service.Name, Definition: launch.Definition, Kind: launch.Kind,
			Title: tasks.Text{"en": launch.Definition}, Subject: launch.Subject, Actor: command.By, Params: launch.Params,
			Options: launch.Options, Source: launch.Source, Link: launch.Link, RequestID: launch.RequestID,
			Status: tasks.StatusPending, CreatedAt: command.RequestedAt.UTC(),
		},
		Retention: e.Config.Retention,
	}
	run.TraceParent, run.TraceID = ensureTrace(launch.TraceParent)
	if def := e.definitions[launch.Definition]; def != nil {
		run.Kind, run.Title, run.Retention = def.entry.Kind, def.entry.Title, def.policy.Retention
		run.Pausable = def.entry.Pausable && !launch.Options.DryRun
		run.AtMostOnce = def.atMostOnce()
		run.Options.MaxErrors = cmp.Or(run.Options.MaxErrors, def.entry.MaxErrors)
	}
	if run.Kind != tasks.KindProcess {
		run.Options.Locale = cmp.Or(run.Options.Locale, run.Actor.Locale)
	}
	return run
}

// admit checks a launch, and gives the run its unique key. Its error is a
// *tasks.Refusal where the answer is no.
func (e *Engine) admit(ctx context.Context, db store.RowQuerier, run *store.Run) error {
	def := e.definitions[run.Definition]
	if def == nil {
		return &tasks.Refusal{Reason: tasks.ErrNotFound, Code: "unknown_definition", Message: noSuchDefinition.With(e.Service.Name, run.Definition)}
	}
	if refusal := checkShape(def, run); refusal != nil {
		return refusal
	}
	if refusal := params.Validate(def.entry.ParamsSchema, def.entry.Labels, run.Params); refusal != nil {
		return refusal
	}
	var err error
	if def.ApplyDefaults {
		run.Params, err = params.WithDefaults(def.entry.ParamsSchema, run.Params)
	}
	if err == nil {
		err = e.takeUniqueKey(ctx, def, run)
	}
	if err == nil && run.Link != nil {
		err = e.checkLink(ctx, db, run)
	}
	if err != nil {
		return err
	}
	refusal, err := e.authorize(ctx, tasks.AuthorizeRequest{Command: tasks.CommandLaunch, By: run.Actor, Task: run.Task})
	if refusal != nil {
		return refusal
	}
	return err
}

// takeUniqueKey runs the owner's code on the parameters. A panic there would come
// again with each try, so it is a refusal too.
func (e *Engine) takeUniqueKey(ctx context.Context, def *definition, run *store.Run) error {
	err := recovering(func() error {
		handlers, err := def.Bind(run.Task, nil)
		if err != nil {
			return paramsRefusal(def, err)
		}
		if handlers.UniqueKey != "" {
			run.UniqueKey = digest(handlers.UniqueKey)
		}
		return nil
	})
	if err != nil && !isRefusal(err) {
		return e.refuseForFault(ctx, run, err)
	}
	return err
}

func (e *Engine) refuseForFault(ctx context.Context, run *store.Run, cause error) error {
	e.newHost(run.Task).Logger().ErrorContext(ctx, "a launch is refused because the service's code failed on it", "error", cause)
	return invalid("internal_error", seam.FaultyDefinition)
}

func paramsRefusal(def *definition, err error) *tasks.Refusal {
	if failure, ok := errors.AsType[*tasks.Failure](err); ok {
		return invalid(cmp.Or(failure.Code, "invalid_params"), bounded(failure.Message))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return params.Unreadable(def.entry.Labels, mismatch.Field)
	}
	return params.Invalid(err.Error())
}

func checkShape(def *definition, run *store.Run) *tasks.Refusal {
	tenant, isImport := run.Actor.Tenant, def.Import != nil
	switch {
	case tenant == "" || run.Actor.ID == "" || len(tenant) > maxTenantBytes || !storable(tenant):
		return invalid("invalid_actor", badActor)
	case len(run.Subject) > maxSubjectBytes:
		return invalid("invalid_subject", longSubject.With(maxSubjectBytes))
	case isImport && run.Source == nil:
		return invalid("file_missing", fileMissing)
	case !isImport && (run.Source != nil || run.Link != nil):
		return invalid("file_unexpected", fileUnexpected)
	case run.Options.DryRun && !def.entry.AllowsDryRun:
		return invalid("dry_run_unsupported", noDryRun)
	}
	if _, err := time.LoadLocation(run.Actor.TimeZone); err != nil && def.Process == nil {
		return invalid("invalid_time_zone", badTimeZone.With(run.Actor.TimeZone))
	}
	if failure := sheet.CheckOptions(run.Options); failure != nil {
		return invalid(failure.Code, failure.Message)
	}
	return nil
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// insert stores a launch, refused or not, with the event that answers it. Its
// error is a *tasks.Refusal where the unique key is taken, and errNoChange where
// the id is.
func (e *Engine) insert(ctx context.Context, db store.RowQuerier, run *store.Run, start startMode) (ed *edit, err error) {
	if run.Link == nil || run.Refused != nil || start == startNever {
		return e.insertAlone(ctx, db, run, start)
	}
	err = e.amongFamily(ctx, db, &run.Task, func(tx store.RowQuerier) error {
		// A doubled launch must not be taken for a second follow-up.
		if known, err := store.Known(ctx, tx, run.ID); err != nil || known {
			return cmp.Or(err, errNoChange)
		}
		// Again, now that no other follow-up can come between.
		if err := e.checkLink(ctx, tx, run); err != nil {
			return err
		}
		ed, err = e.insertAlone(ctx, tx, run, start)
		return err
	})
	return ed, err
}

func (e *Engine) insertAlone(ctx context.Context, db store.RowQuerier, run *store.Run, start startMode) (*edit, error) {
	switch {
	case db != store.RowQuerier(e.Control):
	case run.UniqueKey == "":
		db = e.grouped
	default:
		// The insert may wait for a key that an open transaction holds. Only a few
		// may do so on our own connections, which leases need.
		if err := e.keyWaits.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		defer e.keyWaits.Release(1)
	}
	for {
		ed := e.newEdit(run.Clone())
		ed.logState(slog.LevelInfo, launchedBy.With(cmp.Or(run.Actor.Name, run.Actor.ID)))
		ed.event.Answers = []wire.Answer{launchAnswer(run, start == startInline)}
		switch {
		case run.Refused != nil:
			ed.fail(&tasks.Failure{Code: run.Refused.Code, Message: run.Refused.Message})
		case start == startQueued:
			ed.requeue(0)
		case start == startNever:
			ed.Place = store.Park
		default:
			// The queue takes over if this process dies before it gets to the task.
			ed.requeue(2 * ControlTimeout)
		}
		if err := ed.seal(ctx); err != nil {
			return nil, err
		}
		inserted, err := store.Insert(ctx, db, ed.Run, ed.Change)
		if err != nil || inserted {
			return ed, err
		}
		if known, err := store.Known(ctx, db, run.ID); err != nil || known {
			return nil, cmp.Or(err, errNoChange)
		}
		refusal, err := e.keyTaken(ctx, db, run, run.Actor)
		if refusal != nil {
			return nil, refusal
		}
		if err != nil {
			return nil, err
		}
		if run.RepairOf != "" {
			return nil, conflict("repair_unfinished", repairUnfinished)
		}
	}
}

func launchAnswer(run *store.Run, inline bool) wire.Answer {
	answer := newAnswer(wire.Command{ID: run.ID, Command: tasks.CommandLaunch, By: run.Actor, RequestedAt: run.CreatedAt})
	answer.Refusal, answer.Inline = run.Refused, inline
	return answer
}

// digest is a short, unambiguous stand-in for its parts.
func digest(parts ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(parts) //nolint:errchkjson // Callers pass only what has been JSON before.
	return hex.EncodeToString(hash.Sum(nil))
}
