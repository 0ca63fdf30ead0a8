package engine

import (
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Suggest returns the values that an import's columns offer to one user. They are
// business data, so a user who may not launch the import gets none.
func (e *Engine) Suggest(ctx context.Context, request wire.Suggest) (map[string][]string, error) {
	def := e.Definitions[request.Definition]
	if def == nil || def.Import == nil || def.Import.Suggest == nil {
		return map[string][]string{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, postgres.QueryTimeout)
	defer cancel()
	task := tasks.Task{Service: e.Service.Name, Definition: def.Name, Kind: tasks.KindImport, Actor: request.By, Status: tasks.StatusPending}
	refusal, err := e.Authorize(ctx, tasks.AuthorizeRequest{Command: tasks.CommandLaunch, By: request.By, Task: task})
	if refusal != nil || err != nil {
		return nil, err
	}
	values, err := supervise.Call(ctx, supervise.Grace, e.newHost(task).Logger, func() (values map[string][]string, err error) {
		tx, err := e.transactions.Begin(ctx, txn.Scope{Task: task, Alive: ctx})
		if err != nil {
			return nil, err
		}
		defer tx.Close(ctx)
		err = tx.Call(func() (err error) {
			values, err = def.Import.Suggest(ctx, tx.Public, task)
			return err
		})
		return values, err
	})
	// What is wrong with the user's scope is for their import to explain.
	if _, explained := errors.AsType[*tasks.Failure](err); explained {
		err = nil
	}
	return values, err
}
