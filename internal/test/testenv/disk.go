package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// SmallDisk returns a folder on a file system of its own, of some megabytes. It
// skips the test where Linux's user namespaces are not available.
func SmallDisk(t testing.TB, megabytes int) string {
	t.Helper()
	dir := t.TempDir()
	mount := []string{"unshare", "-Urm", "sh", "-c", fmt.Sprintf(`mount -t tmpfs -o size=%dm tmpfs "$0" && echo mounted && exec "$@"`, megabytes), dir}
	if output, err := exec.CommandContext(t.Context(), mount[0], append(mount[1:], "true")...).CombinedOutput(); err != nil {
		t.Skipf("a file system cannot be mounted here: %v: %s", err, output)
	}
	holder := Start(t, nil, append(mount, "sleep", "3600")...)
	Eventually(t, "the file system is mounted", func() bool { return strings.Contains(holder.Output(), "mounted") })
	return fmt.Sprintf("/proc/%d/root%s", holder.PID(), dir)
}

// FillDisk uses up a [SmallDisk], until free is called.
func FillDisk(t testing.TB, disk string) (free func()) {
	t.Helper()
	filler, err := os.Create(filepath.Join(disk, "filler"))
	for block := make([]byte, 1<<16); err == nil; {
		_, err = filler.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	return func() {
		if err := errors.Join(filler.Close(), os.Remove(filler.Name())); err != nil {
			t.Error(err)
		}
	}
}
