package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func binary(t *testing.T) string { return testenv.Binary(t, "./cmd/taskcenter") }

// shell runs the built binary in a folder of its own.
type shell struct {
	t     *testing.T
	dir   string
	env   []string
	stdin string
}

func newShell(t *testing.T, env ...string) *shell { return &shell{t: t, dir: t.TempDir(), env: env} }

type output struct {
	t              *testing.T
	stdout, stderr string
}

// run fails the test unless the command exits with the code.
func (s *shell) run(code int, args ...string) output {
	s.t.Helper()
	program := binary(s.t)
	ctx, cancel := context.WithTimeout(s.t.Context(), 2*time.Minute)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.dir, append(append(os.Environ(), "GORACE=atexit_sleep_ms=0 halt_on_error=1"), s.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(s.stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("taskcenter %q: %v, want exit code %d\n%s%s", args, err, code, &stdout, &stderr)
	}
	return output{t: s.t, stdout: stdout.String(), stderr: stderr.String()}
}

func (s *shell) task(code int, args ...string) rest.Task {
	s.t.Helper()
	return decode[rest.Task](s.run(code, append(args, "--json")...))
}

func (s *shell) list(args ...string) []rest.Task {
	s.t.Helper()
	return decode[struct{ Items []rest.Task }](s.run(0, append([]string{"list", "--json"}, args...)...)).Items
}

func (s *shell) write(name, content string) string {
	s.t.Helper()
	must(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	return name
}

func (s *shell) read(name string) string {
	s.t.Helper()
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	must(s.t, err)
	return string(content)
}

func decode[T any](o output) (value T) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &value); err != nil {
		o.t.Fatalf("%v in:\n%s", err, o.stdout)
	}
	return value
}

// says checks the whole output against patterns.
func (o output) says(patterns ...string) output {
	o.t.Helper()
	matches(o.t, o.stdout+o.stderr, patterns...)
	return o
}

func matches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("no %q in:\n%s", pattern, text)
		}
	}
}

// awaitOutput returns the pattern's last group, once the process has printed it.
func awaitOutput(t *testing.T, process *testenv.Process, pattern string) string {
	t.Helper()
	var match []string
	testenv.Eventually(t, pattern, func() bool {
		ended := false
		select {
		case <-process.Done():
			ended = true
		default:
		}
		if match = regexp.MustCompile(pattern).FindStringSubmatch(process.Output()); match == nil && ended {
			t.Fatalf("the process ended without printing %q", pattern)
		}
		return match != nil
	})
	return match[len(match)-1]
}

func TestUsage(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "TASKS_URL=http://"+testenv.FreeAddr(t))
	sh.run(0).says("import", "serve")
	sh.run(0, "--version").says(`^taskcenter \S+\n$`)
	sh.run(exitUsage, "imprt").says(`did you mean.*import`)
	sh.run(exitUsage, "list").says("TASKS_TOKEN")
	sh.run(exitError, "list", "--token", "x").says("does not answer at http://127.0.0.1")
	sh.run(exitUsage, "export", "x", "--token", "x", "-o", "none/out.csv").says("no folder none")
	sh.run(exitUsage, "import", "x", "f", "--token", "x", "--map", "code").says("COLUMN=HEADER")
	sh.run(exitUsage, "token", "--user", "u", "--time-zone", "Mars/Olympus").says("Mars/Olympus")
	sh.run(exitError, "token", "--user", "u").says("TASKS_JWT_SECRET")
	sh.run(exitUsage, "migrate").says("TASKS_DATABASE_URL")
	sh.run(exitUsage, "dev", "--", "./missing").says("COMMAND cannot be run")
}
