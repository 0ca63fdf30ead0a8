// Package limits protects the center from connections that stall or delay a
// shutdown, and from users who send too many requests.
package limits

import (
	"errors"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	lingerFor  = 2 * time.Second
	drainEvery = 10 * time.Millisecond
)

// Listener knows its open connections.
type Listener struct {
	net.Listener

	writeTimeout time.Duration
	mutex        sync.Mutex
	open         map[*Conn]struct{}
}

// Listen wraps a listener. A write on one of its connections fails when the
// client has read nothing for writeTimeout.
func Listen(listener net.Listener, writeTimeout time.Duration) *Listener {
	return &Listener{Listener: listener, writeTimeout: writeTimeout, open: map[*Conn]struct{}{}}
}

// Accept returns a *Conn.
func (l *Listener) Accept() (net.Conn, error) {
	raw, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	conn := &Conn{Conn: raw, listener: l}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.open[conn] = struct{}{}
	return conn, nil
}

// Drain is for a closed listener. It cuts each connection once it is idle, and
// all of them after grace. It returns when the server has closed them all, or a
// little after it has cut them.
func (l *Listener) Drain(grace time.Duration) {
	for began := time.Now(); time.Since(began) < grace+lingerFor; time.Sleep(drainEvery) {
		l.mutex.Lock()
		open := slices.Collect(maps.Keys(l.open))
		l.mutex.Unlock()
		if len(open) == 0 {
			return
		}
		for _, conn := range open {
			if !conn.busy.Load() || time.Since(began) > grace {
				_ = conn.Conn.Close() // the server notices, and closes conn
			}
		}
	}
}

// Conn is a client's connection.
type Conn struct {
	net.Conn

	listener             *Listener
	busy, ended, lingers atomic.Bool
}

// SetBusy says whether a request is being served.
func (c *Conn) SetBusy(busy bool) { c.busy.Store(busy) }

// Ended reports whether a read has met the end of the client's data. A whole
// request body never needs such a read.
func (c *Conn) Ended() bool { return c.ended.Load() }

// Linger makes Close discard the client's data for a while. Closing on unread
// data would reset the connection, and could lose the response.
func (c *Conn) Linger() { c.lingers.Store(true) }

func (c *Conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if errors.Is(err, io.EOF) {
		c.ended.Store(true)
	}
	return n, err
}

func (c *Conn) Write(p []byte) (int, error) {
	if err := c.SetWriteDeadline(time.Now().Add(c.listener.writeTimeout)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

// Close is for the server to call.
func (c *Conn) Close() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok && c.lingers.Swap(false) {
		if half.CloseWrite() == nil && c.SetReadDeadline(time.Now().Add(lingerFor)) == nil {
			_, _ = io.Copy(io.Discard, c.Conn) // it ends with the client or the deadline
		}
	}
	c.listener.mutex.Lock()
	delete(c.listener.open, c)
	c.listener.mutex.Unlock()
	return c.Conn.Close()
}
