package main

import (
	"context"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// postInParts writes entries 1 to Rows through children, and fails if one of them does.
var postInParts = tasks.Process[params]{
	Name:     "parent",
	Roles:    clerks,
	Pausable: true,
	Run: func(ctx context.Context, r *run) (any, error) {
		err := tasks.Loop(ctx, r, "launch", func(ctx context.Context, tx *tasks.Tx, after *params) (*params, error) {
			part := r.Params
			if after != nil {
				part.Rows = after.Rows - rowsPerStep
			}
			if part.Rows <= 0 {
				return nil, nil
			}
			launch := postPart.With(part)
			launch.Subject = r.ID
			_, err := tx.LaunchChild(ctx, launch)
			return &part, err
		})
		if err != nil {
			return nil, err
		}
		children, err := r.WaitForChildren(ctx, "launch")
		for _, child := range children {
			if child.Error != nil {
				return nil, child.Error
			}
		}
		return len(children), err
	},
}

// postPart writes, for the task that its subject names, the entries just up to Rows.
var postPart = tasks.Process[params]{
	Name:     "parent.part",
	Pausable: true,
	Run: func(ctx context.Context, r *run) (any, error) {
		return tasks.Step(ctx, r, "post", func(ctx context.Context, tx *tasks.Tx) (int64, error) {
			tag, err := tx.Exec(ctx, `INSERT INTO ledger.entries SELECT $1, n, n FROM generate_series(greatest($2::bigint - $3 + 1, 1), $2) n`,
				r.Subject, r.Params.Rows, rowsPerStep)
			if err != nil {
				return 0, err
			}
			return tag.RowsAffected(), linger(ctx, r, rowsPerStep)
		})
	},
}
