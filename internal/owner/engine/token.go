package engine

import (
	"context"
	"errors"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const tokenLifetime = 5 * time.Minute

type cachedToken struct {
	value   string
	renewAt time.Time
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
		return tasks.Token{}, errs.Misuse("no_token", errors.New("an execution token needs TASKS_JWT_SECRET or Service.Token"))
	}
	expiresAt := time.Now().Add(tokenLifetime)
	claims := map[string]any{"task_id": request.TaskID, "act": map[string]string{"sub": e.Service.Name}}
	if e.Config.Issuer != "" {
		claims["iss"] = e.Config.Issuer
	}
	value, err := token.Sign(e.Config.JWTSecret, request.Audience, request.Actor, tokenLifetime, claims)
	return tasks.Token{Value: value, ExpiresAt: expiresAt}, err
}
