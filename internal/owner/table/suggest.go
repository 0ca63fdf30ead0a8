package table

import (
	"context"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// suggester returns the [seam.Import.Suggest] of a table, or nil if it has no look-up.
func suggester(table *model.Table) func(ctx context.Context, tx, task any) (map[string][]string, error) {
	listed := func(c *model.Column) bool { return c.Reference != nil && !c.Sensitive }
	if len(filtered(table.Columns, listed)) == 0 {
		return nil
	}
	return func(ctx context.Context, tx, task any) (map[string][]string, error) {
		s := newSession(table, seam.As[tasks.Task](task))
		s.analyses = maxAnalyses // Asking for a template changes nothing.
		if err := requireScope(table, s.task.Actor); err != nil {
			return nil, err
		}
		if err := s.enter(ctx, seam.As[*tasks.Tx](tx)); err != nil {
			return nil, err
		}
		names := map[string][]string{}
		for _, c := range filtered(s.table.Columns, listed) {
			var err error
			if names[c.Name], err = s.suggestions(ctx, c.Reference); err != nil {
				return nil, err
			}
		}
		return names, nil
	}
}
