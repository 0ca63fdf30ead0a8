package schedules

import (
	"context"
	"maps"
	"reflect"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Saw notes a user's request. Nobody tells the center when a user leaves or loses a
// role, so their schedules run as of the latest one. Requests are stored together at
// the next pass, and so cost no query of their own.
func (s *Scheduler) Saw(user store.Key, actor tasks.Actor) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sightings[user] = store.Sighting{Actor: actor, At: s.Now()}
}

// StoreSightings stores the requests that this replica has noted.
func (s *Scheduler) StoreSightings(ctx context.Context) error {
	s.mutex.Lock()
	noted := maps.Clone(s.sightings)
	s.mutex.Unlock()
	if len(noted) == 0 {
		return nil
	}
	if err := s.Store.RecordSightings(ctx, noted); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.sightings, func(user store.Key, latest store.Sighting) bool { return reflect.DeepEqual(latest, noted[user]) })
	return nil
}

// IsAway reports whether a schedule's user has been gone too long for it to run as them.
func (s *Scheduler) IsAway(schedule *store.Schedule) bool {
	return schedule.SeenAt != nil && s.Now().Sub(*schedule.SeenAt) >= maxDaysAway*24*time.Hour
}
