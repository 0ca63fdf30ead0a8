package main

import (
	"context"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type center struct {
	Code string `col:"code,required"`
	Name string `col:"name,required"`
}

// importCenters is the shortest kind of import: one call for each row.
var importCenters = tasks.Import[center, tasks.None]{
	Name:        "centers.import",
	Title:       tasks.Text{"en": "Import cost centres", "es": "Importar centros de costo", "ru": "Импорт центров затрат"},
	Labels:      labels,
	Roles:       budgetRole,
	AllowDryRun: true,
	Row: func(ctx context.Context, run *tasks.Run[tasks.None], tx *tasks.Tx, c center) error {
		tx.Count("created", 1)
		_, err := tx.Exec(ctx, `INSERT INTO budget.centers VALUES ($1, $2, $3, $4)`, run.Actor.Tenant, run.Actor.Company, c.Code, c.Name)
		return err
	},
}
