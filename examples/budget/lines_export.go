package main

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type exportParams struct {
	CostCenter string `json:"cost_center,omitempty"`
}

const exportedLines = `FROM budget.lines WHERE tenant = $1 AND company = $2 AND ($3 = '' OR cost_center = $3)`

var exportLines = tasks.Export[line, exportParams, string]{
	Name:   "lines.export",
	Title:  tasks.Text{"en": "Export budget lines", "es": "Exportar rubros", "ru": "Экспорт статей бюджета"},
	Labels: labels,
	Roles:  budgetRole,
	Cursor: func(l line) string { return l.Code },

	ConcurrentTotal: true,
	Total: func(ctx context.Context, run *tasks.Run[exportParams], tx *tasks.Tx) (total int64, err error) {
		err = tx.QueryRow(ctx, `SELECT count(*) `+exportedLines, run.Actor.Tenant, run.Actor.Company, run.Params.CostCenter).Scan(&total)
		return total, err
	},
	Page: func(ctx context.Context, run *tasks.Run[exportParams], tx *tasks.Tx, after *string, limit int) ([]line, error) {
		if after == nil {
			after = new("")
		}
		// Just after an import there are no statistics, and Postgres would sort the
		// whole tenant for each page rather than walk the key.
		if _, err := tx.Exec(ctx, `SET LOCAL enable_sort = off`); err != nil {
			return nil, err
		}
		rows, err := tx.Query(ctx, `
			SELECT code, name, coalesce(cost_center, ''), amount, valid_from, active `+exportedLines+` AND code > $4 ORDER BY code LIMIT $5`,
			run.Actor.Tenant, run.Actor.Company, run.Params.CostCenter, *after, limit)
		if err != nil {
			return nil, err
		}
		page := make([]line, 0, limit)
		var l line
		var from pgtype.Date
		var active pgtype.Bool
		_, err = pgx.ForEachRow(rows, []any{&l.Code, &l.Name, &l.CostCenter, &l.Amount, &from, &active}, func() error {
			l.ValidFrom, l.Active = orNil(from.Time, from.Valid), orNil(active.Bool, active.Valid)
			page = append(page, l)
			return nil
		})
		return page, err
	},
}

func orNil[T any](value T, valid bool) *T {
	if !valid {
		return nil
	}
	return new(value)
}
