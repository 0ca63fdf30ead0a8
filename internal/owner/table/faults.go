package table

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/owner/table/model"
	"github.com/taskcenter-go/taskcenter/tasks"
)

type pgError = pgconn.PgError

const (
	notNullViolation    = "23502"
	foreignKeyViolation = "23503"
	uniqueViolation     = "23505"
	checkViolation      = "23514"
	// raiseException is the code of a RAISE EXCEPTION that names none.
	raiseException = "P0001"
	// limitExceeded is, among other things, for a value too long for its index.
	limitExceeded = "54000"
)

// errFewerRows has several rows undone and written again, fewer at a time.
var errFewerRows = &tasks.Rejection{}

func hasCode(err error, codes ...string) bool {
	refused, ok := errors.AsType[*pgError](err)
	return ok && slices.ContainsFunc(codes, func(code string) bool { return strings.HasPrefix(refused.Code, code) })
}

// isRowFault reports whether an error is about a row, rather than the task.
func isRowFault(err error) bool {
	_, rejects := errors.AsType[*tasks.Rejection](err)
	return rejects || hasCode(err, "22", "23", raiseException, limitExceeded) || isPolicyViolation(err)
}

// isPolicyViolation tells a row that row-level security refuses from a missing privilege, which has the same code.
func isPolicyViolation(err error) bool {
	refused, ok := errors.AsType[*pgError](err)
	return ok && refused.Code == "42501" && refused.Routine == "ExecWithCheckOptions"
}

// isolate does work on items under a savepoint. Where it fails because of one of
// them, it is undone and halved until that item stands alone, and is given to reject.
func isolate[T any](ctx context.Context, conn *pgx.Conn, items []T, work func([]T) error, reject func(T, error)) error {
	if len(items) == 0 {
		return nil
	}
	fault, err := undoneOnFault(ctx, conn, func() error { return work(items) })
	switch {
	case fault == nil:
		return err
	case len(items) == 1:
		reject(items[0], fault)
		return nil
	}
	if err := isolate(ctx, conn, items[:len(items)/2], work, reject); err != nil {
		return err
	}
	return isolate(ctx, conn, items[len(items)/2:], work, reject)
}

// undoneOnFault returns work's error as the fault, with the transaction as it was before, if a row caused it.
func undoneOnFault(ctx context.Context, conn *pgx.Conn, work func() error) (fault, err error) {
	if err := exec(ctx, conn, "SAVEPOINT tasks_table"); err != nil {
		return nil, err
	}
	switch fault = work(); {
	case fault == nil:
		return nil, exec(ctx, conn, "RELEASE tasks_table")
	case !isRowFault(fault):
		return nil, fault
	}
	if err := exec(ctx, conn, "ROLLBACK TO tasks_table; RELEASE tasks_table"); err != nil {
		return nil, err
	}
	return fault, nil
}

func rejection(c *model.Column, code string, message tasks.Text) *tasks.Rejection {
	if c == nil {
		return &tasks.Rejection{Code: code, Message: message}
	}
	return &tasks.Rejection{Code: code, Column: c.Name, Message: message}
}

// blamed returns the declared column among some of the table's, if there is just one.
func (s *session) blamed(stored []string) *model.Column {
	if declared := filtered(mapped(stored, s.table.ColumnOf), func(c *model.Column) bool { return c != nil }); len(declared) == 1 {
		return declared[0]
	}
	return nil
}

// violated words the breach of a constraint. It quotes nothing of the row in the way, which may be another tenant's.
func (s *session) violated(code, constraint string) *tasks.Rejection {
	stored := s.table.Stored
	for _, index := range stored.Unique {
		if code == uniqueViolation && index.Name == constraint {
			return rejection(s.blamed(index.Reads), codeDuplicate, duplicate)
		}
	}
	for _, key := range stored.ForeignKeys {
		if code == foreignKeyViolation && key.Name == constraint {
			return rejection(s.blamed(key.Columns), codeMissingReference, missingReference)
		}
	}
	for _, check := range stored.Checks {
		if code == checkViolation && check.Name == constraint {
			return rejection(s.blamed(check.Columns), codeCheckFailed, checkFailed.With(constraint))
		}
	}
	return nil
}

// worded names the file's column in the error of a single row. The engine words what this leaves as it is.
func (s *session) worded(err error) error {
	refused, ok := errors.AsType[*pgError](err)
	switch {
	case !ok:
		return err
	case refused.Code == raiseException:
		return &tasks.Rejection{Message: tasks.Text{"en": refused.Message}}
	case isPolicyViolation(err):
		return rejection(nil, codeForbidden, forbiddenRow)
	case refused.Routine == "exec_stmt_raise":
		return err
	case refused.Code == notNullViolation && s.table.ColumnOf(refused.ColumnName) != nil:
		return rejection(s.table.ColumnOf(refused.ColumnName), codeRequired, required)
	}
	if known := s.violated(refused.Code, refused.ConstraintName); known != nil {
		return known
	}
	return err
}
