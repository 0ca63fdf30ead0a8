package txn

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/owner/errs"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// LimitLockWaits sets lock_timeout for the rest of the transaction, unless the
// service has set its own.
func (tx *Tx) LimitLockWaits(ctx context.Context, limit time.Duration) error {
	previous := tx.lockTimeout
	if limit <= previous {
		return nil
	}
	tx.lockTimeout = limit
	return tx.Exec(ctx, fmt.Sprintf(`SELECT set_config('lock_timeout', '%dms', true) WHERE current_setting('lock_timeout')::interval = '%dms'`,
		limit.Milliseconds(), previous.Milliseconds()))
}

// setEncoding switches between UTF8, for the service's tables, and [postgres.OwnEncoding].
// On a UTF-8 database they are the same, and it sends nothing.
func (tx *Tx) setEncoding(ctx context.Context, encoding string) error {
	if tx.OwnConn().PgConn().ParameterStatus("client_encoding") == encoding {
		return nil
	}
	return tx.Exec(ctx, `SET LOCAL client_encoding = '`+encoding+`'`)
}

// followSearchPath empties the statement cache when BeginTx has chosen other
// schemas than last time. A cached statement keeps the types of the schema that it
// was prepared in, and each schema's enums and domains are types of their own.
func (tx *Tx) followSearchPath(ctx context.Context) error {
	const key = "taskcenter.schemas"
	conn := tx.OwnConn()
	var schemas string
	if err := conn.QueryRow(ctx, `SELECT current_schemas(false)::text`).Scan(&schemas); err != nil {
		return errs.MarkOutage(err)
	}
	data := conn.PgConn().CustomData()
	if last, known := data[key]; known && last != schemas {
		if err := emptyStatementCache(ctx, conn); err != nil {
			// The service's named statements may be gone.
			_ = conn.Close(ctx)
			return errs.MarkOutage(err)
		}
	}
	data[key] = schemas
	return nil
}

// emptyStatementCache prepares again the statements that the service has named,
// since pgx can only drop them along with its own.
func emptyStatementCache(ctx context.Context, conn *pgx.Conn) error {
	named, err := postgres.Collect(ctx, conn, pgx.RowToStructByPos[struct{ Name, SQL string }],
		`SELECT name, statement FROM pg_prepared_statements WHERE name !~ '^(stmt_|stmtcache_|PGBOUNCER_)' AND NOT from_sql`)
	if err != nil {
		return err
	}
	if err := conn.DeallocateAll(ctx); err != nil {
		return err
	}
	for _, statement := range named {
		if _, err := conn.Prepare(ctx, statement.Name, statement.SQL); err != nil {
			return err
		}
	}
	return nil
}
