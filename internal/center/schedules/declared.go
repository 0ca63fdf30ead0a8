package schedules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// An unchanged declaration is stored again this often, in case the database was
// restored, or a replica stored an older one over it.
const resyncEvery = 5 * time.Minute

type declaration struct {
	digest   string
	storedAt time.Time
}

// liveDigest is that of the newest worker that knows of schedules. It is empty while
// the service has no worker.
func liveDigest(workers []wire.Heartbeat) (digest string) {
	for _, worker := range workers {
		digest = cmp.Or(worker.Schedules, digest, wire.NoSchedules)
	}
	return digest
}

// isDeclaring reports whether a service's stored schedules are those of a live worker.
// Otherwise they wait, since the next worker to start may no longer have them.
func (s *Scheduler) isDeclaring(service string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	digest := liveDigest(s.Catalog.Current().Services[service].Workers)
	return digest != "" && digest == s.synced[service].digest
}

func (s *Scheduler) declaring() []string {
	services := slices.Collect(maps.Keys(s.Catalog.Current().Services))
	return slices.DeleteFunc(services, func(service string) bool { return !s.isDeclaring(service) })
}

// syncDeclared stores the schedules of each service whose workers declare others than before.
func (s *Scheduler) syncDeclared(ctx context.Context) error {
	var failures []error
	for name, service := range s.Catalog.Current().Services {
		s.mutex.Lock()
		last := s.synced[name]
		s.mutex.Unlock()
		digest := liveDigest(service.Workers)
		if digest == "" || (digest == last.digest && time.Since(last.storedAt) < resyncEvery) {
			continue
		}
		if err := s.storeDeclared(ctx, name, digest); err != nil {
			failures = append(failures, fmt.Errorf("service %s: %w", name, err))
			continue
		}
		s.mutex.Lock()
		s.synced[name] = declaration{digest: digest, storedAt: time.Now()}
		s.mutex.Unlock()
	}
	return errors.Join(failures...)
}

func (s *Scheduler) storeDeclared(ctx context.Context, service, digest string) error {
	declared, err := s.Bus.Schedules(ctx, digest)
	if err != nil {
		return err
	}
	return s.Store.ReplaceDeclaredSchedules(ctx, service, func(stored map[string]store.Schedule) (wanted []store.Schedule) {
		for _, item := range declared {
			for _, actor := range actorsOf(item, stored) {
				schedule, err := s.declare(service, item, actor, stored)
				if err != nil {
					s.Logger.ErrorContext(ctx, "a service's schedule is left out", "service", service, "schedule", item.Name, "tenant", actor.Tenant, "error", err)
					continue
				}
				wanted = append(wanted, schedule)
			}
		}
		return wanted
	})
}

// actorsOf keeps a schedule's stored actors while its worker cannot list them.
func actorsOf(item wire.Schedule, stored map[string]store.Schedule) (actors []tasks.Actor) {
	if item.Actors != nil {
		return item.Actors
	}
	for _, schedule := range stored {
		if schedule.Name == item.Name && !schedule.Removed {
			actors = append(actors, schedule.Actor)
		}
	}
	return actors
}

// declare is one actor's schedule. One that exists keeps its history, its pause and,
// unless its times have changed, its next time.
func (s *Scheduler) declare(service string, item wire.Schedule, actor tasks.Actor, stored map[string]store.Schedule) (store.Schedule, error) {
	id := store.KeyOf("schedule", service, item.Name, store.UserKey(actor))
	schedule, exists := stored[id]
	if !exists {
		schedule = store.Schedule{ID: id, Service: service, Name: item.Name, CreatedAt: s.Now()}
	}
	schedule.Actor, schedule.Launch, schedule.Removed = actor, item.Launch, false
	zone := cmp.Or(item.TimeZone, actor.TimeZone, "UTC")
	if exists && schedule.Cron == item.Cron && schedule.TimeZone == zone {
		return schedule, nil
	}
	schedule.Cron, schedule.TimeZone = item.Cron, zone
	err := Retime(&schedule, s.Now())
	return schedule, err
}
