package tasks

import (
	"context"
	"encoding/json"
	"time"
)

// Service is an owner: a name, its definitions, and optional hooks. Its
// workers and its clients take the same value, since small work runs inline.
type Service struct {
	// Name is lower-case letters, digits, '.', '_' and '-'. It names the
	// service's queue.
	Name        string
	Definitions []Definition
	// Schedules are those that the service has of itself, apart from its users'.
	Schedules []Schedule

	// BeginTx runs first in every transaction that a handler or hook gets. It
	// is the place to SET LOCAL a role, a search_path or a variable for the
	// actor's tenant.
	BeginTx func(ctx context.Context, tx *Tx, actor Actor) error

	// Authorize is asked about every launch and command. It says no with
	// [Forbid] or another [Refusal]; after any other error it is asked again.
	Authorize func(ctx context.Context, request AuthorizeRequest) error

	// OnEnd runs in a worker at least once each time that a task ends, until it
	// returns nil or the task expires. Its writes through tx happen once.
	OnEnd func(ctx context.Context, tx *Tx, task Task) error

	// OnExpire runs when retention removes a task, which can then no longer be
	// retried: the last chance to delete what it staged.
	OnExpire func(ctx context.Context, tx *Tx, task Task) error

	// Token makes the credential behind [Run.Token]. The default is a JWT
	// signed with [Config.JWTSecret] that lasts five minutes.
	Token func(ctx context.Context, request TokenRequest) (Token, error)
}

// AuthorizeRequest is what [Service.Authorize] decides on.
type AuthorizeRequest struct {
	Command Command
	// By is who asks. For an admin's command it is not Task.Actor.
	By Actor
	// Task is the task as it stands, or as a launch would create it.
	Task Task
}

// DecodeParams decodes the task's parameters into the struct at target.
func (t Task) DecodeParams(target any) error {
	if len(t.Params) == 0 {
		return nil
	}
	return json.Unmarshal(t.Params, target)
}

// TokenRequest names whom an execution token speaks for, and to whom.
type TokenRequest struct {
	Actor    Actor
	TaskID   string
	Audience string
}

// Token is a short-lived credential with which a task calls another service.
type Token struct {
	Value     string
	ExpiresAt time.Time
}
