package api

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

type reportParams struct {
	Of string `json:"of" jsonschema:"enum=sales,enum=secrets"`
}

// report returns what its handler can read of its schedule.
var report = tasks.Process[reportParams]{
	Name: "report", Roles: []string{"budget"},
	Run: func(_ context.Context, run *tasks.Run[reportParams]) (any, error) {
		return []string{run.ScheduleID, run.ScheduledFor.Format(time.RFC3339)}, nil
	},
}

func reporting(schedules ...tasks.Schedule) tasks.Service {
	return tasks.Service{
		Name: "budget", Definitions: []tasks.Definition{report}, Schedules: schedules,
		Authorize: func(_ context.Context, request tasks.AuthorizeRequest) error {
			if strings.Contains(string(request.Task.Params), "secrets") {
				return tasks.Forbid("Those are not yours.")
			}
			return nil
		},
	}
}

func (c *center) ownerConfig() tasks.Config {
	return tasks.Config{DatabaseURL: c.config.DatabaseURL, RedisURL: c.config.RedisURL, BlobURL: c.config.BlobURL, Logger: slog.New(slog.NewTextHandler(c.log, nil))}
}

// work runs a real worker, and waits until the center sees it.
func (c *center) work(service tasks.Service) (stop func()) {
	w, err := worker.New(c.t.Context(), c.ownerConfig(), service)
	must(c.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = w.Run(ctx) })
	workers := func(count int) func() bool {
		return func() bool { return len(c.catalog.Fresh(context.Background()).Services["budget"].Workers) == count }
	}
	c.t.Cleanup(func() { cancel(); running.Wait() })
	testenv.Eventually(c.t, "the worker starts", workers(1))
	return func() {
		cancel()
		running.Wait()
		testenv.Eventually(c.t, "the worker leaves", workers(0))
	}
}

func TestAServiceDeclaresSchedules(t *testing.T) {
	t.Parallel()
	c := startAt(t, "2027-01-31T12:00:00Z", Config{})
	boss, elsewhere := c.as(admin), c.as(people["another tenant's admin"])
	monthly := tasks.Schedule{
		Name: "monthly", Cron: "0 0 1 * *", Launch: report.With(reportParams{Of: "sales"}),
		Actors: tasks.As(tasks.Actor{Tenant: "acme", Company: "north", ID: "system", TimeZone: "Europe/Moscow"}, tasks.Actor{Tenant: "globex", ID: "system"}),
	}
	monthly.Launch.SharedWith = []string{"budget"}
	stop := c.work(reporting(monthly))
	id := boss.until("schedules", "items.*.next_at", []string{"2027-01-31T21:00:00Z"}).has("items.0.declared", true, "items.0.name", "monthly").text("items.0.id")
	path := "schedules/" + id
	boss.delete(path).fails(http.StatusConflict, "schedule_declared")
	boss.change(path, object{"cron": "@daily"}).fails(http.StatusConflict, "schedule_declared")
	elsewhere.change("schedules/"+elsewhere.get("schedules").text("items.0.id"), object{"paused": true})

	c.advance("2027-01-31T21:00:00Z")
	c.as(ana).until(tasksOf(path), "items.*.result", [][]string{{id, "2027-02-01T00:00:00+03:00"}})

	// The owner has its say about a user's schedule at once.
	c.as(ana).post("schedules", closing("@daily", "definition", "report", "params", object{"of": "secrets"})).fails(http.StatusForbidden, "forbidden", "not yours")

	// A due time waits for a worker. Failing to list the actors loses none, and no pause.
	stop()
	c.now.Store(new(parseTime(t, "2027-03-01T12:00:00Z")))
	must(t, c.scheduler.Pass(t.Context()))
	c.as(operator).get("control/health").has("schedules.overdue", 1, "services.0.tasks.PENDING", 0)
	monthly.Actors = func(context.Context, *pgxpool.Pool) ([]tasks.Actor, error) {
		return nil, errors.New("no tenants today")
	}
	stop = c.work(reporting(monthly))
	boss.until(tasksOf(path), "items.*.status", []string{"COMPLETED", "COMPLETED"})
	elsewhere.get("schedules").has("items.*.paused", []bool{true})

	// The deploy that removes it comes up after its next time.
	stop()
	c.now.Store(new(parseTime(t, "2027-04-01T12:00:00Z")))
	c.work(reporting())
	boss.until("schedules", "items", []any{})
	c.advance("2027-05-01T12:00:00Z")
	boss.get("tasks/summary").has("active", 0, "completed", 2)
}

func TestABadDeclarationStopsTheWorker(t *testing.T) {
	t.Parallel()
	c := start(t, Config{})
	good := tasks.Schedule{Name: "daily", Cron: "@daily", Launch: report.With(reportParams{Of: "sales"}), Actors: tasks.As(ana)}
	for want, spoil := range map[string]func(*tasks.Schedule){
		"two schedules":   func(s *tasks.Schedule) { s.Name = "first" },
		"lower-case":      func(s *tasks.Schedule) { s.Name = "Daily" },
		"ever comes":      func(s *tasks.Schedule) { s.Cron = "0 0 30 2 *" },
		"time zone":       func(s *tasks.Schedule) { s.TimeZone = "Moscow" },
		"With method":     func(s *tasks.Schedule) { s.Launch = tasks.Launch{} },
		"set Actors":      func(s *tasks.Schedule) { s.Actors = nil },
		"among the Roles": func(s *tasks.Schedule) { s.Launch.SharedWith = []string{"audit"} },
		"sales":           func(s *tasks.Schedule) { s.Launch = report.With(reportParams{Of: "nothing"}) },
	} {
		first, bad := good, good
		first.Name = "first"
		spoil(&bad)
		if _, err := worker.New(t.Context(), c.ownerConfig(), reporting(first, bad)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
