package chaos

import (
	"context"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	toxiproxy "github.com/Shopify/toxiproxy/v2"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
	"github.com/taskcenter-go/taskcenter/internal/loop"
)

// node is a worker or a center, started again whenever it ends. It reaches each
// server through a proxy of its own.
type node struct {
	logPath string
	lease   time.Duration
	// url is a center's.
	url                  string
	links                []*toxiproxy.Proxy
	commit, commitAnswer *commitTrap
	process              atomic.Pointer[child.Process]
}

func (n *node) supervise(t *testing.T, env []string, argv ...string) {
	log, err := os.Create(n.logPath)
	if err != nil {
		t.Fatal(err)
	}
	start := func() bool {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), env...)
		cmd.Stdout, cmd.Stderr = log, log
		process, err := child.Start(cmd, syscall.SIGKILL)
		if err != nil {
			t.Error(err)
			return false
		}
		n.process.Store(process)
		return true
	}
	if !start() {
		t.FailNow()
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			select {
			case <-n.process.Load().Done():
			case <-ctx.Done():
			}
			if !loop.Sleep(ctx, 300*time.Millisecond, nil) || !start() {
				return
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		<-stopped
		n.process.Load().Kill()
		_ = log.Close()
	})
}

// running returns the node's process, waiting for one if it is between two.
func (n *node) running() *child.Process {
	within(landingTime, func() bool { return !hasEnded(n.process.Load()) })
	return n.process.Load()
}

func hasEnded(process *child.Process) bool {
	select {
	case <-process.Done():
		return true
	default:
		return false
	}
}
