package engine

import (
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// startMode is how a new task gets to run.
type startMode int

const (
	startQueued startMode = iota
	// startInline skips the queue.
	startInline
	// startHeld keeps the task out of the queue for the command that follows.
	startHeld
	// startNever is for a launch that nobody could check, and that is to be cancelled.
	startNever
)

// A file this large is not small work, however few its rows.
const maxInlineBytes = 32 << 20

// chooseStart finds out whether a task is small, and takes an inline slot if so,
// which release frees. A fault in the file is returned as a *tasks.Refusal.
func (e *Engine) chooseStart(ctx context.Context, run *store.Run) (start startMode, release func(), err error) {
	def, release := e.definitions[run.Definition], func() {}
	// Caps are kept by the dispatcher, so a capped task has to pass through it.
	capped := def.policy.MaxRunning > 0 || def.policy.MaxRunningPerTenant > 0
	if def.Process != nil || capped || e.isDraining() || (run.Source != nil && run.Source.Size > maxInlineBytes) {
		return startQueued, release, nil
	}
	ctx, cancel := context.WithTimeout(ctx, e.Config.InlineCountTime)
	defer cancel()
	select {
	case e.inlineSlots <- struct{}{}:
	case <-ctx.Done():
		return startQueued, release, nil
	}
	free := func() { <-e.inlineSlots }

	limit := int64(e.Config.InlineRows)
	var rows int64
	if def.Import != nil {
		rows, err = sheet.Probe(ctx, e.source(run.Source), e.request(def, run), limit)
		if failure, ok := errors.AsType[*tasks.Failure](err); ok {
			free()
			return startQueued, release, invalid(failure.Code, failure.Message)
		}
	} else {
		rows, err = e.probeExport(ctx, def, run.Task, limit)
	}
	// Whatever else went wrong will go wrong again where it can be retried.
	if err != nil || rows >= limit {
		free()
		return startQueued, release, nil //nolint:nilerr // See above.
	}
	return startInline, free, nil
}

// probeExport counts an export's rows up to limit, and rolls back.
func (e *Engine) probeExport(ctx context.Context, def *definition, task tasks.Task, limit int64) (int64, error) {
	host := e.newHost(task)
	return supervised(ctx, time.Second, host.Logger, func() (rows int64, err error) {
		handlers, err := def.Bind(task, host)
		if err != nil {
			return 0, err
		}
		tx, err := e.begin(ctx, task, nil)
		if err != nil {
			return 0, err
		}
		defer tx.close(ctx)
		for cursor := []byte(nil); rows < limit; {
			var page any
			page, cursor, err = handlers.Page(ctx, tx.public, cursor, int(limit-rows))
			if err != nil || reflect.ValueOf(page).Len() == 0 {
				break
			}
			rows += int64(reflect.ValueOf(page).Len())
		}
		return rows, err
	})
}

// runInline runs a task just stored, and returns it as it then stands. If ctx
// ends first, or an attempt fails, the task goes on through the queue.
func (e *Engine) runInline(ctx context.Context, run *store.Run) tasks.Task {
	after, err := e.execute(ctx, run, true)
	if err != nil {
		e.Logger.WarnContext(ctx, "a small task is left to the queue", "task_id", run.ID, "error", err)
	}
	if after == nil {
		return run.Task
	}
	return after.Task
}
