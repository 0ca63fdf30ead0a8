package engine

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const tokenLifetime = 5 * time.Minute

var errNotHere = errors.New("steps, ForbidCancel and WriteResultFile cannot be used in this handler")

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

// notes is what handlers have said since the last save.
type notes struct {
	logs        []wire.LogLine
	stage       tasks.Text
	hasProgress bool
	done, total int64
	// changes counts calls, and saved those that a save has covered.
	changes, saved int
}

type cachedToken struct {
	value   string
	renewAt time.Time
}

func (e *Engine) newHost(task tasks.Task) *host {
	return &host{engine: e, task: task, notes: notes{stage: task.Progress.Stage}, logger: sync.OnceValue(func() *slog.Logger {
		return slog.New(e.Logger.Handler().WithAttrs(logAttrs(task)))
	})}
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
			n.logs = append(n.logs, newLogLine(time.Now().UTC(), level, message))
		}
	})
}

func (h *host) SetStage(stage seam.Text) {
	h.note(func(n *notes) {
		if !maps.Equal(n.stage, stage) && len(stage) > 0 && len(n.logs) < h.engine.Config.LogLines {
			line := newLogLine(time.Now().UTC(), slog.LevelInfo, stage)
			line.Stage = true
			n.logs = append(n.logs, line)
		}
		n.stage = bounded(stage)
	})
}

// showStage is SetStage for the library's own stages, which stay out of the log.
func (h *host) showStage(stage tasks.Text) { h.note(func(n *notes) { n.stage = stage }) }

func (*host) Rejected() int64 { return 0 }

func (*host) Columns() []string { return nil }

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

func (n notes) applyTo(ed *edit) {
	ed.addLogs(n.logs...)
	ed.Progress.Stage = n.stage
	if n.hasProgress {
		ed.Progressed = ed.Progressed || n.done != ed.Progress.Succeeded
		ed.Progress.Succeeded, ed.Progress.Total = n.done, n.total
	}
}

// Token renews a token when half its life is gone.
func (h *host) Token(ctx context.Context, audience string) (string, error) {
	h.tokensMu.Lock()
	defer h.tokensMu.Unlock()
	now := time.Now()
	if cached := h.tokens[audience]; now.Before(cached.renewAt) {
		return cached.value, nil
	}
	issue := h.engine.Service.Token
	if issue == nil {
		issue = h.engine.signToken
	}
	fresh, err := issue(ctx, tasks.TokenRequest{Actor: h.task.Actor, TaskID: h.task.ID, Audience: audience})
	if err != nil {
		return "", err
	}
	if h.tokens == nil {
		h.tokens = map[string]cachedToken{}
	}
	h.tokens[audience] = cachedToken{value: fresh.Value, renewAt: now.Add(fresh.ExpiresAt.Sub(now) / 2)}
	return fresh.Value, nil
}

func (e *Engine) signToken(_ context.Context, request tasks.TokenRequest) (tasks.Token, error) {
	if e.Config.JWTSecret == "" {
		return tasks.Token{}, fault("no_token", errors.New("an execution token needs TASKS_JWT_SECRET or Service.Token"))
	}
	expiresAt := time.Now().Add(tokenLifetime)
	claims := map[string]any{"task_id": request.TaskID, "act": map[string]string{"sub": e.Service.Name}}
	if e.Config.Issuer != "" {
		claims["iss"] = e.Config.Issuer
	}
	value, err := token.Sign(e.Config.JWTSecret, request.Audience, request.Actor, tokenLifetime, claims)
	return tasks.Token{Value: value, ExpiresAt: expiresAt}, err
}

func (*host) Step(context.Context, string, seam.StepFunc) (json.RawMessage, error) {
	return nil, fault("misplaced_call", errNotHere)
}

func (*host) ForbidCancel(context.Context) error { return fault("misplaced_call", errNotHere) }

func (*host) WriteResultFile(context.Context, string, func(io.Writer) error) error {
	return fault("misplaced_call", errNotHere)
}
