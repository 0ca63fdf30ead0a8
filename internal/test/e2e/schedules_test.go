package e2e

import (
	"net/url"
	"syscall"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// scheduled waits for a schedule's first task to complete.
func (s *stack) scheduled(scheduleID string) *rest.Task {
	s.t.Helper()
	var found []rest.Task
	testenv.Eventually(s.t, "the schedule's task", func() bool {
		var err error
		found, err = rest.Collect(s.client.Tasks(s.t.Context(), url.Values{"schedule": {scheduleID}}), 0)
		s.check(err)
		return len(found) > 0
	})
	return s.await(found[len(found)-1].ID, tasks.StatusCompleted)
}

func TestReleasedWorkerRunsAUsersSchedule(t *testing.T) {
	t.Parallel()
	s := newServers(t).start(t, "TASKS_MIN_SCHEDULE_INTERVAL=1s")
	s.startWorker(releasedBudget())
	schedule, err := s.client.AddSchedule(t.Context(), rest.NewSchedule{
		Service: "budget", Definition: "lines.export", ScheduleChange: rest.ScheduleChange{Cron: new("@every 1s")},
	})
	s.check(err)
	if task := s.scheduled(schedule.ID); *task.ScheduleID != schedule.ID || task.ScheduledFor.Before(*schedule.NextAt) {
		t.Errorf("the task is of schedule %s, for %s", *task.ScheduleID, task.ScheduledFor)
	}
}

func TestTheExamplesScheduleClosesAMonthOnOneSlot(t *testing.T) {
	t.Parallel()
	s := newServers(t).start(t, "TASKS_CONCURRENCY=1")
	first := s.startWorker(budget)
	s.await(s.launchImport(budget, 10), tasks.StatusCompleted)
	// A worker lists the companies at its start, and then only once a minute.
	first.Signal(syscall.SIGTERM)
	s.check(first.Wait())
	s.startWorker(budget)
	s.awaitSQL(`SELECT count(*) = 1 FROM center.schedules`)
	_, err := s.db.Exec(t.Context(), `UPDATE budget.lines SET cost_center = 'CC' || length(code);
		UPDATE center.schedules SET next_at = now() - interval '70 days'`)
	s.check(err)

	shared, err := rest.Collect(s.client.Schedules(t.Context(), "shared"), 0)
	s.check(err)
	task := s.scheduled(shared[0].ID)
	period := task.ScheduledFor.Add(-24 * time.Hour).Format("2006-01")
	if !task.ReadOnly || task.ResultFile.Name != "month-end-"+period+".zip" || task.Children[tasks.StatusCompleted] != 3 {
		t.Errorf("the clerk sees %+v", task)
	}
}
