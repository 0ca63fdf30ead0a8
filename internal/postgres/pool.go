package postgres

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ReadOnly is the SQLSTATE of a write in a read-only session.
const ReadOnly = "25006"

// NewPool makes a pool for our own tables. It drops all of its sessions when one
// turns out to be read-only, since after a failover only new ones reach the primary.
func NewPool(ctx context.Context, config *pgxpool.Config) (*pgxpool.Pool, error) {
	var created atomic.Pointer[pgxpool.Pool]
	config = config.Copy()
	onError, afterConnect := config.ConnConfig.OnPgError, config.AfterConnect
	config.ConnConfig.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if pool := created.Load(); pool != nil && err.Code == ReadOnly {
			pool.Reset()
		}
		return onError == nil || onError(conn, err)
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		if afterConnect != nil {
			if err := afterConnect(ctx, conn); err != nil {
				return err
			}
		}
		session := conn.PgConn()
		if own := OwnEncoding(session.ParameterStatus("server_encoding")); own != session.ParameterStatus("client_encoding") {
			return session.Exec(ctx, "SET client_encoding = '"+own+"'").Close()
		}
		return nil
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	created.Store(pool)
	return pool, err
}

// OwnEncoding is the client_encoding for our own tables. They hold text in any
// language, which a single-byte database cannot convert. With its own encoding as
// the client's, it converts nothing, and stores and returns our UTF-8 as it is.
func OwnEncoding(serverEncoding string) string {
	for _, family := range []string{"WIN", "LATIN", "ISO_8859", "KOI8", "SQL_ASCII"} {
		if strings.HasPrefix(serverEncoding, family) {
			return serverEncoding
		}
	}
	return "UTF8"
}
