package testenv

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// builds holds, by commit and package, the function that builds it once.
var builds sync.Map

// Binary builds a main package, named from the module's root as in
// "./cmd/taskcenter", and returns the program's path. The program is kept under
// bin/ for all packages and later runs, since go does not link an up-to-date one again.
func Binary(t testing.TB, pkg string) string {
	t.Helper()
	return buildOnce(t, "", pkg)
}

// BinaryAt is [Binary] from an earlier commit. It skips the test in a checkout
// that lacks the commit, such as a shallow clone.
func BinaryAt(t testing.TB, commit, pkg string) string {
	t.Helper()
	if _, err := output("", "git", "cat-file", "-e", commit+"^{commit}"); err != nil {
		t.Skipf("this checkout lacks commit %s: %v", commit, err)
	}
	return buildOnce(t, commit, pkg)
}

func buildOnce(t testing.TB, commit, pkg string) string {
	t.Helper()
	once, _ := builds.LoadOrStore(commit+pkg, sync.OnceValues(func() (string, error) { return build(commit, pkg) }))
	program, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func build(commit, pkg string) (program string, err error) {
	goMod, err := output("", "go", "env", "GOMOD")
	if err != nil {
		return "", err
	}
	source := filepath.Dir(goMod)
	folder := filepath.Join(source, "bin", ".test", cmp.Or(commit, "current"))
	unlock, err := lock(folder)
	if err != nil {
		return "", err
	}
	defer unlock()
	if commit != "" {
		root := source
		source = filepath.Join(folder, "source")
		if _, err := output(root, "sh", "-c", `mkdir -p "$2" && git archive "$1" | tar -x -C "$2"`, "sh", commit, source); err != nil {
			return "", err
		}
	}
	program = filepath.Join(folder, "programs"+raceFlag, pkg)
	_, err = output(source, "go", "build", raceFlag, "-buildvcs=false", "-ldflags=-w", "-o", program, pkg)
	return program, err
}

// lock keeps other packages' tests from building in the folder at the same time.
func lock(folder string) (unlock func(), err error) {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(folder, "lock"))
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return func() { _ = file.Close() }, nil
}

func output(dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...) //nolint:noctx // Other tests share the result.
	cmd.Dir, cmd.Stderr = dir, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}
