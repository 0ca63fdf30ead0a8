package txn

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync/atomic"

	"github.com/jackc/pgx/v5/stdlib"
)

var errNotYours = errors.New("only the library ends a task's transaction; return from the handler instead")

// borrowedSQL lends an open transaction to database/sql. It is the connector,
// the connection and the driver's transaction in one, and begins, ends and
// closes nothing.
type borrowedSQL struct {
	*stdlib.Conn
	db    *sql.DB
	tx    *sql.Tx
	ended atomic.Bool
}

func (tx *Tx) SQL(ctx context.Context) (*sql.Tx, error) {
	tx.Conn()
	// A habitual `defer tx.Rollback()` uses up the last *sql.Tx.
	if tx.sql == nil || tx.sql.ended.Load() {
		tx.sql.close()
		borrowed := &borrowedSQL{Conn: tx.driver}
		borrowed.db = sql.OpenDB(borrowed)
		var err error
		if borrowed.tx, err = borrowed.db.BeginTx(context.WithoutCancel(ctx), nil); err != nil {
			return nil, errors.Join(err, borrowed.db.Close())
		}
		tx.sql = borrowed
	}
	return tx.sql.tx, nil
}

func (b *borrowedSQL) close() {
	if b != nil {
		_ = b.tx.Rollback()
		_ = b.db.Close()
	}
}

func (b *borrowedSQL) Connect(context.Context) (driver.Conn, error) { return b, nil }

func (*borrowedSQL) Driver() driver.Driver { return stdlib.GetDefaultDriver() }

func (b *borrowedSQL) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return b, nil }

func (*borrowedSQL) Close() error { return nil }

func (b *borrowedSQL) Commit() error { return b.Rollback() }

func (b *borrowedSQL) Rollback() error {
	b.ended.Store(true)
	return errNotYours
}
