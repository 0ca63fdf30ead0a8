package launch

import (
	"context"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A file this large is not small work, however few its rows.
const maxInlineBytes = 32 << 20

// takeInlineSlot reports whether the task is small enough to skip the queue, and
// if so takes a slot for it. A fault in the file is returned as a *tasks.Refusal.
func (l *Launcher) takeInlineSlot(ctx context.Context, run *store.Run) (bool, error) {
	def := l.Definitions[run.Definition]
	// Only the dispatcher enforces caps, so a capped task has to pass through it.
	capped := def.Policy.MaxRunning > 0 || def.Policy.MaxRunningPerTenant > 0
	if def.Process != nil || followup.IsUndo(&run.Task) || capped || (run.Source != nil && run.Source.Size > maxInlineBytes) {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, l.Config.InlineCountTime)
	defer cancel()
	select {
	case l.InlineSlots <- struct{}{}:
	case <-ctx.Done():
		return false, nil
	}
	limit := int64(l.Config.InlineRows)
	rows, err := l.CountRows(ctx, run, limit)
	if err == nil && rows < limit {
		return true, nil
	}
	l.freeInlineSlot()
	if failure, ok := errors.AsType[*tasks.Failure](err); ok && def.Import != nil {
		return false, errs.Invalid(failure.Code, failure.Message)
	}
	// Any other error will come again in a worker, where it can be retried.
	return false, nil
}

func (l *Launcher) freeInlineSlot() { <-l.InlineSlots }
