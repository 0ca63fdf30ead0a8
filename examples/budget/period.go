package main

import (
	"context"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type closeParams struct {
	Period string `json:"period" jsonschema:"required,pattern=^[0-9]{4}-(0[1-9]|1[0-2])$,example=2026-10"`
}

// opened is what the first step leaves for the others.
type opened struct{ ID, Lines int64 }

// totalled is how far the totals have come.
type totalled struct {
	Code  string
	Lines int64
}

const linesPerStep = 20_000

var (
	stageTotalling = tasks.Text{"en": "Totalling the lines", "es": "Sumando los rubros", "ru": "Подсчёт итогов"}
	alreadyClosed  = tasks.Text{"en": "The period %s is already closed.", "es": "El periodo %s ya está cerrado.", "ru": "Период %s уже закрыт."}
)

var closePeriod = tasks.Process[closeParams]{
	Name:      "period.close",
	Title:     tasks.Text{"en": "Close a period", "es": "Cerrar un periodo", "ru": "Закрытие периода"},
	Labels:    labels,
	Roles:     budgetRole,
	Pausable:  true,
	UniqueKey: func(actor tasks.Actor, p closeParams) string { return "period/" + p.Period + "/" + actor.Company },
	Run: func(ctx context.Context, run *tasks.Run[closeParams]) (any, error) {
		closing, err := tasks.Step(ctx, run, "open", func(ctx context.Context, tx *tasks.Tx) (closing opened, err error) {
			if err := checkOpen(ctx, run, tx); err != nil {
				return closing, err
			}
			err = tx.QueryRow(ctx, `
				INSERT INTO budget.closings (tenant, company, period) VALUES ($1, $2, $3)
				RETURNING id, (SELECT count(*) FROM budget.lines WHERE tenant = $1 AND company = $2)`,
				run.Actor.Tenant, run.Actor.Company, run.Params.Period).Scan(&closing.ID, &closing.Lines)
			return closing, err
		})
		if err != nil {
			return nil, err
		}

		run.SetStage(stageTotalling)
		err = tasks.Loop(ctx, run, "total", func(ctx context.Context, tx *tasks.Tx, after *totalled) (*totalled, error) {
			if after == nil {
				after = &totalled{}
			}
			run.SetProgress(after.Lines, closing.Lines)
			return addTotals(ctx, tx, run.Actor, closing.ID, *after)
		})
		if err != nil {
			return nil, err
		}

		if err := run.ForbidCancel(ctx); err != nil {
			return nil, err
		}
		_, err = tasks.Step(ctx, run, "seal", func(ctx context.Context, tx *tasks.Tx) (tasks.None, error) {
			// Again, since another task may have closed the period while this one was FAILED.
			if err := checkOpen(ctx, run, tx); err != nil {
				return tasks.None{}, err
			}
			_, err := tx.Exec(ctx, `UPDATE budget.closings SET closed_at = now() WHERE id = $1`, closing.ID)
			return tasks.None{}, err
		})
		return map[string]int64{"closing_id": closing.ID}, err
	},
}

// checkOpen fails the task where its period is closed. The unique key only keeps
// two closings from running at once, and not one after the other.
func checkOpen(ctx context.Context, run *tasks.Run[closeParams], tx *tasks.Tx) error {
	var closed bool
	err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM budget.closings WHERE (tenant, company, period) = ($1, $2, $3) AND closed_at IS NOT NULL)`,
		run.Actor.Tenant, run.Actor.Company, run.Params.Period).Scan(&closed)
	if closed {
		return &tasks.Failure{Code: "already_closed", Message: alreadyClosed.With(run.Params.Period)}
	}
	return err
}

// addTotals adds the next lines to the closing, and returns nil after the last.
func addTotals(ctx context.Context, tx *tasks.Tx, actor tasks.Actor, closingID int64, after totalled) (*totalled, error) {
	var next totalled
	err := tx.QueryRow(ctx, `
		WITH page AS (
			SELECT code, coalesce(cost_center, '') AS cost_center, amount FROM budget.lines
			WHERE tenant = $1 AND company = $2 AND code > $3 ORDER BY code LIMIT $4),
		added AS (
			INSERT INTO budget.closing_totals AS total SELECT $5, cost_center, coalesce(sum(amount), 0) FROM page GROUP BY cost_center
			ON CONFLICT (closing_id, cost_center) DO UPDATE SET amount = total.amount + excluded.amount)
		SELECT coalesce(max(code), ''), count(*) FROM page`,
		actor.Tenant, actor.Company, after.Code, linesPerStep, closingID).Scan(&next.Code, &next.Lines)
	if err != nil || next.Lines == 0 {
		return nil, err
	}
	next.Lines += after.Lines
	return &next, nil
}
