package txn

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// ErrReadLimit ends a call that read too much. Its connection is closed.
var ErrReadLimit = errors.New("a query returned more data than a page may hold")

// meteredConn counts what comes from Postgres. It is the only place where we can
// stop a handler's query before all of its rows are in memory.
type meteredConn struct {
	net.Conn
	// limit is the count at which reads fail, or 0.
	count, limit atomic.Int64
}

func metered(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &meteredConn{Conn: conn}, nil
	}
}

func (c *meteredConn) Read(p []byte) (int, error) {
	if limit := c.limit.Load(); limit > 0 && c.count.Load() > limit {
		return 0, ErrReadLimit
	}
	n, err := c.Conn.Read(p)
	c.count.Add(int64(n))
	return n, err
}

// CallWithReadLimit is [Tx.Call] for a handler that may read only so many bytes
// from Postgres. It returns how many it read.
func (tx *Tx) CallWithReadLimit(limit int64, handler func() error) (read int64, err error) {
	session := tx.OwnConn().PgConn()
	socket := session.Conn()
	if encrypted, ok := socket.(*tls.Conn); ok {
		socket = encrypted.NetConn()
	}
	meter, ok := socket.(*meteredConn)
	if !ok {
		// The service has wrapped the connection, in AfterNetConnect.
		return 0, tx.Call(handler)
	}
	start := meter.count.Load()
	meter.limit.Store(start + limit)
	// pgx allocates for a whole row as soon as it knows its size.
	session.Frontend().SetMaxBodyLen(int(limit))
	var oneRow bool
	err = tx.Call(func() error {
		err := handler()
		_, oneRow = errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
		return err
	})
	read = meter.count.Load() - start
	if session.IsClosed() {
		if oneRow || read > limit {
			err = ErrReadLimit
		}
		return read, err
	}
	meter.limit.Store(0)
	session.Frontend().SetMaxBodyLen(0)
	return read, err
}
