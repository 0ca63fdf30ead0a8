package e2e

import (
	"syscall"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func releasedBudget() owner {
	released := budget
	released.commit = "afcc0a9"
	return released
}

func TestReleasedWorkerObeysTheCurrentCenter(t *testing.T) {
	t.Parallel()
	pauseResumeAndCancel(newServers(t).start(t, smallBatches), releasedBudget())
}

// As in a rolling deploy, or its rollback: the released worker starts on the newer schema.
func TestReleasedAndCurrentWorkersContinueEachOthersImport(t *testing.T) {
	t.Parallel()
	const rows = 4000
	s := newServers(t).start(t, smallBatches, "TASKS_LEASE=1h")
	worker := s.startWorker(budget)
	// Each of the three workers meets a bad row.
	gates := []*gate{s.closeGate(budget, 1050), s.closeGate(budget, 2550)}
	id := s.launchImport(budget, rows)
	for i, next := range []owner{releasedBudget(), budget} {
		gates[i].awaitArrival(1)
		worker.Signal(syscall.SIGTERM)
		gates[i].open()
		testenv.Eventually(t, "the worker to exit", func() bool { return hasExited(worker) })
		s.check(worker.Wait())
		s.expectSQL(`SELECT status = 'RUNNING' AND lease_until IS NULL FROM tasks.runs`)
		worker = s.startWorker(next)
	}
	s.expectRows(budget, rows, s.await(id, tasks.StatusCompletedWithErrors))
}
