package main

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// everyMonthEnd closes the last month early on the first, and lets every clerk see the result.
func everyMonthEnd() tasks.Schedule {
	launch := monthEnd.With(monthEndParams{})
	launch.SharedWith = budgetRole
	return tasks.Schedule{Name: "month-end", Cron: "0 2 1 * *", Launch: launch, Actors: eachCompany}
}

// eachCompany names an actor for every company that has budget lines.
func eachCompany(ctx context.Context, db *pgxpool.Pool) ([]tasks.Actor, error) {
	rows, _ := db.Query(ctx, `SELECT DISTINCT tenant, company FROM budget.lines`)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (tasks.Actor, error) {
		actor := tasks.Actor{ID: "month-end", Name: "Budget", Roles: budgetRole}
		err := row.Scan(&actor.Tenant, &actor.Company)
		return actor, err
	})
}
