package api

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/center/catalog"
	"github.com/taskcenter-go/taskcenter/internal/center/resync"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/checks"
	"github.com/taskcenter-go/taskcenter/internal/outbox"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Each awaited reply holds a Redis connection.
const sweepsAtOnce = 4

func (s *Server) reconcile(r *request) error {
	snapshot, only := s.catalog.Fresh(r.ctx), r.Query("service")
	if _, known := snapshot.Services[only]; only != "" && !known {
		return errNoService.with(only)
	}
	relayed, err := outbox.RelayFor(r.ctx, s.pool, s.bus)
	if err != nil {
		return err
	}
	published, err := s.publisher.Flush(r.ctx, only)
	if err != nil {
		return err
	}
	sweeps, err := s.sweep(r.ctx, snapshot, only)
	if err != nil {
		return err
	}
	return r.JSON(rest.Reconciliation{EventsRelayed: relayed, CommandsPublished: published, Services: sweeps})
}

// sweep asks one service, or all, to sweep and to send its outdated tasks again.
// One with no worker is not asked, so that messages do not pile up while it is down.
func (s *Server) sweep(ctx context.Context, snapshot *catalog.Snapshot, only string) ([]*rest.Sweep, error) {
	views := []*rest.Sweep{}
	var asking errgroup.Group
	asking.SetLimit(sweepsAtOnce)
	for _, name := range slices.Sorted(maps.Keys(snapshot.Services)) {
		if only != "" && name != only {
			continue
		}
		view := &rest.Sweep{Service: name}
		views = append(views, view)
		if len(snapshot.Services[name].Workers) > 0 {
			asking.Go(func() (err error) {
				if err = s.askToSweep(ctx, view); view.Answered {
					view.TasksCorrected, err = resync.Resync{Store: s.store, Bus: s.bus}.Outdated(ctx, name)
				}
				return err
			})
		}
	}
	return views, asking.Wait()
}

func (s *Server) askToSweep(ctx context.Context, view *rest.Sweep) error {
	replyID := newID()
	if _, err := s.bus.Control(view.Service).Publish(ctx, wire.ControlMessage{Sweep: replyID}); err != nil {
		return err
	}
	deadline := time.Now().Add(s.config.AnswerWait)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var report wire.SweepReport
	if err := s.bus.AwaitReply(ctx, replyID, &report); err != nil {
		// The socket's deadline may pass just before the context's.
		if errors.Is(err, context.DeadlineExceeded) || time.Now().After(deadline) {
			return nil
		}
		return err
	}
	view.Answered, view.LeasesRecovered, view.TasksRedispatched = true, report.LeasesRecovered, report.TasksRedispatched
	view.EventsPublished, view.TasksExpired = report.EventsPublished, report.TasksExpired
	return nil
}

func (s *Server) health(r *request) error {
	health, err := s.catalog.Health(r.ctx)
	if err != nil {
		return err
	}
	if only := r.Query("service"); only != "" {
		health.Services = slices.DeleteFunc(health.Services, func(service catalog.ServiceHealth) bool { return service.Name != only })
		if len(health.Services) == 0 {
			return errNoService.with(only)
		}
	}
	view := rest.Health{
		Redis: health.Redis, EventStreamLag: health.EventStreamLag, Problems: viewProblems(s.serverProblems(), r.locale()),
		Services: each(health.Services, func(service catalog.ServiceHealth) rest.ServiceHealth { return viewHealth(service, r.locale()) }),
	}
	if view.Schedules, err = s.scheduler.Health(r.ctx); err != nil {
		return err
	}
	if view.Webhooks, err = s.webhooks.Health(r.ctx); err != nil {
		return err
	}
	return r.JSON(view)
}

func viewHealth(health catalog.ServiceHealth, locale string) rest.ServiceHealth {
	view := rest.ServiceHealth{
		Service: health.Name, Status: health.Status(), Tasks: map[tasks.Status]int64{}, StreamLag: health.StreamLag, Outdated: health.Outdated,
		SharedTasks:        health.Shared,
		UnansweredCommands: health.UnansweredCommands, OldestUnansweredCommandSeconds: health.OldestUnansweredSeconds, DeadLetters: health.DeadLetters,
		Problems: viewProblems(checks.Reported(health.Workers), locale),
		Workers: each(health.Workers, func(w wire.Heartbeat) rest.Worker {
			return rest.Worker{ID: w.WorkerID, StartedAt: w.StartedAt.UTC(), Concurrency: w.Concurrency, Running: w.Running, Database: w.Health != nil}
		}),
	}
	for _, status := range store.Statuses {
		view.Tasks[status] = health.Tasks[status]
	}
	if owner := health.Owner; owner != nil {
		view.Stranded, view.Stalled, view.Backlog = &owner.Stranded, &owner.Stalled, &owner.Backlog
		view.OutboxEvents, view.OldestUnsentEventSeconds = &owner.OutboxEvents, &owner.OldestEventSeconds
		view.FailingCleanups, view.WaitingParents = &owner.FailingCleanups, &owner.WaitingParents
	}
	return view
}
