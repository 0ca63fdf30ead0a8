package main

import (
	"context"
	"os"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const rowsPerStep = 50

// postEntries writes entries 1 to Rows, with n as the amount. The last is left to
// a task that it launches past its point of no return.
var postEntries = tasks.Process[params]{
	Name:     "post",
	Roles:    clerks,
	Pausable: true,
	Run: func(ctx context.Context, r *run) (any, error) {
		err := tasks.Loop(ctx, r, "post", func(ctx context.Context, tx *tasks.Tx, after *int64) (last *int64, err error) {
			err = tx.QueryRow(ctx, `
				WITH posted AS (
					INSERT INTO ledger.entries SELECT $1, n, n FROM generate_series(coalesce($2::bigint, 0) + 1, $3) n LIMIT $4 RETURNING n)
				SELECT max(n) FROM posted`, r.ID, after, r.Params.Rows-1, rowsPerStep).Scan(&last)
			if err != nil {
				return nil, err
			}
			return last, linger(ctx, r, rowsPerStep)
		})
		if err == nil {
			err = r.ForbidCancel(ctx)
		}
		if err != nil {
			return nil, err
		}
		return tasks.Step(ctx, r, "follow up", func(ctx context.Context, tx *tasks.Tx) (string, error) {
			id, err := tx.Launch(ctx, postLastEntry.With(lastEntry{TaskID: r.ID, N: r.Params.Rows}))
			if err != nil {
				return "", err
			}
			return id, linger(ctx, r, rowsPerStep)
		})
	},
}

type lastEntry struct {
	TaskID string `json:"task_id"`
	N      int64  `json:"n"`
}

var postLastEntry = tasks.Process[lastEntry]{
	Name: "post.last",
	Run: func(ctx context.Context, r *tasks.Run[lastEntry]) (any, error) {
		return tasks.Step(ctx, r, "post", func(ctx context.Context, tx *tasks.Tx) (int64, error) {
			tag, err := tx.Exec(ctx, insertEntry, r.Params.TaskID, r.Params.N, r.Params.N, nil)
			return tag.RowsAffected(), err
		})
	},
}

// crashWorker kills each worker that runs it.
var crashWorker = tasks.Process[tasks.None]{
	Name:  "crash",
	Roles: clerks,
	Run:   func(context.Context, *tasks.Run[tasks.None]) (any, error) { return nil, killSelf() },
}

// askCenter reads its own task from the center at TASKS_URL, with an execution
// token, and returns who launched it.
var askCenter = tasks.Process[tasks.None]{
	Name:  "ask",
	Roles: clerks,
	Run: func(ctx context.Context, r *tasks.Run[tasks.None]) (any, error) {
		token, err := r.Token(ctx, "taskcenter")
		if err != nil {
			return nil, err
		}
		task, err := (&rest.Client{URL: os.Getenv("TASKS_URL"), Token: token}).Task(ctx, r.ID)
		if err != nil {
			return nil, err
		}
		return task.CreatedBy.ID, nil
	},
}
