// Package postgres holds the pgx helpers that several packages need.
package postgres

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// QueryTimeout bounds a bookkeeping query, so that a frozen process's row lock or
// a dead connection cannot hold up a background loop.
const QueryTimeout = 5 * time.Second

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

// Collect runs a query and scans all of its rows.
func Collect[T any](ctx context.Context, db DB, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}

// Affected runs a statement and returns the number of rows that it changed.
func Affected(ctx context.Context, db DB, sql string, args ...any) (int, error) {
	tag, err := db.Exec(ctx, sql, args...)
	return int(tag.RowsAffected()), err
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

// HasState reports whether err is Postgres's, with one of the SQLSTATE prefixes.
func HasState(err error, prefixes ...string) bool {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, prefix := range prefixes {
			if strings.HasPrefix(pgErr.Code, prefix) {
				return true
			}
		}
	}
	return false
}
