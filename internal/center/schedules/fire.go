package schedules

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/cron"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxFailures = 5
	maxDaysAway = 90
	recentTimes = 10
)

// firing is what became of a due time. Its task is nil unless it was launched.
type firing struct {
	outcome string
	task    *tasks.Task
}

// fire deals with the latest time that is due, and moves the schedule on.
func (s *Scheduler) fire(ctx context.Context, ed *store.ScheduleEdit, now time.Time) (firing, error) {
	rule, err := cron.Parse(ed.Cron, ed.TimeZone)
	if err != nil {
		return firing{}, err
	}
	due := rule.Latest(*ed.NextAt, now)
	if due.After(*ed.NextAt) {
		record(ed.Schedule, store.DueTime{At: *ed.NextAt, Skipped: missed})
	}
	setNext(ed.Schedule, rule, due)
	switch {
	case s.IsAway(ed.Schedule):
		record(ed.Schedule, store.DueTime{At: due, Skipped: UserAway})
		Pause(ed.Schedule, UserAway)
		return firing{outcome: "skipped"}, nil
	case ed.Busy:
		record(ed.Schedule, store.DueTime{At: due, Skipped: stillRunning})
		return firing{outcome: "skipped"}, nil
	}

	task := NewTask(ed.Schedule, taskID(ed.ID, due), due)
	launch, refusal := s.Prepare(ctx, ed.Schedule, task)
	if refusal == nil {
		switch err := ed.Launch(ctx, launch); {
		case errors.Is(err, store.ErrKeyTaken):
			record(ed.Schedule, store.DueTime{At: due, TaskID: task.ID})
			return firing{}, nil
		case errors.Is(err, store.ErrTooManyTasks):
			refusal = tooManyTasks
		case err != nil:
			return firing{}, err
		}
	}
	if refusal != nil {
		record(ed.Schedule, store.DueTime{At: due, Skipped: refusal})
		countFailure(ed.Schedule)
		return firing{outcome: "refused"}, nil
	}
	Watch(ed.Schedule, store.DueTime{At: due, TaskID: task.ID})
	return firing{outcome: "launched", task: task}, nil
}

// taskID is a UUIDv7 that depends only on the schedule and the due time. So a center
// that was restored from a backup repeats a launch, which its owner knows, and does
// not make a second task.
func taskID(scheduleID string, due time.Time) string {
	id := uuid.MustParse(store.KeyOf(scheduleID, due.UTC().Format(time.RFC3339)))
	copy(id[:6], binary.BigEndian.AppendUint64(nil, uint64(due.UnixMilli()))[2:])
	id[6], id[8] = id[6]&0x0f|0x70, id[8]&0x3f|0x80 // the version and the variant
	return id.String()
}

// NewTask is what a schedule launches for a time, which it gives in the schedule's zone.
func NewTask(schedule *store.Schedule, id string, at time.Time) *tasks.Task {
	if zone, err := time.LoadLocation(schedule.TimeZone); err == nil {
		at = at.In(zone)
	}
	launch := schedule.Launch
	return &tasks.Task{
		ID: id, Service: schedule.Service, Definition: launch.Definition, Subject: launch.Subject, Actor: schedule.Actor,
		Params: launch.Params, Options: launch.Options, SharedWith: launch.SharedWith, ScheduleID: schedule.ID, ScheduledFor: at,
	}
}

// Watch records a launch, whose end will be counted.
func Watch(schedule *store.Schedule, launched store.DueTime) {
	record(schedule, launched)
	schedule.Watched = append(schedule.Watched, launched.TaskID)
}

func record(schedule *store.Schedule, due store.DueTime) {
	due.At = due.At.UTC()
	schedule.Recent = slices.Insert(schedule.Recent[:min(len(schedule.Recent), recentTimes-1)], 0, due)
}

// countEnds counts the watched tasks that have ended. A cancelled one is neither a
// failure nor a success.
func countEnds(ed *store.ScheduleEdit) {
	var unfinished []string
	for _, id := range ed.Watched {
		switch status := ed.Statuses[id]; status {
		case tasks.StatusFailed:
			countFailure(ed.Schedule)
		case tasks.StatusCompleted, tasks.StatusCompletedWithErrors:
			ed.Failures = 0
		case tasks.StatusCancelled, "":
		default:
			unfinished = append(unfinished, id)
		}
	}
	ed.Watched = unfinished
}

func countFailure(schedule *store.Schedule) {
	if schedule.Failures++; schedule.Failures >= maxFailures && !schedule.Declared() {
		Pause(schedule, keepsFailing)
	}
}

// Pause stops a schedule. One that is paused already keeps its reason.
func Pause(schedule *store.Schedule, reason *tasks.Failure) {
	if schedule.Paused == nil {
		schedule.Paused, schedule.NextAt = reason, nil
	}
}

// Resume goes on from now, and does not make up for the times that have passed.
func Resume(schedule *store.Schedule, now time.Time) error {
	if schedule.Paused == nil {
		return nil
	}
	schedule.Paused, schedule.Failures = nil, 0
	return Retime(schedule, now)
}

// Retime finds the next time of a schedule that is new, or whose expression or zone has changed.
func Retime(schedule *store.Schedule, now time.Time) error {
	rule, err := cron.Parse(schedule.Cron, schedule.TimeZone)
	if err == nil && schedule.Paused == nil {
		setNext(schedule, rule, now)
	}
	return err
}

func setNext(schedule *store.Schedule, rule cron.Rule, after time.Time) {
	if schedule.NextAt = new(rule.Next(after)); schedule.NextAt.IsZero() {
		Pause(schedule, noMoreTimes)
	}
}
