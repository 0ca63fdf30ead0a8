package tasks

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Tx is the READ COMMITTED transaction in which a handler's writes commit with
// the task's checkpoint. It has pgx's query methods, so code made by sqlc
// accepts it. Only the library ends it. It is for one goroutine, and is valid
// until the handler returns.
//
// Counts, callbacks, launches and rejections belong to the transaction, and
// vanish when it is rolled back.
type Tx struct{ inner seam.Tx }

// Exec is pgx's.
func (t *Tx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return t.inner.Conn().Exec(ctx, sql, args...)
}

// Query is pgx's.
func (t *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return t.inner.Conn().Query(ctx, sql, args...) //nolint:sqlclosecheck // The caller closes them.
}

// QueryRow is pgx's.
func (t *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return t.inner.Conn().QueryRow(ctx, sql, args...)
}

// CopyFrom works as pgx's does, with less work for each value, and is not seen by
// a pgx tracer. Postgres refuses it under row-level security.
func (t *Tx) CopyFrom(ctx context.Context, table pgx.Identifier, columns []string, rows pgx.CopyFromSource) (int64, error) {
	return t.inner.CopyFrom(ctx, table, columns, rows)
}

// SendBatch is pgx's.
func (t *Tx) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	return t.inner.SendBatch(ctx, batch)
}

// SQL returns the same transaction for database/sql and for what builds on it,
// such as GORM. Its Commit and Rollback return an error and end nothing.
func (t *Tx) SQL(ctx context.Context) (*sql.Tx, error) { return t.inner.SQL(ctx) }

// Count adds n to one of the task's named counts, such as "created".
func (t *Tx) Count(name string, n int64) { t.inner.Count(name, n) }

// AfterCommit runs callback once the transaction has committed, and never in a
// dry run. A crash can lose it: for work that must happen, use [Tx.Launch].
func (t *Tx) AfterCommit(callback func(ctx context.Context)) { t.inner.AfterCommit(callback) }

// Launch queues another task of this service for the same actor, if and when
// the transaction commits, and returns the id that it will have.
func (t *Tx) Launch(ctx context.Context, launch Launch) (string, error) {
	return t.inner.Launch(ctx, launch)
}

// RowNumber returns the number that a spreadsheet shows for the row being handled,
// or for the first of several. It is 0 outside an import's rows.
func (t *Tx) RowNumber() int64 { return t.inner.Row() }

// RejectRow rejects, in an import's After steps, a row that was accepted and
// staged earlier. Removing what it staged is the caller's job. The text of
// reason, ideally a [Rejection], is shown to the user as it is, so keep
// sensitive values out of it.
func (t *Tx) RejectRow(row int64, reason error) { t.inner.RejectRow(row, reason) }
