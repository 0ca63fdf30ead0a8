package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"
	"github.com/golang-jwt/jwt/v5"
	"go.opentelemetry.io/otel/trace"

	"github.com/taskcenter-go/taskcenter/internal/center/schedules"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func (s *Server) newScheduler() *schedules.Scheduler {
	config := schedules.Config{
		Store: s.store, Bus: s.bus, Catalog: s.catalog, Now: s.config.clock, Logger: s.config.Logger, Metrics: s.metrics.registry,
		Prepare: func(ctx context.Context, schedule *store.Schedule, task *tasks.Task) (store.Launch, *tasks.Failure) {
			launch, err := s.scheduledLaunch(withTraceIDs(ctx), schedule, task)
			return launch, asFailure(err)
		},
		Launched: s.announceLaunch,
	}
	if config.Now == nil {
		config.Now = now
	}
	return schedules.New(config)
}

func asFailure(err error) *tasks.Failure {
	if err == nil {
		return nil
	}
	if known, ok := errors.AsType[*problemError](err); ok {
		return &tasks.Failure{Code: known.code, Message: known.detail}
	}
	if failure, ok := errors.AsType[*tasks.Failure](err); ok {
		return failure
	}
	return &tasks.Failure{Code: "internal", Message: tasks.Text{"en": err.Error()}}
}

// scheduledLaunch checks a schedule's task and completes it, without a query. A declared
// schedule is the owner's own code, so like that it needs no role.
func (s *Server) scheduledLaunch(ctx context.Context, schedule *store.Schedule, task *tasks.Task) (store.Launch, error) {
	definition := s.catalog.Current().Definition(task.Service, task.Definition)
	if !schedule.Declared() || definition == nil {
		if err := checkLaunchable(task.Actor, task.Service, task.Definition, definition); err != nil {
			return store.Launch{}, err
		}
	}
	if definition.Kind == tasks.KindImport {
		return store.Launch{}, errImportScheduled
	}
	task.Kind, task.Title, task.Status, task.CreatedAt = definition.Kind, definition.Title, tasks.StatusPending, now()
	task.AllowedCommands, task.TraceID = []tasks.Command{tasks.CommandCancel}, trace.SpanContextFromContext(ctx).TraceID().String()
	launch := store.Launch{Task: task, Command: launchCommand(ctx, task), MaxUnfinished: s.config.MaxUnfinishedTasks}
	return launch, checkLaunch(task, definition)
}

func (s *Server) announceLaunch(ctx context.Context, task *tasks.Task) {
	s.publisher.Wake()
	s.hub.Announce(ctx, store.ChangeOf(task))
}

// askOwner lets a service refuse a launch that is not being made yet. If no worker
// answers, the launch is taken as good, since it is checked again at each due time.
func (s *Server) askOwner(ctx context.Context, service string, command wire.Command) error {
	if !slices.ContainsFunc(s.catalog.Current().Services[service].Workers, func(w wire.Heartbeat) bool { return w.Schedules != "" }) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.AnswerWait)
	defer cancel()
	check := &wire.Check{ReplyID: newID(), Command: command}
	var reply wire.CheckReply
	_, err := s.bus.Control(service).Publish(ctx, wire.ControlMessage{Check: check})
	if err == nil && s.bus.AwaitReply(ctx, check.ReplyID, &reply) == nil && reply.Refusal != nil {
		return refusalProblem(reply.Refusal, http.StatusUnprocessableEntity)
	}
	return nil
}

// runSchedule launches a schedule's task now, as the schedule's user. Its next time stays.
func (s *Server) runSchedule(r *request, schedule *store.Schedule) error {
	key, err := givenKey(r)
	if err != nil {
		return err
	}
	if store.UserKey(schedule.Actor) != r.userKey && s.scheduler.IsAway(schedule) {
		return &problemError{status: http.StatusConflict, code: schedules.UserAway.Code, detail: schedules.UserAway.Message}
	}
	task := schedules.NewTask(schedule, newID(), s.scheduler.Now().Truncate(time.Second))
	task.RequestID = r.id
	launch, err := s.scheduledLaunch(r.ctx, schedule, task)
	if err != nil {
		return err
	}
	launch.Awaited = 2*s.config.AnswerWait + requestTimeout
	if key != "" {
		launch.IdempotencyKey, launch.RequestKey = store.KeyOf("run schedule", r.userKey, key), schedule.ID
	}
	for {
		if first, err := s.repeated(r, &rest.Launch{}, &launch); err != nil {
			return err
		} else if first != nil {
			return s.answerLaunch(r, first, true)
		}
		err := s.store.EditSchedule(r.ctx, schedule.ID, true, func(ed *store.ScheduleEdit) error {
			schedules.Watch(ed.Schedule, store.DueTime{At: task.ScheduledFor, TaskID: task.ID, Manual: true})
			return ed.Launch(r.ctx, launch)
		})
		switch {
		case errors.Is(err, store.ErrKeyTaken):
			continue // a twin request got there first
		case errors.Is(err, store.ErrTooManyTasks):
			return errTooManyTasks.with(s.config.MaxUnfinishedTasks)
		case err != nil:
			return err
		}
		s.announceLaunch(r.ctx, task)
		return s.answerLaunch(r, &store.Task{Task: *task, Version: 1, Listing: store.Listed}, false)
	}
}

// isUsersOwn reports whether a request shows that its user is still there, with the
// roles that it names. One from a download link or from a task's code does not.
func isUsersOwn(r *request) bool {
	_, token, _ := strings.Cut(r.Get(fiber.HeaderAuthorization), " ")
	claims := jwt.MapClaims{}
	_, _, _ = jwt.NewParser().ParseUnverified(strings.TrimSpace(token), claims) // it has been verified, if there is one
	return r.Query("ticket") == "" && claims["task_id"] == nil
}
