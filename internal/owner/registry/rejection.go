package registry

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/pgfast"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// keyColumns finds the "(a, b)=" in the detail of a key's or a partition's violation, in any language.
var keyColumns = regexp.MustCompile(`\(([^()]+)\) ?= ?\(`)

// Explain turns any reason for rejecting a row into what its user reads. The
// definition may be nil.
func (d *Definition) Explain(reason error) tasks.Rejection {
	rejection := tasks.Rejection{Message: rowRejected}
	if given, ok := errors.AsType[*tasks.Rejection](reason); ok {
		rejection = *given
	} else if violation, ok := errors.AsType[*pgconn.PgError](reason); ok && d != nil && d.Import != nil {
		rejection = *d.explainViolation(violation)
	} else if pgfast.IsBadValue(reason) {
		rejection.Code, rejection.Message = "invalid_value", valueRefused
	} else if reason != nil {
		rejection.Message = tasks.Text{"en": reason.Error()}
	}
	rejection.Code = cmp.Or(rejection.Code, "rejected")
	if len(rejection.Message) == 0 {
		rejection.Message = rowRejected
	}
	return rejection
}

// explainViolation puts a database error in a user's words. Postgres's own text
// stays out: it quotes SQL names and the row's values.
func (d *Definition) explainViolation(violation *pgconn.PgError) *tasks.Rejection {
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
		if violation.Routine == "ExecFindPartition" || violation.Routine == "ExecPartitionCheckEmitError" {
			rejection.Message = noPartition
		}
	case "22P05":
		rejection.Message = unsupportedCharacter
	case "22001", "54000":
		rejection.Code, rejection.Message = "too_long", valueTooLong
	case "22003", "22008":
		rejection.Code, rejection.Message = "out_of_range", valueOutOfRange
	}
	// The text of a RAISE is the owner's own.
	if violation.Routine == "exec_stmt_raise" {
		rejection.Message = tasks.Text{"en": violation.Message}
	}
	if custom, ok := seam.As[map[string]tasks.Rejection](d.Import.Constraints)[violation.ConstraintName]; ok {
		rejection.Code, rejection.Column = cmp.Or(custom.Code, rejection.Code), cmp.Or(custom.Column, rejection.Column)
		if len(custom.Message) > 0 {
			rejection.Message = custom.Message
		}
	}
	return &rejection
}

// blamedColumn finds the file's column where the table's has the same name. A key
// over several columns blames none of them.
func (d *Definition) blamedColumn(violation *pgconn.PgError) string {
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
