package table

import (
	"context"
	"errors"
	"fmt"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// hookRow is a tasks.TableRow.
type hookRow struct {
	table    *model.Table
	row      *row
	checkers map[*model.Column]*sheet.TextChecker
	misuse   error
}

func (im *importer) callHook(ctx context.Context, run *tasks.Run[tasks.TableParams], rows []*row) error {
	hook := im.table.Declared.Row
	if hook == nil {
		return nil
	}
	view := &hookRow{table: im.table, checkers: map[*model.Column]*sheet.TextChecker{}}
	for _, view.row = range filtered(rows, isSound) {
		err := hook(ctx, run, view)
		if view.misuse != nil {
			return &tasks.Failure{Code: "misplaced_call", Message: seam.FaultyDefinition, Cause: view.misuse}
		}
		_, fails := errors.AsType[*tasks.Failure](err)
		if _, rejects := errors.AsType[*tasks.Rejection](err); rejects && !fails {
			view.row.fault = err
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (h *hookRow) column(name string) *model.Column {
	c := h.table.Column(name)
	if c == nil {
		h.misuse = fmt.Errorf("the Row hook of table %s names %q, which is not among its Columns", h.table.Declared.Name, name)
	}
	return c
}

func (h *hookRow) Number() int64 { return h.row.number }

func (h *hookRow) Has(column string) bool {
	c := h.column(column)
	return c != nil && h.row.cells[c.Place] != absent
}

func (h *hookRow) Get(column string) string {
	if c := h.column(column); c != nil && h.row.cells[c.Place] != absent {
		return h.row.cells[c.Place]
	}
	return ""
}

func (h *hookRow) Set(column, value string) {
	c := h.column(column)
	if c == nil {
		return
	}
	if !c.Updatable() {
		// Repeated keys and a sync's missing rows are found before the hook runs.
		h.misuse = fmt.Errorf("the Row hook of table %s sets %q, which is in the key or never written", h.table.Declared.Name, column)
		return
	}
	if h.checkers[c] == nil {
		h.checkers[c] = sheet.NewTextChecker(c.Sheet)
	}
	if checked, rejection := h.checkers[c].Check(value); rejection != nil {
		h.row.reject(rejection)
	} else {
		h.row.cells[c.Place] = checked
	}
}
