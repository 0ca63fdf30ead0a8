// Command suite runs the tests for `make test`, with the race detector. It does
// what `go test -race -count=1 PACKAGES` does, with less work:
//
//   - All packages use one PostgreSQL server, instead of creating a cluster each.
//   - Test binaries are kept under bin/, so an unchanged one is not linked again.
//     Results are never cached.
//   - One more package runs at once than there are cores, because many tests wait.
//
// Run it from the module's root. It prints each package's wall time, and the CPU
// time of its tests and their programs, which leaves out the shared PostgreSQL.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/dev"
)

// longest are started first, so that their waits overlap with the other packages.
var longest = []string{"internal/test/chaos", "internal/test/browsertest", "internal/test/e2e", "cmd/taskcenter"}

func main() {
	patterns := os.Args[1:]
	if len(patterns) == 0 {
		patterns = []string{"./..."}
	}
	if err := run(patterns); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(patterns []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	began := time.Now()
	packages, err := list(ctx, patterns)
	if err != nil {
		return err
	}
	if err := build(ctx, packages); err != nil {
		return err
	}
	fmt.Printf("built %d test binaries in %.1fs\n", len(packages), time.Since(began).Seconds())

	dir, err := os.MkdirTemp("", "taskcenter-suite-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	postgres, err := dev.StartPostgres(ctx, dev.Options{Dir: dir, Disposable: true})
	if err != nil {
		return err
	}
	defer postgres.Crash()

	var running errgroup.Group
	running.SetLimit(runtime.NumCPU() + 1)
	for _, pkg := range packages {
		running.Go(func() error { return pkg.test(ctx, postgres.URL("postgres")) })
	}
	return running.Wait()
}

// testPackage is a package that has tests.
type testPackage struct {
	// dir is relative to the module's root, and binary is absolute.
	dir, binary string
}

func list(ctx context.Context, patterns []string) ([]*testPackage, error) {
	root, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	dirs, err := goCommand(ctx, append([]string{"list", "-race", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.Dir}}{{end}}"}, patterns...)...)
	if err != nil {
		return nil, err
	}
	var packages []*testPackage
	for line := range strings.Lines(dirs) {
		dir, err := filepath.Rel(root, strings.TrimSpace(line))
		if err != nil {
			return nil, err
		}
		packages = append(packages, &testPackage{dir: dir})
	}
	if len(packages) == 0 {
		return nil, fmt.Errorf("no package in %s has tests", strings.Join(patterns, " "))
	}
	rank := func(pkg *testPackage) int { return cmp.Or(slices.Index(longest, pkg.dir)+1, len(longest)+1) }
	slices.SortStableFunc(packages, func(a, b *testPackage) int { return rank(a) - rank(b) })
	return packages, nil
}

// build sets each package's binary. go names a binary after the package's folder,
// so packages whose folders have the same name are built in separate rounds.
func build(ctx context.Context, packages []*testPackage) error {
	rounds, seen := map[string][]string{}, map[string]int{}
	for _, pkg := range packages {
		name := filepath.Base(pkg.dir)
		seen[name]++
		output, err := filepath.Abs(fmt.Sprint("bin/.test/packages-", seen[name]))
		if err != nil {
			return err
		}
		pkg.binary, rounds[output] = filepath.Join(output, name+".test"), append(rounds[output], "./"+pkg.dir)
	}
	for output, dirs := range rounds {
		// `make lint` runs vet.
		if _, err := goCommand(ctx, append([]string{"test", "-c", "-race", "-vet=off", "-ldflags=-w", "-o", output + "/"}, dirs...)...); err != nil {
			return err
		}
	}
	return nil
}

func goCommand(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...) //nolint:gosec // The developer names the packages.
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, output)
	}
	return string(output), nil
}

// test runs the package's tests, and prints their output only if they fail.
func (p *testPackage) test(ctx context.Context, postgresURL string) error {
	cmd := exec.CommandContext(ctx, p.binary, "-test.paniconexit0", "-test.timeout=30m", fmt.Sprint("-test.parallel=", 2*runtime.NumCPU())) //nolint:gosec // We have just built it.
	cmd.Dir, cmd.WaitDelay = p.dir, 10*time.Second
	// The race detector would otherwise sleep for a second at exit.
	cmd.Env = append(cmd.Environ(), "TASKS_TEST_POSTGRES_URL="+postgresURL, "GORACE=atexit_sleep_ms=0")
	began := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		fmt.Printf("%sFAIL  %s\n", output, p.dir)
		return fmt.Errorf("the tests of %s failed: %w", p.dir, err)
	}
	cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	fmt.Printf("ok    %-36s %6.1fs wall %6.1fs CPU\n", p.dir, time.Since(began).Seconds(), cpu.Seconds())
	return nil
}
