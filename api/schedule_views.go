package api

import (
	"encoding/json"
	"errors"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func (s *Server) listSchedules(r *request) error {
	scope, err := r.scope()
	if err != nil {
		return err
	}
	viewer := s.viewer(r)
	var statuses map[string]tasks.Status
	return pager[*store.Schedule, store.Cursor]{
		size: schedulePage,
		fetch: func(before *store.Cursor, limit int) ([]*store.Schedule, error) {
			found, err := s.store.Schedules(r.ctx, scope, before, limit)
			if err == nil {
				statuses, err = s.store.TaskStatuses(r.ctx, recentTasks(found...))
			}
			return found, err
		},
		position: func(schedule *store.Schedule) store.Cursor {
			return store.Cursor{At: schedule.CreatedAt, ID: schedule.ID}
		},
		view: func(schedule *store.Schedule) any { return viewer.schedule(schedule, statuses) },
	}.send(r)
}

func (s *Server) showSchedule(r *request) error {
	schedule, err := s.findSchedule(r)
	if err != nil {
		return err
	}
	return s.sendSchedule(r, schedule)
}

func (s *Server) sendSchedule(r *request, schedule *store.Schedule) error {
	statuses, err := s.store.TaskStatuses(r.ctx, recentTasks(schedule))
	if err != nil {
		return err
	}
	return r.JSON(s.viewer(r).schedule(schedule, statuses))
}

// narrowToSchedule applies the parameter schedule to a list of tasks. A schedule that is
// shared with the caller has its tasks in that scope. One that is deleted still has tasks.
func (s *Server) narrowToSchedule(r *request, scope *store.Scope, filter *store.Filter) error {
	if filter.ScheduleID = r.Query("schedule"); filter.ScheduleID == "" {
		return nil
	}
	if !store.IsID(filter.ScheduleID) {
		return errParameter.with("schedule", "UUID")
	}
	schedule, err := s.store.Schedule(r.ctx, filter.ScheduleID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err == nil && r.Query("scope") == "" && !scope.Tenant && schedule.IsSharedWith(r.actor()) {
		scope.Shared = true
	}
	return err
}

func recentTasks(all ...*store.Schedule) (ids []string) {
	for _, schedule := range all {
		for _, due := range schedule.Recent {
			if due.TaskID != "" {
				ids = append(ids, due.TaskID)
			}
		}
	}
	return ids
}

func (v viewer) schedule(schedule *store.Schedule, statuses map[string]tasks.Status) rest.Schedule {
	launch := schedule.Launch
	view := rest.Schedule{
		ID: schedule.ID, Name: schedule.Name, Declared: schedule.Declared(), Service: schedule.Service, Definition: launch.Definition,
		Kind: launch.Kind, Title: launch.Definition, Params: launch.Params, Options: launch.Options, Subject: launch.Subject,
		SharedWith: list(launch.SharedWith), ReadOnly: !v.actor.CanSee(schedule.Actor), Cron: schedule.Cron, TimeZone: schedule.TimeZone,
		Paused: schedule.Paused != nil, PausedReason: v.failure(schedule.Paused),
		CreatedBy: rest.User{ID: schedule.Actor.ID, Name: schedule.Actor.Name}, CreatedAt: schedule.CreatedAt.UTC(),
	}
	if view.Params == nil {
		view.Params = json.RawMessage("{}")
	}
	if schedule.NextAt != nil {
		view.NextAt = optionalTime(*schedule.NextAt)
	}
	if definition := v.catalog.Current().Definition(schedule.Service, launch.Definition); definition != nil {
		view.Title = v.title(definition.Title, definition.Name)
		view.MainParameter = mainParameter(&tasks.Task{Params: launch.Params}, definition).In(v.locale)
	}
	view.Recent = each(schedule.Recent, func(due store.DueTime) rest.DueTime {
		entry := rest.DueTime{ScheduledFor: due.At, Manual: due.Manual, Skipped: v.failure(due.Skipped)}
		if status, exists := statuses[due.TaskID]; exists {
			entry.TaskID, entry.Status = &due.TaskID, &status
		} else if due.Skipped == nil {
			entry.Skipped = v.failure(taskGone)
		}
		return entry
	})
	return view
}
