package launch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/registry"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxSubjectBytes = 1000
	maxSharedRoles  = 50
	maxTenantBytes  = 1000
)

var errHookFailed = errors.New("the Authorize hook failed")

// validate checks a launch, and gives the run its unique key. Its error is a
// *tasks.Refusal if the launch is turned down.
func (l *Launcher) validate(ctx context.Context, db postgres.RowQuerier, run *store.Run) error {
	def := l.Definitions[run.Definition]
	if def == nil {
		return &tasks.Refusal{Reason: tasks.ErrNotFound, Code: "unknown_definition", Message: noSuchDefinition.With(l.Service.Name, run.Definition)}
	}
	if refusal := checkShape(def, run); refusal != nil {
		return refusal
	}
	if refusal := params.Validate(def.Entry.ParamsSchema, def.Entry.Labels, run.Params); refusal != nil {
		return refusal
	}
	var err error
	if def.ApplyDefaults {
		run.Params, err = params.WithDefaults(def.Entry.ParamsSchema, run.Params)
	}
	if err == nil {
		err = l.takeUniqueKey(ctx, def, run)
	}
	if err == nil && run.Link != nil {
		err = l.checkLink(ctx, db, run)
	}
	if err != nil {
		return err
	}
	refusal, err := l.Authorize(ctx, tasks.AuthorizeRequest{Command: tasks.CommandLaunch, By: run.Actor, Task: run.Task})
	if err != nil {
		return fmt.Errorf("%w: %w", errHookFailed, err)
	}
	if refusal != nil {
		return refusal
	}
	return nil
}

// takeUniqueKey runs the owner's code on the parameters. A panic there would come
// again with each try, so it is a refusal too.
func (l *Launcher) takeUniqueKey(ctx context.Context, def *registry.Definition, run *store.Run) error {
	err := supervise.Recover(func() error {
		handlers, err := def.Bind(run.Task, nil)
		if err != nil {
			return paramsRefusal(def, err)
		}
		if handlers.UniqueKey != "" {
			run.UniqueKey = store.Digest(handlers.UniqueKey)
		}
		return nil
	})
	if err != nil && !errs.IsRefusal(err) {
		return l.refuseForBug(ctx, run, err)
	}
	return err
}

func (l *Launcher) refuseForBug(ctx context.Context, run *store.Run, cause error) error {
	telemetry.TaskLogger(l.Logger, run.Task)().ErrorContext(ctx, "a launch is refused because the service's code failed on it", "error", cause)
	return errs.Invalid("internal_error", seam.FaultyDefinition)
}

func paramsRefusal(def *registry.Definition, err error) *tasks.Refusal {
	if failure, ok := errors.AsType[*tasks.Failure](err); ok {
		return errs.Invalid(cmp.Or(failure.Code, "invalid_params"), lifecycle.Truncate(failure.Message))
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return params.Unreadable(def.Entry.Labels, mismatch.Field)
	}
	return params.Invalid(err.Error())
}

func checkShape(def *registry.Definition, run *store.Run) *tasks.Refusal {
	tenant, isImport := run.Actor.Tenant, def.Import != nil
	switch {
	case tenant == "" || run.Actor.ID == "" || len(tenant) > maxTenantBytes || !storable(tenant):
		return errs.Invalid("invalid_actor", badActor)
	case len(run.Subject) > maxSubjectBytes:
		return errs.Invalid("invalid_subject", longSubject.With(maxSubjectBytes))
	case len(run.SharedWith) > maxSharedRoles || slices.ContainsFunc(run.SharedWith, isBadRole):
		return errs.Invalid("invalid_shared_with", badRoles.With(maxSharedRoles))
	case followup.IsUndo(&run.Task) && run.Source != nil:
		return errs.Invalid("file_unexpected", fileUnexpected)
	case isImport && run.Source == nil && !followup.IsUndo(&run.Task):
		return errs.Invalid("file_missing", fileMissing)
	case !isImport && (run.Source != nil || run.Link != nil):
		return errs.Invalid("file_unexpected", fileUnexpected)
	case run.Options.DryRun && !def.Entry.AllowsDryRun:
		return errs.Invalid("dry_run_unsupported", noDryRun)
	}
	if _, err := time.LoadLocation(run.Actor.TimeZone); err != nil && def.Process == nil {
		return errs.Invalid("invalid_time_zone", badTimeZone.With(run.Actor.TimeZone))
	}
	if failure := sheet.CheckOptions(run.Options); failure != nil {
		return errs.Invalid(failure.Code, failure.Message)
	}
	return nil
}

func isBadRole(role string) bool { return role == "" || len(role) > 255 || !storable(role) }

func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }
