package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/pgfast"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const codeGroupRejected = "group_rejected"

// isRowError reports whether err is about the rows, rather than the task.
func (im *importer) isRowError(err error) bool {
	if _, fails := errors.AsType[*tasks.Failure](err); fails || errs.IsInterruption(err) {
		return false
	}
	_, rejects := errors.AsType[*tasks.Rejection](err)
	raised := im.Def.Import.RejectOnRaise && postgres.HasState(err, "P0001")
	return rejects || raised || postgres.HasState(err, "22", "23") || overflowsIndex(err) || pgfast.IsBadValue(err)
}

// overflowsIndex finds the one error outside those classes that a single value
// causes: a key too long for its index.
func overflowsIndex(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "54000" && (pgErr.Routine == "_bt_check_third_page" || strings.HasPrefix(pgErr.Routine, "index_form_tuple"))
}

// quotedUnit returns the first unit among from..to of which a database error
// quotes most, or noUnit. It is a guess, which only orders the search.
func (b *block) quotedUnit(from, to int, err error) int {
	violation, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return noUnit
	}
	quotation, unit, most := cmp.Or(violation.Detail, violation.Message), noUnit, 0
	for u := from; u < to; u++ {
		records := b.recordsOf(u)
		for i := range records {
			if quoted := records[i].QuotedIn(quotation); quoted > most {
				unit, most = u, quoted
			}
		}
	}
	return unit
}

func (w *rangeWorker) explain(record *sheet.Record, reason error) tasks.RowError {
	rejection := w.Def.Explain(reason)
	rejected := w.decoder.Explain(record, rejection.Column, rejection.Code, rejection.Message)
	rejected.Suggestions = w.decoder.Suggestions(rejection.Column, rejection.Suggestions)
	return rejected
}

// explainUnit explains an error that names no row. Of a group, it blames the first
// row only for a column that all of its rows share, and otherwise none.
func (b *batch) explainUnit(unit int, err error) []tasks.RowError {
	records := b.block.recordsOf(unit)
	first := b.worker.explain(&records[0], err)
	if len(records) == 1 || slices.Contains(b.worker.Def.Entry.GroupBy, first.Column) {
		return rejectUnit(records, []tasks.RowError{first})
	}
	// The message may quote a sensitive value of any of the rows.
	message := first.Message
	for i := range records[1:] {
		message = b.worker.decoder.Explain(&records[i+1], "", "", message).Message
	}
	message = wholeGroupRejected.With(message)
	rejected := make([]tasks.RowError, len(records))
	for i := range records {
		rejected[i] = tasks.RowError{Row: records[i].Row, Column: first.Column, Code: first.Code, Message: message}
	}
	return rejected
}
