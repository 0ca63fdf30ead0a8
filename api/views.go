package api

import (
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/catalog"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type taskView struct {
	ID              string            `json:"id"`
	Version         int64             `json:"version"`
	Service         string            `json:"service"`
	Definition      string            `json:"definition"`
	Kind            tasks.Kind        `json:"kind"`
	Title           string            `json:"title"`
	Subject         string            `json:"subject"`
	Status          tasks.Status      `json:"status"`
	Waiting         bool              `json:"waiting"`
	PendingCommand  *tasks.Command    `json:"pending_command"`
	AllowedCommands []tasks.Command   `json:"allowed_commands"`
	AllowedLinks    []tasks.LinkKind  `json:"allowed_links"`
	CorrectionTakes *string           `json:"correction_takes"`
	MainParameter   string            `json:"main_parameter"`
	Snoozed         *snoozeView       `json:"snoozed"`
	Progress        progressView      `json:"progress"`
	Counts          map[string]int64  `json:"counts"`
	Labels          map[string]string `json:"labels"`
	Params          json.RawMessage   `json:"params"`
	Options         tasks.FileOptions `json:"options"`
	DryRun          bool              `json:"dry_run"`
	Atomic          bool              `json:"atomic"`
	FinalSteps      bool              `json:"final_steps"`
	WholeFile       bool              `json:"whole_file"`
	Source          *fileView         `json:"source"`
	Link            *tasks.Link       `json:"link"`
	Followers       []followerView    `json:"followers"`
	Error           *failureView      `json:"error"`
	Result          json.RawMessage   `json:"result"`
	ResultFile      *fileView         `json:"result_file"`
	Expired         bool              `json:"expired"`
	Dismissed       bool              `json:"dismissed"`
	CreatedBy       userView          `json:"created_by"`
	TraceID         string            `json:"trace_id"`
	RequestID       string            `json:"request_id"`
	CreatedAt       time.Time         `json:"created_at"`
	StartedAt       *time.Time        `json:"started_at"`
	FinishedAt      *time.Time        `json:"finished_at"`
}

type progressView struct {
	Total      int64   `json:"total"`
	Processed  int64   `json:"processed"`
	Succeeded  int64   `json:"succeeded"`
	Rejected   int64   `json:"rejected"`
	Unread     int64   `json:"unread"`
	Finishing  bool    `json:"finishing"`
	Stage      string  `json:"stage"`
	PerSecond  float64 `json:"per_second"`
	ETASeconds *int64  `json:"eta_seconds"`
}

type followerView struct {
	tasks.Link

	Status    tasks.Status `json:"status"`
	CreatedAt time.Time    `json:"created_at"`
	CreatedBy userView     `json:"created_by"`
	Visible   bool         `json:"visible"`
	DryRun    bool         `json:"dry_run"`
	TookOver  bool         `json:"took_over"`
}

type snoozeView struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

// fileView leaves out the object's key.
type fileView struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

type failureView struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type userView struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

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
func (v viewer) status(task *store.Task) taskView {
	view := taskView{
		ID: task.ID, Version: task.Version, Service: task.Service, Definition: task.Definition, Kind: task.Kind,
		Title: v.title(task.Title, task.Definition), Status: task.Status, Waiting: task.Waiting,
		Progress: v.progress(&task.Task), DryRun: task.Options.DryRun, Error: v.failure(task.Error), Expired: task.Expired,
		AllowedCommands: []tasks.Command{}, AllowedLinks: []tasks.LinkKind{}, Followers: []followerView{},
		Counts: map[string]int64{}, Labels: map[string]string{}, Params: json.RawMessage("{}"),
		CreatedBy: userView{task.Actor.ID, task.Actor.Name}, TraceID: task.TraceID, RequestID: task.RequestID,
		CreatedAt: task.CreatedAt.UTC(), StartedAt: optionalTime(task.StartedAt), FinishedAt: optionalTime(task.FinishedAt),
	}
	if pending := task.Pending(); pending != "" {
		view.PendingCommand = &pending
	}
	return view
}

func (v viewer) task(task *store.Task) taskView {
	view := v.status(task)
	view.Subject, view.Options, view.Link, view.Result = task.Subject, task.Options, task.Link, task.Result
	view.Source, view.ResultFile = viewFile(task.Source), viewFile(task.ResultFile)
	view.AllowedCommands, view.Dismissed = list(task.Allowed()), task.Listing == store.Dismissed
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
	}
	view.Followers = v.followers(task)
	if task.Waiting && !task.SnoozedUntil.IsZero() {
		view.Snoozed = &snoozeView{Until: task.SnoozedUntil.UTC(), Reason: task.SnoozeReason.In(v.locale)}
	}
	return view
}

// mainParameter is nil where the definition is, too.
func mainParameter(task *tasks.Task, definition *wire.Definition) tasks.Text {
	if definition == nil {
		return nil
	}
	return params.Main(definition.ParamsSchema, definition.Labels, task.Params)
}

func (v viewer) progress(task *tasks.Task) progressView {
	progress := task.Progress
	view := progressView{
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

func (v viewer) failure(failure *tasks.Failure) *failureView {
	if failure == nil {
		return nil
	}
	return &failureView{Code: failure.Code, Message: failure.Message.In(v.locale)}
}

func viewFile(file *tasks.FileInfo) *fileView {
	if file == nil {
		return nil
	}
	return &fileView{Name: file.Name, Size: file.Size}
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
