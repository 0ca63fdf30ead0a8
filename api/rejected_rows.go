package api

import (
	"context"
	"net/http"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// editing is an import's file, opened to correct its rejected rows.
type editing struct {
	*sheet.Editor

	task       *tasks.Task
	definition *wire.Definition
	// wholeFile says that the correction must hold the good rows too.
	wholeFile bool
	rejected  map[int64]bool
	errors    []tasks.RowError
}

// withEditor runs work on a task's file, unless its rejected rows cannot be safely corrected.
func (s *Server) withEditor(r *request, task *store.Task, work func(context.Context, *editing) error) error {
	definition, err := s.importable(r, task.Service, task.Definition)
	if err != nil {
		return err
	}
	if refusal := task.Family.CheckEditing(&task.Task, definition, r.actor()); refusal != nil {
		return refusalProblem(refusal, http.StatusConflict)
	}
	e := &editing{task: &task.Task, definition: definition, wholeFile: followup.TakesWholeFile(&task.Task, definition), rejected: map[int64]bool{}}
	listed, err := s.store.Errors(r.ctx, task.ID)
	if err != nil {
		return err
	}
	for _, detail := range listed {
		e.rejected[detail.Body.Row], e.errors = true, append(e.errors, causes(detail.Body)...)
	}
	// Events arrive in any order. A row that is not listed would be left out unnoticed.
	if int64(len(e.rejected)) != task.Progress.Rejected {
		return errRowsNotListed
	}
	ctx, cancel := context.WithTimeout(r.whileConnected(), previewTimeout)
	defer cancel()
	release, err := s.previews.Wait(ctx, r.userKey)
	if err != nil {
		return err
	}
	defer release()
	e.Editor, err = sheet.OpenEditor(ctx, s.source(task.Source), sheet.Request{
		Columns: definition.Columns, GroupBy: definition.GroupBy, Options: e.earlierOptions(), TimeZone: task.Actor.TimeZone, Limits: s.config.FileLimits,
	})
	if err != nil {
		return err
	}
	defer e.Close()
	return work(ctx, e)
}

// earlierOptions reads the file as its import did, whoever corrects it.
func (e *editing) earlierOptions() tasks.FileOptions {
	options := e.task.Options
	options.Locale = followup.Locale(e.task)
	return options
}

func (s *Server) listRejectedRows(r *request, task *store.Task) error {
	return s.withEditor(r, task, func(ctx context.Context, e *editing) error {
		rows, err := e.Rows(ctx, e.rejected)
		if err != nil {
			return err
		}
		return r.JSON(s.viewer(r).editableRows(e, rows))
	})
}

func (v viewer) editableRows(e *editing, rows []sheet.EditableRow) rest.EditableRows {
	columns := each(e.Columns(), func(planned sheet.PlannedColumn) rest.EditableColumn {
		column := e.definition.Columns[slices.IndexFunc(e.definition.Columns, func(c sheet.Column) bool { return c.Name == planned.Name })]
		if planned.RejectAmbiguous {
			planned.Convention = ""
		}
		return rest.EditableColumn{
			Name: column.Name, Title: v.title(column.Title, column.Name), Type: column.Type, Sensitive: column.Sensitive, Convention: planned.Convention,
			Enum: list(column.Enum), EnumLabels: each(column.Enum, func(value string) string { return v.title(column.EnumLabels[value], value) }),
		}
	})
	byRow := map[int64][]rest.CellError{}
	for _, cause := range e.errors {
		byRow[cause.Row] = append(byRow[cause.Row], v.cellError(cause))
	}
	return rest.EditableRows{
		Takes: correctionTakes(e.task, e.definition), AllowsDryRun: e.definition.AllowsDryRun, Columns: columns,
		Rows: each(rows, func(row sheet.EditableRow) rest.EditableRow {
			cells, extra := withoutSecrets(row, columns)
			return rest.EditableRow{Row: row.Number, Group: row.Group, Cells: cells, Extra: extra, Errors: byRow[row.Number]}
		}),
	}
}

// withoutSecrets gives nil for a sensitive value. In a row that is too long, that
// value may have shifted into any cell to the right.
func withoutSecrets(row sheet.EditableRow, columns []rest.EditableColumn) (cells map[string]*string, extra []*string) {
	shifted := false
	shown := func(text string, sensitive bool) *string {
		if text != "" && (sensitive || shifted) {
			return nil
		}
		return &text
	}
	cells = make(map[string]*string, len(columns))
	for _, column := range columns {
		cells[column.Name] = shown(row.Cells[column.Name], column.Sensitive)
		shifted = shifted || (column.Sensitive && len(row.Extra) > 0)
	}
	return cells, each(row.Extra, func(text string) *string { return shown(text, false) })
}

var errRowsNotListed = problem(http.StatusServiceUnavailable, "rows_not_listed",
	"Not all of the rejected rows are listed yet. Try again in a moment, or download them and correct that file.",
	"Aún no figuran todas las filas rechazadas. Inténtelo de nuevo en un momento, o descárguelas y corrija ese archivo.",
	"В списке пока не все отклонённые строки. Повторите чуть позже или скачайте их и исправьте этот файл.")
