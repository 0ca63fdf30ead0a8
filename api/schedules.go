package api

import (
	"cmp"
	"errors"
	"net/http"
	"reflect"
	"strings"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/center/schedules"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/cron"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const maxSchedules = 100

type scheduleHandler func(*request, *store.Schedule) error

// findSchedule returns the schedule in the path, if the caller may read it.
func (s *Server) findSchedule(r *request) (*store.Schedule, error) {
	schedule, err := s.store.Schedule(r.ctx, strings.ToLower(r.Params("id")))
	if err == nil && !r.actor().CanSee(schedule.Actor) && !schedule.IsSharedWith(r.actor()) {
		err = errNoSchedule
	}
	return schedule, notFoundAs(err, errNoSchedule)
}

// onSchedule hands the schedule in the path to a handler, for its user or an admin.
func (s *Server) onSchedule(handle scheduleHandler) handler {
	return func(r *request) error {
		schedule, err := s.findSchedule(r)
		if err != nil {
			return err
		}
		if !r.actor().CanSee(schedule.Actor) {
			return errScheduleOnlyShared
		}
		if !schedule.Declared() && store.UserKey(schedule.Actor) == r.userKey {
			schedule.Actor = r.actor()
		}
		return notFoundAs(handle(r, schedule), errNoSchedule)
	}
}

func (s *Server) addSchedule(r *request) error {
	var asked rest.NewSchedule
	if err := r.decode(&asked); err != nil {
		return err
	}
	schedule := &store.Schedule{ID: newID(), Service: asked.Service, CreatedAt: s.scheduler.Now(), ScheduleState: store.ScheduleState{
		Actor: r.actor(), TimeZone: cmp.Or(r.actor().TimeZone, "UTC"), Launch: wire.Launch{Definition: asked.Definition},
	}}
	applyChange(schedule, asked.ScheduleChange)
	key, err := givenKey(r)
	if err != nil {
		return err
	}
	if key != "" {
		schedule.ID, schedule.RequestKey = store.KeyOf("new schedule", r.userKey, key), store.KeyOf(pack(asked))
	}
	if err := s.checkSchedule(r, schedule); err != nil {
		return err
	}
	if err := cmp.Or(schedules.Retime(schedule, schedule.CreatedAt), s.applyPause(r, schedule, asked.Paused)); err != nil {
		return err
	}
	switch err := s.store.AddSchedule(r.ctx, schedule, maxSchedules); {
	case errors.Is(err, store.ErrKeyTaken):
		first, err := s.store.Schedule(r.ctx, schedule.ID)
		if err != nil {
			return notFoundAs(err, errNoSchedule)
		}
		if first.RequestKey != schedule.RequestKey {
			return errKeyReused
		}
		schedule = first
	case errors.Is(err, store.ErrTooManySchedules):
		return errTooManySchedules.with(maxSchedules)
	case err != nil:
		return err
	}
	r.Status(http.StatusCreated).Set(fiber.HeaderLocation, s.config.PathPrefix+apiRoot+"/schedules/"+schedule.ID)
	return s.sendSchedule(r, schedule)
}

// applyChange sets what a schedule launches, and when.
func applyChange(schedule *store.Schedule, change rest.ScheduleChange) {
	launch := &schedule.Launch
	if change.Cron != nil {
		schedule.Cron = strings.Join(strings.Fields(*change.Cron), " ")
	}
	if change.TimeZone != nil {
		schedule.TimeZone = cmp.Or(*change.TimeZone, schedule.Actor.TimeZone, "UTC")
	}
	if change.Params != nil && string(change.Params) != "null" {
		launch.Params = change.Params
	}
	if change.Options != nil {
		launch.Options = *change.Options
	}
	if change.Subject != nil {
		launch.Subject = *change.Subject
	}
	if change.SharedWith != nil {
		launch.SharedWith = distinct(*change.SharedWith)
	}
}

func (s *Server) applyPause(r *request, schedule *store.Schedule, paused *bool) error {
	switch {
	case paused == nil:
	case *paused:
		schedules.Pause(schedule, schedules.PausedBy(cmp.Or(r.actor().Name, r.actor().ID)))
	default:
		return schedules.Resume(schedule, s.scheduler.Now())
	}
	return nil
}

// checkSchedule checks a user's schedule: its times, and its launch as one made now would be.
func (s *Server) checkSchedule(r *request, schedule *store.Schedule) error {
	s.catalog.Find(r.ctx, schedule.Service, schedule.Launch.Definition) // it reads the catalog again if need be
	launch, err := s.scheduledLaunch(r.ctx, schedule, schedules.NewTask(schedule, newID(), s.scheduler.Now()))
	if err != nil {
		return err
	}
	schedule.Launch.Kind = launch.Task.Kind
	switch rule, err := cron.Parse(schedule.Cron, schedule.TimeZone); {
	case schedule.Cron == "":
		return errFieldNeeded.with("cron")
	case errors.Is(err, cron.ErrTimeZone):
		return errTimeZone.with(schedule.TimeZone)
	case errors.Is(err, cron.ErrNever):
		return errNeverDue.with(schedule.Cron)
	case err != nil:
		return errCron.with(schedule.Cron, err.Error())
	case rule.MoreOftenThan(s.config.MinScheduleInterval):
		return errTooOften.with(s.config.MinScheduleInterval)
	}
	return s.askOwner(r.ctx, schedule.Service, launch.Command)
}

func (s *Server) changeSchedule(r *request, schedule *store.Schedule) error {
	var change rest.ScheduleChange
	if err := r.decode(&change); err != nil {
		return err
	}
	if onlyPause := reflect.DeepEqual(change, rest.ScheduleChange{Paused: change.Paused}); !onlyPause {
		switch {
		case schedule.Declared():
			return errScheduleDeclared
		case store.UserKey(schedule.Actor) != r.userKey:
			// An admin would otherwise choose what runs in another user's name.
			return errNotOwnSchedule
		}
		applyChange(schedule, change)
		if err := s.checkSchedule(r, schedule); err != nil {
			return err
		}
	}
	if err := s.store.EditSchedule(r.ctx, schedule.ID, true, func(ed *store.ScheduleEdit) (err error) {
		schedule = ed.Schedule
		expression, zone := ed.Cron, ed.TimeZone
		if applyChange(schedule, change); ed.Cron != expression || ed.TimeZone != zone {
			err = schedules.Retime(schedule, s.scheduler.Now())
		}
		return cmp.Or(err, s.applyPause(r, schedule, change.Paused))
	}); err != nil {
		return err
	}
	return s.sendSchedule(r, schedule)
}

func (s *Server) deleteSchedule(r *request, schedule *store.Schedule) error {
	if schedule.Declared() {
		return errScheduleDeclared
	}
	if err := s.store.DeleteSchedule(r.ctx, schedule.ID); err != nil {
		return err
	}
	s.config.Logger.InfoContext(r.ctx, "a schedule was deleted", "schedule_id", schedule.ID, "tenant", r.actor().Tenant, "user", r.actor().ID)
	return r.SendStatus(http.StatusNoContent)
}
