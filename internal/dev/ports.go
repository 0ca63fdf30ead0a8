package dev

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"sync/atomic"
)

// Ports come from below the kernel's ephemeral range, so that no outgoing
// connection takes one while its server is starting or stopped.
const firstPort, portCount = 10000, 22000

var (
	// portBase keeps processes apart, and portsTried the servers of one.
	portBase   = rand.Int64N(portCount)
	portsTried atomic.Int64
)

// FreeAddr returns a loopback address that nothing listens on.
func FreeAddr() (string, error) {
	const attempts = 1000
	var err error
	for range attempts {
		// A prime stride visits every port, and seldom another process's next.
		const stride = 7919
		addr := fmt.Sprintf("127.0.0.1:%d", firstPort+(portBase+portsTried.Add(1)*stride)%portCount)
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(context.Background(), "tcp", addr); err == nil {
			return addr, listener.Close()
		}
	}
	return "", fmt.Errorf("find a free port: %w", err)
}
