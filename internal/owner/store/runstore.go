// Package store holds the queries of schema tasks.
package store

import (
	"context"
	"errors"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

var (
	// ErrNotFound is the error of reading a run that does not exist.
	ErrNotFound = errors.New("no such task")
	// ErrStale is the error of saving a run that changed since it was read.
	ErrStale = errors.New("the task changed meanwhile")
	// ErrKeyTaken is the error of saving a run whose unique key another holds.
	ErrKeyTaken = errors.New("another unfinished task holds the unique key")
)

// RowQuerier is all that a launch needs, so that it fits in a transaction of
// pgx or of database/sql. The queries that take one pass only scalars.
type RowQuerier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// DB is a pool, a connection or a transaction.
type DB interface {
	RowQuerier
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// arguments numbers the parameters of a statement that is built in parts.
type arguments []any

func (a *arguments) add(value any) string {
	*a = append(*a, value)
	return "$" + strconv.Itoa(len(*a))
}

func collect[T any](ctx context.Context, db DB, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

func affected(ctx context.Context, db DB, sql string, args ...any) (int, error) {
	tag, err := db.Exec(ctx, sql, args...)
	return int(tag.RowsAffected()), err
}

// Exists reports whether this database has schema tasks, and lets us use it.
func Exists(ctx context.Context, db DB) (exists bool, err error) {
	err = db.QueryRow(ctx, `SELECT EXISTS (
		SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = 'tasks' AND c.relname = 'outbox'
			AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'UPDATE'))`).Scan(&exists)
	return exists, err
}

// HasDeferrable reports whether any constraint in the database can be deferred.
func HasDeferrable(ctx context.Context, db DB) (has bool, err error) {
	err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_trigger WHERE tgdeferrable)`).Scan(&has)
	return has, err
}

// InShortTx runs work in a transaction that the server ends if this process
// freezes, so that its locks cannot stall the service.
func InShortTx(ctx context.Context, pool interface {
	BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error)
}, work func(pgx.Tx) error,
) error {
	const begin = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s'`
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{BeginQuery: begin}, work)
}
