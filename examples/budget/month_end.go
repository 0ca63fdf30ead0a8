package main

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"io"
	"net/url"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type monthEndParams struct {
	// Period is optional, so that a schedule can leave it out.
	Period string `json:"period,omitempty" jsonschema:"pattern=^[0-9]{4}-(0[1-9]|1[0-2])$,example=2026-10"`
}

var (
	stageClosing   = tasks.Text{"en": "Closing the period", "es": "Cerrando el periodo", "ru": "Закрытие периода"}
	stageExporting = tasks.Text{"en": "Exporting the cost centres", "es": "Exportando los centros de costo", "ru": "Экспорт центров затрат"}
	childrenFailed = tasks.Text{
		"en": "Subtasks that did not complete: %d. Retry to run the failed ones again. If one was cancelled, start the month end again.",
		"es": "Subtareas sin completar: %d. Reintente para repetir las fallidas. Si alguna se canceló, inicie de nuevo el cierre de mes.",
		"ru": "Не завершено подзадач: %d. Повторите задачу, чтобы перезапустить подзадачи со сбоем. Если подзадача отменена, запустите закрытие месяца заново.",
	}
)

// monthEnd closes a period, by default the last month, and then exports each cost
// centre. Its result is one archive with all the files.
var monthEnd = tasks.Process[monthEndParams]{
	Name:     "month.end",
	Title:    tasks.Text{"en": "Month end", "es": "Cierre de mes", "ru": "Закрытие месяца"},
	Labels:   labels,
	Roles:    budgetRole,
	Pausable: true,
	Run: func(ctx context.Context, run *tasks.Run[monthEndParams]) (any, error) {
		period, err := tasks.Step(ctx, run, "close", func(ctx context.Context, tx *tasks.Tx) (string, error) {
			run.SetStage(stageClosing)
			period := cmp.Or(run.Params.Period, lastMonth(run))
			_, err := tx.LaunchChild(ctx, closePeriod.With(closeParams{Period: period}))
			return period, err
		})
		if err != nil {
			return nil, err
		}
		if _, err := completedChildren(ctx, run, "close"); err != nil {
			return nil, err
		}

		run.SetStage(stageExporting)
		_, err = tasks.Step(ctx, run, "export", func(ctx context.Context, tx *tasks.Tx) (tasks.None, error) {
			return tasks.None{}, exportEachCenter(ctx, tx, run.Actor)
		})
		if err != nil {
			return nil, err
		}
		exports, err := completedChildren(ctx, run, "export")
		if err != nil {
			return nil, err
		}
		return map[string]string{"period": period}, run.WriteResultFile(ctx, "month-end-"+period+".zip", func(w io.Writer) error {
			return zipResults(ctx, run, w, exports)
		})
	},
}

// lastMonth counts from a schedule's due time, since its task may start late.
func lastMonth(run *tasks.Run[monthEndParams]) string {
	zone, _ := time.LoadLocation(run.Actor.TimeZone)
	today := cmp.Or(run.ScheduledFor, time.Now().In(cmp.Or(zone, time.UTC)))
	return today.AddDate(0, 0, -today.Day()).Format("2006-01")
}

// completedChildren waits for a step's children, and fails unless all did their work.
func completedChildren(ctx context.Context, run *tasks.Run[monthEndParams], step string) ([]tasks.Task, error) {
	children, err := run.WaitForChildren(ctx, step)
	var unfinished int
	for _, child := range children {
		closedBefore := child.Error != nil && child.Error.Code == "already_closed"
		if child.Status != tasks.StatusCompleted && !closedBefore {
			unfinished++
		}
	}
	if unfinished > 0 {
		return nil, &tasks.Failure{Code: "subtasks_failed", Message: childrenFailed.With(unfinished)}
	}
	return children, err
}

// exportEachCenter leaves out the lines that have no cost centre.
func exportEachCenter(ctx context.Context, tx *tasks.Tx, actor tasks.Actor) error {
	rows, _ := tx.Query(ctx, `SELECT DISTINCT cost_center FROM budget.lines WHERE tenant = $1 AND company = $2 AND cost_center <> '' ORDER BY 1`,
		actor.Tenant, actor.Company)
	centers, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, center := range centers {
		launch := exportLines.With(exportParams{CostCenter: center})
		launch.Options.Format = tasks.FormatXLSX
		if _, err := tx.LaunchChild(ctx, launch); err != nil {
			return err
		}
	}
	return err
}

func zipResults(ctx context.Context, run *tasks.Run[monthEndParams], w io.Writer, exports []tasks.Task) error {
	archive := zip.NewWriter(w)
	for _, export := range exports {
		var params exportParams
		if err := export.DecodeParams(&params); err != nil {
			return err
		}
		// A code is a user's text, and must not become a path.
		entry, err := archive.Create(url.PathEscape(params.CostCenter) + ".xlsx")
		if err != nil {
			return err
		}
		file, err := run.OpenChildResult(ctx, export.ID)
		if err != nil {
			return err
		}
		_, err = io.Copy(entry, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return archive.Close()
}
