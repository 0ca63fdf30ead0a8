package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// builds holds, by package, the function that builds it once.
var builds sync.Map

var moduleRoot = sync.OnceValues(func() (string, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output() //nolint:noctx // Other tests share the result.
	return filepath.Dir(strings.TrimSpace(string(goMod))), err
})

// Binary builds a main package, named from the module's root as in
// "./cmd/taskcenter", and returns the program's path. The program is kept under
// bin/ for all packages and later runs, since go does not link an up-to-date one again.
func Binary(t testing.TB, pkg string) string {
	t.Helper()
	once, _ := builds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) {
		root, err := moduleRoot()
		if err != nil {
			return "", err
		}
		program := filepath.Join(root, "bin", ".test", "programs"+raceFlag, pkg)
		return program, build(root, pkg, program)
	}))
	program, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// build holds a file lock, because other packages' tests may want the same program.
func build(dir, pkg, program string) error {
	if err := os.MkdirAll(filepath.Dir(program), 0o750); err != nil {
		return err
	}
	lock, err := os.Create(program + ".lock")
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.Command("go", "build", raceFlag, "-buildvcs=false", "-ldflags=-w", "-o", program, pkg) //nolint:noctx // Other tests share the result.
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", pkg, err, output)
	}
	return nil
}
