package main

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type exported struct {
	N    int64  `col:"n"`
	Name string `col:"name"`
}

var exportEntries = tasks.Export[exported, params, int64]{
	Name:   "export",
	Roles:  clerks,
	Cursor: func(row exported) int64 { return row.N },
	Page: func(ctx context.Context, r *run, tx *tasks.Tx, after *int64, limit int) ([]exported, error) {
		rows, _ := tx.Query(ctx, `SELECT n, 'entry ' || n FROM generate_series(coalesce($1::bigint, 0) + 1, $2) n LIMIT $3`, after, r.Params.Rows, limit)
		page, err := pgx.CollectRows(rows, pgx.RowToStructByPos[exported])
		if err != nil {
			return nil, err
		}
		return page, linger(ctx, r, len(page))
	},
}
