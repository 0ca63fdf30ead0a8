// Package testenv gives tests real servers and real processes. A package that
// uses it calls [Main] from its TestMain.
package testenv

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/dev"
)

// patience is long because it passes only when a test fails.
const patience = 3 * time.Minute

// shared is what the tests of one package have in common.
var shared struct {
	dir   string
	mu    sync.Mutex
	stops []func()
}

// Main runs the tests, stops the servers that they started, and exits.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "taskcenter-test-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	shared.dir = dir
	code := m.Run()
	for _, stop := range slices.Backward(shared.stops) {
		stop()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// A developer's shell may point at a running center. Tests must not inherit
// that, but a test binary that a test starts again keeps what it was given.
func init() {
	const cleaned = "TASKS_TEST_ENV_CLEANED"
	if os.Getenv(cleaned) != "" {
		return
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "TASKS_") && !strings.HasPrefix(name, "TASKS_TEST_") && !strings.HasPrefix(name, "TASKS_CHAOS") {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv(cleaned, "1")
}

func atExit(stop func()) {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	shared.stops = append(shared.stops, stop)
}

func requireMain(t testing.TB) {
	t.Helper()
	if shared.dir == "" {
		t.Fatal("this package needs: func TestMain(m *testing.M) { testenv.Main(m) }")
	}
}

// Eventually polls until the condition holds, and fails the test after a minute.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !condition(); pause = min(2*pause, 50*time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v in vain for: %s", patience, what)
		}
		time.Sleep(pause)
	}
}

// FreeAddr returns a loopback address that nothing listens on.
func FreeAddr(t testing.TB) string {
	t.Helper()
	addr, err := dev.FreeAddr()
	if err != nil {
		t.Fatal(err)
	}
	return addr
}
