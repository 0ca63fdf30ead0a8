package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

const defaultDevDir = ".taskcenter"

// devDir is the folder of `dev`, held by one process at a time.
type devDir struct {
	path string
	lock *os.File
}

func claimDir(name string) (*devDir, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	dir := &devDir{path: path}
	// Only a folder of our own is hidden from git, never one that holds other things.
	if entries, err := os.ReadDir(path); err == nil && len(entries) == 0 {
		if err := dir.write(".gitignore", "*\n"); err != nil {
			return nil, err
		}
	}
	if dir.lock, err = os.OpenFile(dir.join("lock"), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return nil, err
	}
	// The kernel drops the lock however this process ends.
	if err := syscall.Flock(int(dir.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		dir.release()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("another 'taskcenter dev' is running on %s; stop it, or give this one its own --dir and --listen", path)
		}
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return dir, nil
}

func (d *devDir) release() { _ = d.lock.Close() }

func (d *devDir) join(name string) string { return filepath.Join(d.path, name) }

func (d *devDir) write(name, content string) error {
	return os.WriteFile(d.join(name), []byte(content), 0o600)
}

// writeEnvironment saves NAME=value pairs for a shell to source.
func (d *devDir) writeEnvironment(variables []string) error {
	var script strings.Builder
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Fprintf(&script, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
	return d.write("env", script.String())
}

// devClient returns the address and the token that `dev` left in the current folder,
// if it did. The folder may be a stranger's, so only an address on this machine counts.
func devClient() (url, token string, ok bool) {
	script, _ := os.ReadFile(filepath.Join(defaultDevDir, "env"))
	match := devClientSettings.FindSubmatch(script)
	if match == nil {
		return "", "", false
	}
	return string(match[1]), string(match[2]), true
}

var devClientSettings = regexp.MustCompile(`^export TASKS_URL='(http://127\.0\.0\.1:\d+(?:/[^']*)?)'\nexport TASKS_TOKEN='([^']+)'\n`)
