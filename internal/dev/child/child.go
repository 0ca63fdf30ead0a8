// Package child runs programs that never outlive this process, even when it is
// killed.
package child

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// outputGrace is how long the output of a program that has ended is still read,
// where something that it started holds the pipe open.
const outputGrace = time.Second

// Process is a running program, in a process group of its own so that Ctrl-C
// reaches only its parent, which stops its children in order.
type Process struct {
	pid  int
	done chan struct{}
	err  error
}

// Start runs cmd. Once the program or this process has ended, what is left of
// the program's group gets the signal `last`.
func Start(cmd *exec.Cmd, last syscall.Signal) (*Process, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	cmd.WaitDelay = outputGrace
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{pid: cmd.Process.Pid, done: make(chan struct{})}
	guard, leash, err := startGuard(p.pid, last)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("watch %s: %w", cmd.Path, err), cmd.Process.Kill(), cmd.Wait())
	}
	go func() {
		defer close(p.done)
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		_ = leash.Close()
		_ = guard.Wait() // It fails where nothing was left to signal.
	}()
	return p, nil
}

// startGuard runs a shell that signals the group when its input closes, which
// the kernel sees to however we die. Linux's parent-death signal would miss
// grandchildren, such as the program under `go run`, and macOS has none.
func startGuard(group int, signal syscall.Signal) (*exec.Cmd, io.Closer, error) {
	//nolint:noctx // It has to outlast every context.
	guard := exec.Command("/bin/sh", "-c", `read -r _; kill "-$1" "-$2"`, "guard", strconv.Itoa(int(signal)), strconv.Itoa(group))
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leash, err := guard.StdinPipe()
	if err != nil {
		return nil, nil, err
	}
	return guard, leash, guard.Start()
}

// PID is the id of the process and of its group.
func (p *Process) PID() int { return p.pid }

// Done is closed once the program has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the program has ended, and returns what [exec.Cmd.Wait] did.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Signal signals the program's group, unless the program has ended.
func (p *Process) Signal(signal syscall.Signal) {
	select {
	case <-p.done:
	default:
		_ = syscall.Kill(-p.pid, signal) // It fails only if the group has just ended.
	}
}

// Kill sends SIGKILL, and returns once the program has ended.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.done
}

// Stop sends the signal, and kills the program if it still runs after the grace.
func (p *Process) Stop(signal syscall.Signal, grace time.Duration) {
	p.Signal(signal)
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}
