package child_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
)

// family starts a grandchild. Both hold the output open for as long as they live.
const family = "sleep 600 & echo started; wait"

func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_PARENT") == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", family)
	cmd.Stdout = os.Stdout
	process, err := child.Start(cmd, syscall.SIGKILL)
	if err != nil {
		panic(err)
	}
	fmt.Println("guarded")
	_ = process.Wait()
}

// watch gives cmd a pipe to write to, starts it, and reads its first lines. The
// function that it returns waits until nothing holds the pipe any more.
func watch(t *testing.T, cmd *exec.Cmd, start func() error, lines int) (awaitEnd func()) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	cmd.Stdout = w
	if err := start(); err != nil {
		t.Fatal(err)
	}
	w.Close()
	_ = r.SetReadDeadline(time.Now().Add(time.Minute))
	output := bufio.NewReader(r)
	for range lines {
		if _, err := output.ReadString('\n'); err != nil {
			t.Fatal(err)
		}
	}
	return func() {
		t.Helper()
		if _, err := io.ReadAll(output); err != nil {
			t.Errorf("a process lives on: %v", err)
		}
	}
}

func TestChildrenDieWithAKilledParent(t *testing.T) {
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "BE_THE_PARENT=1")
	awaitEnd := watch(t, parent, parent.Start, 2)
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	awaitEnd()
}

func TestStopKillsWhatIgnoresTheSignal(t *testing.T) {
	cmd := exec.Command("sh", "-c", "trap '' TERM; "+family)
	var process *child.Process
	awaitEnd := watch(t, cmd, func() (err error) {
		process, err = child.Start(cmd, syscall.SIGKILL)
		return err
	}, 1)
	process.Stop(syscall.SIGTERM, 10*time.Millisecond)
	if err := process.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("Wait gave %v", err)
	}
	awaitEnd()
}

func TestOrphansEndWithTheProgram(t *testing.T) {
	cmd := exec.Command("sh", "-c", "sleep 600 & echo started")
	awaitEnd := watch(t, cmd, func() error {
		_, err := child.Start(cmd, syscall.SIGKILL)
		return err
	}, 1)
	awaitEnd()
}
