package main

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type item struct {
	Code       string `col:"code,required"`
	Name       string `col:"name,required"`
	ParentCode string `col:"parent_code" alias:"parent,padre,родитель"`
}

const itemPage = 5000

var (
	repeatedItem = &tasks.Rejection{Code: "duplicate", Column: "code", Message: tasks.Text{
		"en": "This code is already in the chart, or is in the file more than once.",
		"es": "Este código ya está en el catálogo, o aparece más de una vez en el archivo.",
		"ru": "Этот код уже есть в справочнике или повторяется в файле.",
	}}
	orphanItem = &tasks.Rejection{Code: "orphan", Column: "parent_code", Message: tasks.Text{
		"en": "Its parent is not in the chart: it is missing from the file, or was rejected.",
		"es": "Su padre no está en el catálogo: falta en el archivo o fue rechazado.",
		"ru": "Родителя нет в справочнике: он отсутствует в файле или отклонён.",
	}}
	cyclicItem = &tasks.Rejection{Code: "cycle", Column: "parent_code", Message: tasks.Text{
		"en": "Its chain of parents goes round in a circle.",
		"es": "Su cadena de padres forma un ciclo.",
		"ru": "Цепочка родителей замыкается в цикл.",
	}}
	stagePlacing = tasks.Text{"en": "Building the chart", "es": "Armando el catálogo", "ru": "Построение справочника"}
)

// importItems takes a chart in any order. Its batches only stage the rows; the
// steps after them find each item's place, and reject those that have none.
var importItems = tasks.Import[item, tasks.None]{
	Name:        "items.import",
	Title:       tasks.Text{"en": "Import the chart of items", "es": "Importar el catálogo de partidas", "ru": "Импорт справочника статей"},
	Labels:      labels,
	Roles:       budgetRole,
	AllowDryRun: true,
	// Two imports into one chart could each take a code for free.
	UniqueKey: func(actor tasks.Actor, _ tasks.None) string { return "chart/" + actor.Company },
	Batch: func(ctx context.Context, run *tasks.Run[tasks.None], tx *tasks.Tx, batch *tasks.Batch[item]) error {
		_, err := tx.CopyFrom(ctx, pgx.Identifier{"budget", "staged_items"}, []string{"task_id", "row_no", "code", "name", "parent_code"},
			pgx.CopyFromSlice(len(batch.Rows), func(i int) ([]any, error) {
				it := batch.Rows[i]
				return []any{run.ID, batch.RowNumber(i), it.Code, it.Name, nullIfEmpty(it.ParentCode)}, nil
			}))
		return err
	},
	After: func(ctx context.Context, run *tasks.Run[tasks.None]) error {
		run.SetStage(stagePlacing)
		c := chart{run}
		if _, err := tasks.Step(ctx, run, "repeated", c.rejectRepeated); err != nil {
			return err
		}
		if _, err := tasks.Step(ctx, run, "place", c.place); err != nil {
			return err
		}
		if err := tasks.Loop(ctx, run, "unplaced", c.rejectUnplaced); err != nil {
			return err
		}
		return tasks.Loop(ctx, run, "insert", c.insert)
	},
}

// chart holds the steps of one items.import. Their statements are planned afresh
// each time, since the staged rows come and go faster than statistics.
type chart struct{ *tasks.Run[tasks.None] }

const planAfresh = pgx.QueryExecModeDescribeExec

// rejectRepeated rejects every row of a repeated code, so that order decides nothing.
func (c chart) rejectRepeated(ctx context.Context, tx *tasks.Tx) (tasks.None, error) {
	rows, err := tx.Query(ctx, `
		DELETE FROM budget.staged_items s WHERE task_id = $1 AND (
			EXISTS (SELECT FROM budget.staged_items twin WHERE twin.node = s.node AND twin.ctid <> s.ctid OFFSET 0)
			OR EXISTS (SELECT FROM budget.items WHERE (tenant, company, code) = ($2, $3, s.code) OFFSET 0))
		RETURNING row_no`, planAfresh, c.ID, c.Actor.Tenant, c.Actor.Company)
	if err == nil {
		var row int64
		_, err = pgx.ForEachRow(rows, []any{&row}, func() error { tx.RejectRow(row, repeatedItem); return nil })
	}
	return tasks.None{}, err
}

// place walks down from the rows whose parent is not staged. What it never
// reaches is in or under a cycle.
func (c chart) place(ctx context.Context, tx *tasks.Tx) (tasks.None, error) {
	_, err := tx.Exec(ctx, `
		WITH RECURSIVE tree AS (
			SELECT ctid AS tid, node, row_no, 0 AS depth, parent_code IS NOT NULL
				AND NOT EXISTS (SELECT FROM budget.items WHERE (tenant, company, code) = ($2, $3, s.parent_code) OFFSET 0) AS orphan
			FROM budget.staged_items s
			WHERE task_id = $1 AND NOT EXISTS (SELECT FROM budget.staged_items WHERE node = s.parent OFFSET 0)
			UNION ALL
			SELECT child.*, tree.depth + 1, tree.orphan
			FROM tree, LATERAL (SELECT ctid, node, row_no FROM budget.staged_items WHERE parent = tree.node OFFSET 0) child)
		UPDATE budget.staged_items s SET orphan = placed.orphan, position = CASE WHEN NOT placed.orphan THEN placed.position END
		FROM (SELECT tid, orphan, row_number() OVER (ORDER BY orphan, depth, row_no) AS position FROM tree) placed
		WHERE s.ctid = placed.tid`, planAfresh, c.ID, c.Actor.Tenant, c.Actor.Company)
	return tasks.None{}, err
}

func (c chart) rejectUnplaced(ctx context.Context, tx *tasks.Tx, after *int64) (next *int64, err error) {
	rows, err := tx.Query(ctx, `
		SELECT row_no, orphan FROM budget.staged_items WHERE task_id = $1 AND row_no > coalesce($2::bigint, 0) AND position IS NULL
		ORDER BY row_no LIMIT $3`, planAfresh, c.ID, after, itemPage)
	if err != nil {
		return nil, err
	}
	var row int64
	var orphan bool
	_, err = pgx.ForEachRow(rows, []any{&row, &orphan}, func() error {
		if next = &row; orphan {
			tx.RejectRow(row, orphanItem)
		} else {
			tx.RejectRow(row, cyclicItem)
		}
		return nil
	})
	return next, err
}

func (c chart) insert(ctx context.Context, tx *tasks.Tx, done *int64) (*int64, error) {
	if done == nil {
		done = new(int64(0))
	}
	inserted, err := tx.Exec(ctx, `
		INSERT INTO budget.items SELECT $2, $3, code, name, parent_code FROM budget.staged_items
		WHERE task_id = $1 AND position > $4 AND position <= $4 + $5`, planAfresh, c.ID, c.Actor.Tenant, c.Actor.Company, *done, itemPage)
	if err != nil || inserted.RowsAffected() == 0 {
		return nil, err
	}
	tx.Count("created", inserted.RowsAffected())
	return new(*done + itemPage), nil
}

// dropStagedItemsUnlessFailed leaves a failed import its rows, for a retry.
func dropStagedItemsUnlessFailed(ctx context.Context, tx *tasks.Tx, task tasks.Task) error {
	if task.Status == tasks.StatusFailed {
		return nil
	}
	return dropStagedItems(ctx, tx, task)
}

func dropStagedItems(ctx context.Context, tx *tasks.Tx, task tasks.Task) error {
	if task.Definition != importItems.Name {
		return nil
	}
	_, err := tx.Exec(ctx, `DELETE FROM budget.staged_items WHERE task_id = $1`, task.ID)
	return err
}
