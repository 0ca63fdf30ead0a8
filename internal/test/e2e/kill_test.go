package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The lease outlasts the test, so only the freed worker locks can move the tasks.
// The takeover benchmark measures how long that takes.
func TestKilledImportsResumeWithoutWaitingForTheirLease(t *testing.T) {
	t.Parallel()
	const rows = 100_000
	s := newServers(t).start(t, "TASKS_CONCURRENCY=1", "TASKS_LEASE=1h", "TASKS_SWEEP_EVERY=1h", "TASKS_RECONCILE_EVERY=1h")
	workers := []*testenv.Process{s.startWorker(budget), s.startWorker(budget)}
	gates := []*gate{s.closeGate(budget, 30_000), s.closeGate(budget, 70_000)}
	port := s.inCompany("port")
	first, second := s.launchImport(budget, rows), port.launchImport(budget, rows)

	for _, g := range gates {
		g.awaitArrival(len(workers))
		for _, worker := range workers {
			worker.Kill()
		}
		g.open()
		workers = []*testenv.Process{s.spawn(budget), s.spawn(budget)}
	}
	s.expectRows(budget, rows, s.await(first, tasks.StatusCompletedWithErrors), port.await(second, tasks.StatusCompletedWithErrors))
}

func TestKilledSQLAndGORMHandlersWriteEachRowOnce(t *testing.T) {
	t.Parallel()
	for _, definition := range []string{"sql", "gorm"} {
		t.Run(definition, func(t *testing.T) {
			t.Parallel()
			const rows = 1200
			o := ledger
			o.definition = definition
			s := newServers(t).start(t, smallBatches, quickSweep, "TASKS_LEASE=3s")
			worker := s.startWorker(o)
			gates := []*gate{s.closeGate(o, 250), s.closeGate(o, 650), s.closeGate(o, 1050)}
			id := s.launchImport(o, rows)
			for _, g := range gates {
				g.awaitArrival(1)
				worker.Kill()
				g.open()
				worker = s.spawn(o)
			}
			task := s.await(id, tasks.StatusCompletedWithErrors)
			s.expectRows(o, rows, task)
			if task.Counts["written"] != task.Progress.Succeeded {
				t.Errorf("the named count is %d, for %d rows", task.Counts["written"], task.Progress.Succeeded)
			}
		})
	}
}

func TestStoppingWorkerHandsItsTaskOver(t *testing.T) {
	t.Parallel()
	const rows = 2000
	// With such a lease, only a hand-over can move the task.
	s := newServers(t).start(t, smallBatches, "TASKS_LEASE=1h")
	leaving := s.startWorker(ledger)
	early, late := s.closeGate(ledger, 150), s.closeGate(ledger, rows)
	id := s.launchImport(ledger, rows)
	early.awaitArrival(1)

	leaving.Signal(syscall.SIGTERM)
	early.open()
	testenv.Eventually(t, "the worker to exit", func() bool { return hasExited(leaving) })
	s.check(leaving.Wait())
	testenv.Eventually(t, "the task to wait, with what it had committed", func() bool {
		left, err := s.client.Task(t.Context(), id)
		return err == nil && left.Waiting && left.Progress.Succeeded > 0 && left.Progress.Succeeded == left.Counts["written"]
	})
	s.startWorker(ledger)
	late.awaitArrival(1)
	late.open()
	s.expectRows(ledger, rows, s.await(id, tasks.StatusCompletedWithErrors))
}

// A launch calls an export's Page to see whether it is small, outside any attempt.
func TestWorkerStopsThoughALaunchHangs(t *testing.T) {
	t.Parallel()
	traps := t.TempDir()
	s := newServers(t).start(t, "LEDGER_TRAPS="+traps, "TASKS_DRAIN_TIMEOUT=1s")
	worker, trap := s.startWorker(ledger), filepath.Join(traps, "hang")
	s.check(os.WriteFile(trap, nil, 0o600))
	s.launch(rest.Launch{Service: "ledger", Definition: "export"})
	testenv.Eventually(t, "the handler to hang", func() bool { _, err := os.Stat(trap); return err != nil })
	worker.Signal(syscall.SIGTERM)
	testenv.Eventually(t, "the worker to exit", func() bool { return hasExited(worker) })
	s.check(worker.Wait())
}

func TestTaskThatKillsItsWorkerFailsAlone(t *testing.T) {
	t.Parallel()
	const rows = 1000
	s := newServers(t).start(t, smallBatches, quickSweep, "TASKS_LEASE=3s")
	workers := []*testenv.Process{s.startWorker(ledger)}
	// The other task commits nothing meanwhile, so crashes count against it too.
	g := s.closeGate(ledger, 1)
	neighbour := s.launchImport(ledger, rows)
	g.awaitArrival(1)
	killer := s.launch(rest.Launch{Service: "ledger", Definition: "crash"})
	testenv.Eventually(t, "the first crash", func() bool { return hasExited(workers[0]) })

	workers = append(workers, s.spawn(ledger))
	testenv.Eventually(t, "the killer to end", func() bool {
		for i, worker := range workers {
			if hasExited(worker) {
				workers[i] = s.spawn(ledger)
			}
		}
		task, err := s.client.Task(t.Context(), killer)
		return err == nil && task.AtRest()
	})
	if failure := s.await(killer, tasks.StatusFailed).Error; failure.Code != "worker_crashed" {
		t.Errorf("it failed with %+v", failure)
	}
	g.open()
	s.expectRows(ledger, rows, s.await(neighbour, tasks.StatusCompletedWithErrors))
}

func hasExited(process *testenv.Process) bool {
	select {
	case <-process.Done():
		return true
	default:
		return false
	}
}
