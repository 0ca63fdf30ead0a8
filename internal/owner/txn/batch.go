package txn

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/pgfast"
)

// SendBatch is pgx's, except where a value does not fit its parameter. pgx closes
// the connection then, which leaves no way to find the row. So once that has
// happened to a definition, its batches are checked before they are sent.
func (tx *Tx) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	if _, checked := tx.pool.checksBatches.Load(tx.task.Definition); checked {
		batch = tx.withBadValueOnServer(ctx, batch)
	} else {
		tx.sentUnchecked = true
	}
	return tx.Conn().SendBatch(ctx, batch)
}

// withBadValueOnServer replaces the first query that pgx cannot encode by one that
// the server refuses in the same place, as invalid. Any other error is
// left to come again when the batch is sent.
func (tx *Tx) withBadValueOnServer(ctx context.Context, batch *pgx.Batch) *pgx.Batch {
	conn, described := tx.OwnConn(), map[string]*pgconn.StatementDescription{}
	var builder pgx.ExtendedQueryBuilder
	for i, query := range batch.QueuedQueries {
		sql, args := query.SQL, query.Arguments
		if len(args) > 0 {
			if rewriter, ok := args[0].(pgx.QueryRewriter); ok {
				sql, args, _ = rewriter.RewriteQuery(ctx, conn, sql, args[1:])
			}
		}
		// It has no parameters, or is the name of a prepared statement.
		if !strings.Contains(sql, "$") {
			continue
		}
		if described[sql] == nil {
			var err error
			if described[sql], err = describe(ctx, conn, sql); err != nil {
				return batch
			}
		}
		if pgfast.IsBadValue(builder.Build(conn.TypeMap(), described[sql], args)) {
			failing := &pgx.QueuedQuery{SQL: `SELECT $1::text::int2`, Arguments: []any{"bad value"}, Fn: query.Fn}
			return &pgx.Batch{QueuedQueries: append(batch.QueuedQueries[:i:i], failing)}
		}
	}
	return batch
}

// describe leaves the transaction usable even if the statement is wrong.
func describe(ctx context.Context, conn *pgx.Conn, sql string) (*pgconn.StatementDescription, error) {
	session := conn.PgConn()
	if err := session.Exec(ctx, `SAVEPOINT tasks_describe`).Close(); err != nil {
		return nil, err
	}
	description, err := session.Prepare(ctx, "", sql, nil)
	return description, errors.Join(err, session.Exec(ctx, `ROLLBACK TO tasks_describe; RELEASE tasks_describe`).Close())
}
