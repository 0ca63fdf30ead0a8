package engine

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/lifecycle"
	"github.com/taskcenter-go/taskcenter/internal/owner/telemetry"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var errNotHere = errors.New("steps, children, ForbidCancel and WriteResultFile cannot be used in this handler")

// host is the part of seam.Run that needs no claim. By itself it serves the
// count that decides whether an export is small.
type host struct {
	engine *Engine
	task   tasks.Task
	logger func() *slog.Logger

	mu    sync.Mutex
	notes notes

	tokensMu sync.Mutex
	tokens   map[string]cachedToken
}

// notes is the log lines, warnings, stage and progress that handlers have set since the last save.
type notes struct {
	logs        []wire.LogLine
	warnings    []tasks.Warning
	stage       tasks.Text
	hasProgress bool
	done, total int64
	// changes counts calls, and saved those that a save has covered.
	changes, saved int
}

func (e *Engine) newHost(task tasks.Task) *host {
	return &host{engine: e, task: task, notes: notes{stage: task.Progress.Stage}, logger: telemetry.TaskLogger(e.Logger, task)}
}

func (h *host) Logger() *slog.Logger { return h.logger() }

func (h *host) note(change func(*notes)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.notes)
	h.notes.changes++
}

func (h *host) Log(level slog.Level, message seam.Text) {
	h.note(func(n *notes) {
		// One past the cap, so that the log can say that it was cut.
		if len(n.logs) <= h.engine.Config.LogLines {
			n.logs = append(n.logs, lifecycle.NewLogLine(time.Now().UTC(), level, message))
		}
	})
}

func (h *host) Warn(code string, message seam.Text) {
	h.note(func(n *notes) { n.warnings = withWarning(n.warnings, tasks.Warning{Code: code, Message: message}) })
}

// withWarning makes a new slice, since a save may be reading the old one.
func withWarning(warnings []tasks.Warning, warning tasks.Warning) []tasks.Warning {
	return append(slices.DeleteFunc(slices.Clone(warnings), func(w tasks.Warning) bool { return w.Code == warning.Code }), warning)
}

func (h *host) SetStage(stage seam.Text) {
	h.note(func(n *notes) {
		if !maps.Equal(n.stage, stage) && len(stage) > 0 && len(n.logs) < h.engine.Config.LogLines {
			line := lifecycle.NewLogLine(time.Now().UTC(), slog.LevelInfo, stage)
			line.Stage = true
			n.logs = append(n.logs, line)
		}
		n.stage = lifecycle.Truncate(stage)
	})
}

// ShowStage is SetStage for the library's own stages, which stay out of the log.
func (h *host) ShowStage(stage tasks.Text) { h.note(func(n *notes) { n.stage = stage }) }

func (*host) Rejected() int64 { return 0 }

func (*host) Columns() []string { return nil }

func (*host) Partial() bool { return false }

func (*host) ReadFile([]int, func(int64, []string) error) error {
	return errs.Misuse("misplaced_call", errNotHere)
}

func (h *host) SetProgress(done, total int64) {
	if h.task.Kind == tasks.KindProcess {
		h.note(func(n *notes) { n.hasProgress, n.done, n.total = true, max(done, 0), max(total, 0) })
	}
}

func (h *host) peekNotes() notes {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.notes
}

// dropNotes follows the commit of what peekNotes returned.
func (h *host) dropNotes(saved notes) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notes.logs, h.notes.saved = h.notes.logs[len(saved.logs):], saved.changes
}

func (n notes) applyTo(ed *lifecycle.Edit) {
	ed.AddLogs(n.logs...)
	for _, warning := range n.warnings {
		ed.Warnings = withWarning(ed.Warnings, warning)
	}
	ed.Progress.Stage = n.stage
	if n.hasProgress {
		ed.Progressed = ed.Progressed || n.done != ed.Progress.Succeeded
		ed.Progress.Succeeded, ed.Progress.Total = n.done, n.total
	}
}

func (*host) Step(context.Context, string, seam.StepFunc) (json.RawMessage, error) {
	return nil, errs.Misuse("misplaced_call", errNotHere)
}

func (*host) ForbidCancel(context.Context) error { return errs.Misuse("misplaced_call", errNotHere) }

func (*host) WriteResultFile(context.Context, string, func(io.Writer) error) error {
	return errs.Misuse("misplaced_call", errNotHere)
}

func (*host) WaitForChildren(context.Context, string) (any, error) {
	return nil, errs.Misuse("misplaced_call", errNotHere)
}

func (*host) OpenChildResult(context.Context, string) (io.ReadCloser, error) {
	return nil, errs.Misuse("misplaced_call", errNotHere)
}
