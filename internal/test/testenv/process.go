package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
)

// Process is a program that a test started. It has PID, Signal, Kill, Stop,
// Wait and Done.
type Process struct {
	*child.Process
	output lockedBuffer
}

// Start runs a program with env added to this process's environment. When the
// test ends the program is killed, and its output is shown if the test failed.
// A data race in the program fails the test.
func Start(t testing.TB, env []string, argv ...string) *Process {
	t.Helper()
	p := &Process{}
	cmd := exec.Command(argv[0], argv[1:]...) //nolint:noctx // Cleanups that run after the test's context ends may still need it.
	// The race detector would otherwise sleep for a second at every exit.
	cmd.Env = append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), env...)
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	var err error
	if p.Process, err = child.Start(cmd, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Kill()
		output := p.Output()
		if strings.Contains(output, "WARNING: DATA RACE") {
			t.Errorf("%s has a data race", argv[0])
		}
		if t.Failed() {
			t.Logf("output of %s (pid %d):\n%s", filepath.Base(argv[0]), p.PID(), output)
		}
	})
	return p
}

// Output is what the program has written so far, to stdout and stderr.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	return p.output.buffer.String()
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}
