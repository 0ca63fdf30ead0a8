// Package schedules launches each due time of each schedule once. A due time's task
// and the schedule's next time are stored in one transaction, so any number of
// replicas may run, and any may crash.
package schedules

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/catalog"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	pollEvery     = 500 * time.Millisecond
	visitsPerPass = 200
	visitsAtOnce  = 3
	visitTimeout  = 30 * time.Second
)

// Config is what a Scheduler needs.
type Config struct {
	Store   *store.Store
	Bus     *bus.Bus
	Catalog *catalog.Catalog
	// Prepare checks a due time's task as a request's is checked, and completes its
	// launch. It uses no database.
	Prepare func(context.Context, *store.Schedule, *tasks.Task) (store.Launch, *tasks.Failure)
	// Launched follows the commit of a launch.
	Launched func(context.Context, *tasks.Task)
	Now      func() time.Time
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
}

// Scheduler is one replica's.
type Scheduler struct {
	Config

	wake     loop.Signal
	dueTimes *prometheus.CounterVec
	delay    prometheus.Histogram

	mutex sync.Mutex
	// sightings are the users' requests that are not yet stored.
	sightings map[store.Key]store.Sighting
	// synced says which declaration of each service is stored.
	synced map[string]declaration
}

// New returns a Scheduler that is not yet running.
func New(config Config) *Scheduler {
	metrics := promauto.With(config.Metrics)
	s := &Scheduler{
		Config: config, wake: loop.NewSignal(), sightings: map[store.Key]store.Sighting{}, synced: map[string]declaration{},
		dueTimes: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "taskcenter_schedule_times_total", Help: "Due times by what became of them: launched, skipped or refused.",
		}, []string{"outcome"}),
		delay: metrics.NewHistogram(prometheus.HistogramOpts{
			Name: "taskcenter_schedule_delay_seconds", Help: "Time from a due time to its launch.", Buckets: prometheus.ExponentialBuckets(0.25, 3, 8),
		}),
	}
	config.Metrics.MustRegister(collector{s})
	return s
}

// Run launches what is due until ctx ends.
func (s *Scheduler) Run(ctx context.Context) {
	var loops sync.WaitGroup
	loops.Go(func() {
		loop.Loop{Name: "reading the services' schedules", Logger: s.Logger, Every: pollEvery}.Run(ctx, s.syncDeclared)
	})
	loop.Loop{Name: "the scheduler", Logger: s.Logger, Every: pollEvery, Wake: s.wake}.Run(ctx, s.Pass)
	loops.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = s.StoreSightings(last) // the user's next request makes up for it
}

// Pass visits the schedules that are due, or that have a task that has ended. With
// none, it costs one query. A schedule that fails does not hold up the others.
func (s *Scheduler) Pass(ctx context.Context) error {
	if err := s.StoreSightings(ctx); err != nil {
		return err
	}
	ids, err := s.Store.SchedulesToVisit(ctx, s.Now(), s.declaring(), visitsPerPass)
	if err != nil || len(ids) == 0 {
		return err
	}
	// A replica that has just started must not take every definition for unknown.
	if len(s.Catalog.Fresh(ctx).Services) == 0 {
		return errors.New("no service's definitions are known")
	}
	var visits errgroup.Group
	visits.SetLimit(visitsAtOnce)
	for _, id := range ids {
		visits.Go(func() error {
			if err := s.visit(ctx, id); err != nil && !errors.Is(err, store.ErrNotFound) {
				return fmt.Errorf("schedule %s: %w", id, err)
			}
			return nil
		})
	}
	if len(ids) >= visitsPerPass {
		s.wake.Raise()
	}
	return visits.Wait()
}

func (s *Scheduler) visit(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, visitTimeout)
	defer cancel()
	var result firing
	err := s.Store.EditSchedule(ctx, id, false, func(ed *store.ScheduleEdit) (err error) {
		countEnds(ed)
		if now := s.Now(); ed.NextAt != nil && !ed.NextAt.After(now) && (!ed.Declared() || s.isDeclaring(ed.Service)) {
			result, err = s.fire(ctx, ed, now)
		}
		return err
	})
	if err != nil || result.outcome == "" {
		return err
	}
	s.dueTimes.WithLabelValues(result.outcome).Inc()
	if task := result.task; task != nil {
		s.delay.Observe(s.Now().Sub(task.ScheduledFor).Seconds())
		s.Launched(ctx, task)
	}
	return nil
}
