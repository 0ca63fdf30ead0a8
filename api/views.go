package api

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/catalog"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// viewer is someone to whom things are shown. It may outlive its request.
type viewer struct {
	actor   tasks.Actor
	locale  string
	catalog *catalog.Catalog
}

func (s *Server) viewer(r *request) viewer {
	return viewer{actor: r.actor(), locale: r.locale(), catalog: s.catalog}
}

// status is the part of a task that soft ownership shows to colleagues.
func (v viewer) status(task *store.Task) rest.Task {
	view := rest.Task{
		ID: task.ID, Version: task.Version, Service: task.Service, Definition: task.Definition, Kind: task.Kind,
		Title: v.title(task.Title, task.Definition), Status: task.Status, Waiting: task.Waiting,
		Progress: v.progress(&task.Task), DryRun: task.Options.DryRun, Error: v.failure(task.Error), Expired: task.Expired,
		AllowedCommands: []tasks.Command{}, AllowedLinks: []tasks.LinkKind{}, Followers: []rest.Follower{}, Warnings: []rest.Warning{},
		SharedWith: []string{}, ShareableWith: []string{}, ReadOnly: true,
		Counts: map[string]int64{}, Labels: map[string]string{}, Params: json.RawMessage("{}"),
		CreatedBy: rest.User{ID: task.Actor.ID, Name: task.Actor.Name}, TraceID: task.TraceID, RequestID: task.RequestID,
		CreatedAt: task.CreatedAt.UTC(), StartedAt: optionalTime(task.StartedAt), FinishedAt: optionalTime(task.FinishedAt),
	}
	if pending := task.Pending(); pending != "" {
		view.PendingCommand = &pending
	}
	if definition := v.catalog.Current().Definition(task.Service, task.Definition); definition != nil && definition.TenantReadsResult {
		view.Result = task.Result
	}
	return view
}

func (v viewer) task(task *store.Task) rest.Task {
	view := v.status(task)
	view.Subject, view.Options, view.Link, view.Result = task.Subject, task.Options, task.Link, task.Result
	view.Source, view.ResultFile = viewFile(task.Source), viewFile(task.ResultFile)
	view.AllowedCommands, view.Dismissed = list(task.Allowed()), task.Listing == store.Dismissed
	if summary := task.Changes; summary != nil {
		view.Changes = &rest.ChangeSummary{Actions: map[tasks.Action]int64{}, Columns: map[string]int64{}}
		maps.Copy(view.Changes.Actions, summary.Actions)
		maps.Copy(view.Changes.Columns, summary.Columns)
	}
	if task.Counts != nil {
		view.Counts = task.Counts
	}
	if len(task.Params) > 0 && string(task.Params) != "null" {
		view.Params = task.Params
	}
	if definition := v.catalog.Current().Definition(task.Service, task.Definition); definition != nil {
		view.Labels, view.Atomic, view.FinalSteps = v.labels(definition), definition.Atomic, definition.FinalSteps
		view.WholeFile, view.MainParameter = definition.WholeFile, mainParameter(&task.Task, definition).In(v.locale)
		view.AllowedLinks = task.Family.Offered(&task.Task, definition, v.actor)
		if slices.Contains(view.AllowedLinks, tasks.LinkCorrection) {
			view.CorrectionTakes = new(correctionTakes(&task.Task, definition))
		}
		// Past that time the changes may go at any moment, so none is promised.
		if slices.Contains(view.AllowedLinks, tasks.LinkUndo) && task.Changes.KeptUntil.After(now()) {
			view.UndoUntil = optionalTime(task.Changes.KeptUntil)
		}
		view.Editable = task.Progress.Rejected > 0 && v.actor.HasRole(definition.Roles...) && task.Family.CheckEditing(&task.Task, definition, v.actor) == nil
	}
	view.Followers, view.Warnings = v.followers(task), each(task.Warnings, v.warning)
	v.addTree(&view, task)
	v.addSharing(&view, task)
	if task.ScheduleID != "" {
		view.ScheduleID, view.ScheduledFor = &task.ScheduleID, optionalTime(task.ScheduledFor)
	}
	if task.Waiting && !task.SnoozedUntil.IsZero() {
		view.Snoozed = &rest.Snooze{Until: task.SnoozedUntil.UTC(), Reason: task.SnoozeReason.In(v.locale)}
	}
	return view
}

func (v viewer) warning(warning tasks.Warning) rest.Warning {
	return rest.Warning{Code: warning.Code, Option: warning.Option, Message: warning.Message.In(v.locale)}
}

func (v viewer) addTree(view *rest.Task, task *store.Task) {
	if task.ParentID != "" {
		view.ParentID = &task.ParentID
	}
	if task.Children != nil {
		view.Children = map[tasks.Status]int64{}
		for _, status := range store.Statuses {
			view.Children[status] = task.Children[status]
		}
	}
}

// mainParameter is nil where the definition is, too.
func mainParameter(task *tasks.Task, definition *wire.Definition) tasks.Text {
	if definition == nil {
		return nil
	}
	return params.Main(definition.ParamsSchema, definition.Labels, task.Params)
}

func (v viewer) progress(task *tasks.Task) rest.Progress {
	progress := task.Progress
	view := rest.Progress{
		Total: progress.Total, Processed: progress.Processed(), Succeeded: progress.Succeeded, Rejected: progress.Rejected,
		Unread: followup.Unread(task), Stage: progress.Stage.In(v.locale),
	}
	if definition := v.catalog.Current().Definition(task.Service, task.Definition); definition != nil && definition.FinalSteps {
		view.Finishing = !task.Status.Ended() && view.Total > 0 && view.Processed >= view.Total
	}
	if task.Status == tasks.StatusRunning && !task.Waiting && !view.Finishing && progress.PerSecond > 0 {
		view.PerSecond = progress.PerSecond
		if view.Total > 0 && view.Total >= view.Processed {
			view.ETASeconds = new(int64(min(math.Ceil(float64(view.Total-view.Processed)/view.PerSecond), math.MaxInt32)))
		}
	}
	return view
}

func (v viewer) title(title tasks.Text, name string) string {
	if len(title) == 0 {
		return name
	}
	return title.In(v.locale)
}

func (v viewer) labels(definition *wire.Definition) map[string]string {
	labels := make(map[string]string, len(definition.Labels))
	for name, label := range definition.Labels {
		labels[name] = label.In(v.locale)
	}
	return labels
}

func (v viewer) failure(failure *tasks.Failure) *rest.Failure {
	if failure == nil {
		return nil
	}
	return &rest.Failure{Code: failure.Code, Message: failure.Message.In(v.locale)}
}

func viewFile(file *tasks.FileInfo) *rest.FileInfo {
	if file == nil {
		return nil
	}
	return &rest.FileInfo{Name: file.Name, Size: file.Size}
}

func optionalTime(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC())
}

// list makes an empty slice [] in JSON, and not null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// each maps a slice, and never gives nil.
func each[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}
