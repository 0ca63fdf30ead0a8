package errs

import (
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Permanent returns the failure that err amounts to, or nil if trying again may help.
func Permanent(err error) *tasks.Failure {
	if failure, ok := errors.AsType[*tasks.Failure](err); ok {
		return failure
	}
	if rejection, ok := errors.AsType[*tasks.Rejection](err); ok {
		return &tasks.Failure{Code: rejection.Code, Message: rejection.Message}
	}
	if isWrongSQL(err) {
		return &tasks.Failure{Code: "internal_error", Message: wrongSQL, Cause: err}
	}
	if errors.Is(err, blob.ErrNotFound) {
		return &tasks.Failure{Code: "file_gone", Message: fileIsGone, Cause: err}
	}
	return nil
}

// isWrongSQL reports a statement that does not fit the database: it has a syntax
// error, or names something that is missing or forbidden. A mismatch of types is
// left out, since a prepared statement that has gone stale gives one too.
func isWrongSQL(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return false
	}
	switch pgErr.Code {
	case "42804", "42846", "42P05", "42P07", "42710":
		return false
	case "42883":
		return pgErr.Routine != "op_error"
	case "0A000":
		return pgErr.Routine != "RevalidateCachedQuery"
	}
	return postgres.HasState(err, "42", "3F")
}

// Misuse is the failure of a definition that breaks one of the library's rules.
func Misuse(code string, cause error) *tasks.Failure {
	return &tasks.Failure{Code: code, Message: seam.FaultyDefinition, Cause: cause}
}

// DefinitionChanged is the failure of a checkpoint that no longer fits the code.
func DefinitionChanged(cause error) error {
	return &tasks.Failure{Code: "definition_changed", Message: columnsChanged, Cause: cause}
}
