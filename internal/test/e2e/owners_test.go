package e2e

import (
	"slices"
	"testing"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestTwoOwnersObeyOneCenter(t *testing.T) {
	t.Parallel()
	shared := newServers(t).start(t, smallBatches)
	// The center is given neither this server's address nor its password.
	apart, url := *shared, testenv.PostgresServer(t).URL("postgres")
	apart.env, apart.db = append(slices.Clone(shared.env), "TASKS_DATABASE_URL="+url), testenv.Connect(t, url)

	pauseResumeAndCancel(shared, budget)
	pauseResumeAndCancel(&apart, ledger)

	listed, err := rest.Collect(shared.client.Tasks(t.Context(), nil), 0)
	shared.check(err)
	if len(listed) != 2 || listed[0].Service != "ledger" || listed[1].Service != "budget" {
		t.Errorf("the center lists %+v", listed)
	}
}

func pauseResumeAndCancel(s *stack, o owner) {
	s.startWorker(o)
	early, late := s.closeGate(o, 150), s.closeGate(o, 650)
	id := s.launchImport(o, 1000)
	command := func(command tasks.Command) {
		_, err := s.client.Command(s.t.Context(), id, command)
		s.check(err)
	}

	early.awaitArrival(1)
	command(tasks.CommandPause)
	s.awaitSQL(`SELECT pending_command = 'pause' FROM tasks.runs`)
	early.open()
	paused := s.await(id, tasks.StatusPaused)
	s.expectRows(o, paused.Progress.Processed, paused)

	command(tasks.CommandResume)
	late.awaitArrival(1)
	command(tasks.CommandCancel)
	cancelled := s.await(id, tasks.StatusCancelled)
	s.expectRows(o, cancelled.Progress.Processed, cancelled)
	if before, after := paused.Progress.Processed, cancelled.Progress.Processed; before < int64(early.row) || after <= before {
		s.t.Errorf("%s paused at row %d, and was cancelled at row %d", o.service, before, after)
	}
}
