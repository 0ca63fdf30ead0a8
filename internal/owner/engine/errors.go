package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// interruption is a reason to stop that is no fault of the task's.
type interruption string

func (i interruption) Error() string { return "the task is interrupted: " + string(i) }

const (
	errPaused    interruption = "it was paused"
	errCancelled interruption = "it was cancelled"
	errDrained   interruption = "its worker is stopping"
	errYielded   interruption = "its time slice is over"
	errDisplaced interruption = "another tenant needs its slot"
	errLost      interruption = "its worker no longer holds it"
	errSettled   interruption = "it is no longer running"
	// errOutage marks what Postgres, the network or the object store did.
	errOutage interruption = "a server is out of reach"
)

const (
	codeTooManyErrors = "too_many_errors"
	codeGroupRejected = "group_rejected"
)

// cutError is a handler's error on a connection that has closed, where the error
// itself does not say why. It counts as an outage until that gets hard to believe.
type cutError struct{ handlers error }

func (c cutError) Error() string {
	return fmt.Sprint("the connection closed under a handler, which returned: ", c.handlers)
}

func (cutError) Unwrap() error { return errOutage }

func isInterruption(err error) bool {
	_, interrupted := errors.AsType[interruption](err)
	_, snoozed := errors.AsType[seam.SnoozeError](err)
	return interrupted || snoozed
}

// outage marks err, from one of the engine's own calls to Postgres, unless the
// server answered with an error that waiting would not cure.
func outage(err error) error {
	if err == nil || isInterruption(err) {
		return err
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	cut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
	if connecting || network || cut || hasState(err, "08", "53", "57P", "25006") {
		return fmt.Errorf("%w: %w", errOutage, err)
	}
	return err
}

func isOutage(err error) bool {
	return errors.Is(err, errOutage) || errors.Is(err, blob.ErrUnavailable)
}

// hasState reports whether err is Postgres's, with one of the SQLSTATE prefixes.
func hasState(err error, prefixes ...string) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, prefix := range prefixes {
			if strings.HasPrefix(pgErr.Code, prefix) {
				return true
			}
		}
	}
	return false
}

// isCollision reports a deadlock or a serialisation failure.
func isCollision(err error) bool { return hasState(err, "40001", "40P01") }

func isContextError(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// permanent returns the failure that err amounts to, or nil if trying again may help.
func permanent(err error) *tasks.Failure {
	if failure, ok := errors.AsType[*tasks.Failure](err); ok {
		return failure
	}
	if rejection, ok := errors.AsType[*tasks.Rejection](err); ok {
		return &tasks.Failure{Code: rejection.Code, Message: rejection.Message}
	}
	if isWrongSQL(err) {
		return &tasks.Failure{Code: "internal_error", Message: wrongSQL, Cause: err}
	}
	return fileGone(err)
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
	return hasState(err, "42", "3F")
}

func fault(code string, cause error) *tasks.Failure {
	return &tasks.Failure{Code: code, Message: seam.FaultyDefinition, Cause: cause}
}

func timedOut(limit time.Duration) *tasks.Failure {
	return &tasks.Failure{Code: "timeout", Message: ranTooLong.With(limit)}
}
