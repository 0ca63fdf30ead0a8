package main

import (
	"net/http"
	"net/http/cookiejar"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

// devStack is a running `taskcenter dev -- budget`.
type devStack struct {
	*testenv.Process
	dir, url, token string
}

func startDev(t *testing.T, dir string, flags ...string) *devStack {
	t.Helper()
	argv := append([]string{binary(t), "dev", "--dir", dir, "--listen", "127.0.0.1:0"}, flags...)
	process := testenv.Start(t, nil, append(argv, "--", testenv.Binary(t, "./examples/budget"))...)
	// The servers must have let go of the folder before it is removed.
	t.Cleanup(func() { process.Stop(syscall.SIGINT, 2*commandGrace) })
	return &devStack{
		Process: process, dir: dir,
		url: awaitOutput(t, process, `TASKS_URL=(\S+)\n`), token: awaitOutput(t, process, `TASKS_TOKEN=(\S+)\n`),
	}
}

func (d *devStack) setting(t *testing.T, name string) string {
	t.Helper()
	value, err := exec.Command("sh", "-c", `. "$1" && printenv "$2"`, "sh", filepath.Join(d.dir, "env"), name).Output()
	must(t, err)
	return strings.TrimSpace(string(value))
}

// processTable maps each live process to its parent.
func processTable(t *testing.T) (parents map[int]int) {
	t.Helper()
	table, err := exec.Command("ps", "-A", "-o", "pid=,ppid=,stat=").Output()
	must(t, err)
	parents = map[int]int{}
	for _, row := range regexp.MustCompile(`(\d+) +(\d+) +[^Z ]`).FindAllStringSubmatch(string(table), -1) {
		pid, _ := strconv.Atoi(row[1])
		parents[pid], _ = strconv.Atoi(row[2])
	}
	return parents
}

// family returns a function that counts how many of the stack's present
// processes are still alive.
func (d *devStack) family(t *testing.T) (alive func() int) {
	t.Helper()
	var members []int
	parents := processTable(t)
	for pid := range parents {
		for ancestor := pid; ancestor > 1; ancestor = parents[ancestor] {
			if ancestor == d.PID() {
				members = append(members, pid)
			}
		}
	}
	if len(members) < 4 {
		t.Fatalf("dev, PostgreSQL, Redis and budget are only %v", members)
	}
	return func() (count int) {
		parents := processTable(t)
		for _, pid := range members {
			if _, ok := parents[pid]; ok {
				count++
			}
		}
		return count
	}
}

func TestDevKeepsItsDataAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "Ana's folder")
	sample := []string{"--sample", "lines.import=../../examples/budget/sample.csv"}
	dev := startDev(t, dir, sample...)
	awaitOutput(t, dev.Process, `The sample, .*: COMPLETED`)

	jar, err := cookiejar.New(nil)
	must(t, err)
	browser := http.Client{Jar: jar}
	for _, address := range []string{awaitOutput(t, dev.Process, `Sign in:\s+(\S+)`), dev.url + "/api/v1/control/health"} {
		response, err := browser.Get(address)
		must(t, err)
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			t.Errorf("%s answered %s", address, response.Status)
		}
	}

	sh := newShell(t)
	sh.run(exitError, "dev", "--dir", dir).says("another 'taskcenter dev' is running on")
	sh.run(exitError, "dev", "--listen", strings.TrimPrefix(dev.url, "http://")).says("in use", "--listen")

	alive := dev.family(t)
	dev.Signal(syscall.SIGINT)
	must(t, dev.Wait())
	if count := alive(); count > 0 {
		t.Errorf("%d processes outlived Ctrl-C", count)
	}

	// The first run's token still works, so the secret was kept too.
	again := startDev(t, dir, sample...)
	sh.env = []string{"TASKS_URL=" + again.url, "TASKS_TOKEN=" + dev.token}
	if export := sh.task(0, "export", "lines.export"); export.Progress.Processed == 0 {
		t.Error("the second run has no lines")
	}
	if imports := sh.list("--kind", "import"); len(imports) != 1 || strings.Contains(again.Output(), "The sample") {
		t.Errorf("the second run has %d imports", len(imports))
	}

	alive = again.family(t)
	again.Kill()
	testenv.Eventually(t, "the servers and the worker die with dev", func() bool { return alive() == 0 })

	sh.run(9, "dev", "--dir", dir, "--listen", "127.0.0.1:0", "--", "sh", "-c", `echo "$TASKS_BLOB_URL"; exit 9`).
		says(`file:///.*/files\n`, "sh has ended")
}
