package engine

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// keyColumns finds the "(a, b)=" in the detail of a key's violation, in any language.
var keyColumns = regexp.MustCompile(`\(([^()]+)\)=\(`)

// isRowFault reports whether err is about the rows, rather than the task.
func isRowFault(err error) bool {
	if _, fails := errors.AsType[*tasks.Failure](err); fails || isInterruption(err) {
		return false
	}
	_, rejects := errors.AsType[*tasks.Rejection](err)
	return rejects || hasState(err, "22", "23") || overflowsIndex(err)
}

// overflowsIndex finds the one error outside those classes that a single value
// causes: a key too long for its index.
func overflowsIndex(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "54000" && (pgErr.Routine == "_bt_check_third_page" || strings.HasPrefix(pgErr.Routine, "index_form_tuple"))
}

// quotedEnd returns the end of the first unit among from..to of which a database
// error quotes most, or 0. It is a guess, which only orders the search.
func (b *block) quotedEnd(from, to int, err error) (end int) {
	violation, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return 0
	}
	quotation, most := cmp.Or(violation.Detail, violation.Message), 0
	for u := from; u < to; u++ {
		records := b.recordsOf(u)
		for i := range records {
			if quoted := records[i].QuotedIn(quotation); quoted > most {
				end, most = u+1, quoted
			}
		}
	}
	return end
}

// word turns any reason for rejecting a row into what its user reads.
func (d *definition) word(reason error) tasks.Rejection {
	rejection := tasks.Rejection{Message: rowRejected}
	if given, ok := errors.AsType[*tasks.Rejection](reason); ok {
		rejection = *given
	} else if violation, ok := errors.AsType[*pgconn.PgError](reason); ok && d != nil && d.Import != nil {
		rejection = *d.wordViolation(violation)
	} else if reason != nil {
		rejection.Message = tasks.Text{"en": reason.Error()}
	}
	rejection.Code = cmp.Or(rejection.Code, "rejected")
	if len(rejection.Message) == 0 {
		rejection.Message = rowRejected
	}
	return rejection
}

func (l *lane) explain(record *sheet.Record, reason error) tasks.RowError {
	rejection := l.def.word(reason)
	return l.decoder.Explain(record, rejection.Column, rejection.Code, rejection.Message)
}

// wordViolation puts a database error in a user's words. Postgres's own text
// stays out: it quotes SQL names and the row's values.
func (d *definition) wordViolation(violation *pgconn.PgError) *tasks.Rejection {
	rejection := tasks.Rejection{Code: "invalid_value", Column: d.blamedColumn(violation), Message: valueRefused}
	switch violation.Code {
	case "23505", "23P01":
		rejection.Code, rejection.Message = "duplicate", duplicateRow
	case "23503":
		rejection.Code, rejection.Message = "missing_reference", missingReference
	case "23502":
		rejection.Code, rejection.Message = "required", valueRequired
	case "23514":
		rejection.Code, rejection.Message = "check_failed", checkFailed.With(violation.ConstraintName)
	case "22001", "54000":
		rejection.Code, rejection.Message = "too_long", valueTooLong
	case "22003", "22008":
		rejection.Code, rejection.Message = "out_of_range", valueOutOfRange
	}
	// The text of a RAISE is the owner's own.
	if violation.Routine == "exec_stmt_raise" {
		rejection.Message = tasks.Text{"en": violation.Message}
	}
	if worded, ok := seam.As[map[string]tasks.Rejection](d.Import.Constraints)[violation.ConstraintName]; ok {
		rejection.Code, rejection.Column = cmp.Or(worded.Code, rejection.Code), cmp.Or(worded.Column, rejection.Column)
		if len(worded.Message) > 0 {
			rejection.Message = worded.Message
		}
	}
	return &rejection
}

// blamedColumn finds the file's column where the table's has the same name. Of a
// key over several of them, no one is at fault.
func (d *definition) blamedColumn(violation *pgconn.PgError) string {
	named := []string{violation.ColumnName}
	if key := keyColumns.FindStringSubmatch(violation.Detail); key != nil {
		named = append(named, strings.Split(strings.ReplaceAll(key[1], `"`, ""), ", ")...)
	}
	// Postgres names a column's check <table>_<column>_check.
	named = append(named, strings.TrimSuffix(strings.TrimPrefix(violation.ConstraintName, violation.TableName+"_"), "_check"))
	named = slices.Compact(slices.DeleteFunc(named, func(name string) bool { return !d.hasColumn(name) }))
	if len(named) == 1 {
		return named[0]
	}
	return ""
}
