// Package errs defines and classifies the errors that stop a task or refuse a command.
package errs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/seam"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Interruption is a reason to stop that is no fault of the task's.
type Interruption string

func (i Interruption) Error() string { return "the task is interrupted: " + string(i) }

// The interruptions.
const (
	Paused    Interruption = "it was paused"
	Cancelled Interruption = "it was cancelled"
	Drained   Interruption = "its worker is stopping"
	SliceOver Interruption = "its time slice is over"
	Displaced Interruption = "another tenant needs its slot"
	Lost      Interruption = "its worker no longer holds it"
	Finished  Interruption = "it is no longer running"
	// Repeat asks for the same transaction again.
	Repeat Interruption = "its batch has to be sent again"
	// Outage marks a failure of Postgres or the network.
	Outage Interruption = "a server is out of reach"
)

// ConnectionClosed is a handler's error on a connection that has closed, where the
// error itself does not say why.
type ConnectionClosed struct{ HandlerErr error }

func (c ConnectionClosed) Error() string {
	return fmt.Sprint("the connection closed under a handler, which returned: ", c.HandlerErr)
}

func (ConnectionClosed) Unwrap() error { return Outage }

// AwaitingChildren stops a process until its children have ended. Step is the digest
// of the step that launched them, or empty for all its children.
type AwaitingChildren struct{ Step string }

func (a AwaitingChildren) Error() string { return a.Unwrap().Error() }

func (AwaitingChildren) Unwrap() error { return Interruption("it waits for its children") }

// Class is the kind of error that ended an attempt, which decides what follows.
type Class int

// The classes.
const (
	// ClassBug is any error without another class. It costs the task an attempt.
	ClassBug Class = iota
	// ClassPermanent is an error that trying again would not cure.
	ClassPermanent
	ClassSnooze
	ClassAwaitingChildren
	// ClassLockWait is a lock_timeout, and ClassNoSpace a full disk or object store.
	ClassLockWait
	ClassNoSpace
	ClassOutage
	// ClassCollision is a deadlock or a serialization failure.
	ClassCollision
	ClassSliceOver
	ClassInterrupted
)

// Classify returns the class of a non-nil error. One that wraps errors of several
// classes gets the first of them in the order below.
func Classify(err error) Class {
	_, snoozed := errors.AsType[seam.SnoozeError](err)
	_, awaiting := errors.AsType[AwaitingChildren](err)
	switch {
	case Permanent(err) != nil:
		return ClassPermanent
	case snoozed:
		return ClassSnooze
	case awaiting:
		return ClassAwaitingChildren
	case isLockTimeout(err):
		return ClassLockWait
	case blob.IsNoSpace(err):
		return ClassNoSpace
	case IsOutage(err):
		return ClassOutage
	case IsCollision(err):
		return ClassCollision
	case errors.Is(err, SliceOver):
		return ClassSliceOver
	case IsInterruption(err):
		return ClassInterrupted
	}
	return ClassBug
}

// IsInterruption reports an Interruption or a snooze.
func IsInterruption(err error) bool {
	_, interrupted := errors.AsType[Interruption](err)
	_, snoozed := errors.AsType[seam.SnoozeError](err)
	return interrupted || snoozed
}

// MarkOutage wraps an error from one of our own calls to Postgres in Outage, if
// waiting may cure it.
func MarkOutage(err error) error {
	if err == nil || IsInterruption(err) {
		return err
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	cut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
	if connecting || network || cut || postgres.HasState(err, "08", "53", "57P", postgres.ReadOnly) {
		return fmt.Errorf("%w: %w", Outage, err)
	}
	return err
}

// IsOutage reports that Postgres or the object store is out of reach.
func IsOutage(err error) bool {
	return errors.Is(err, Outage) || errors.Is(err, blob.ErrUnavailable)
}

// IsCollision reports an error that running the transaction again cures: a
// deadlock, a serialization failure or [Repeat].
func IsCollision(err error) bool {
	return postgres.HasState(err, "40001", "40P01") || errors.Is(err, Repeat)
}

// isLockTimeout leaves out NOWAIT, which has the same SQLSTATE.
func isLockTimeout(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "55P03" && pgErr.Routine == "ProcessInterrupts"
}

// ProblemCode names the cause of an error that an operator can fix, or returns "".
func ProblemCode(err error) string {
	switch {
	case isLockTimeout(err):
		return wire.ProblemLockWait
	case blob.IsNoSpace(err):
		return wire.ProblemNoSpace
	case errors.Is(err, blob.ErrDenied):
		return wire.ProblemStoreDenied
	}
	return ""
}

// IsContext reports the error of a context that has ended.
func IsContext(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
