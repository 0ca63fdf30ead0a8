package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/params"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// maxNameLength bounds a subject, a file name and an idempotency key.
const maxNameLength = 255

// errUploadGone is errNoUpload where the id was in the body, not in the URL.
var errUploadGone = errNoUpload.as(http.StatusUnprocessableEntity)

func (s *Server) launch(r *request) error {
	var asked rest.Launch
	if err := r.decode(&asked); err != nil {
		return err
	}
	if string(asked.Params) == "null" {
		asked.Params = nil
	}
	earlier, err := s.linkedTask(r, &asked)
	if err != nil {
		return err
	}
	launch := store.Launch{Awaited: 2*s.config.AnswerWait + requestTimeout, MaxUnfinished: s.config.MaxUnfinishedTasks}
	if launch.IdempotencyKey, launch.RequestKey, err = idempotencyKeys(r, &asked); err != nil {
		return err
	}
	// A repeat is answered even where the request would no longer be accepted.
	for {
		if first, err := s.repeated(r, &asked, &launch); err != nil {
			return err
		} else if first != nil {
			return s.answerLaunch(r, first, true)
		}
		err := s.storeLaunch(r, &asked, earlier, &launch)
		switch {
		case errors.Is(err, store.ErrKeyTaken):
			continue // a twin request got there first
		case errors.Is(err, store.ErrTooManyTasks):
			return errTooManyTasks.with(s.config.MaxUnfinishedTasks)
		case errors.Is(err, store.ErrUploadGone):
			return errUploadGone
		case err != nil:
			return err
		}
		return s.answerLaunch(r, &store.Task{Task: *launch.Task, Version: 1, Listing: store.Listed}, false)
	}
}

func (s *Server) storeLaunch(r *request, asked *rest.Launch, earlier *store.Task, launch *store.Launch) error {
	definition, err := s.launchable(r, asked.Service, asked.Definition)
	if err != nil {
		return err
	}
	span := trace.SpanFromContext(r.ctx)
	task := &tasks.Task{
		ID: newID(), Service: asked.Service, Definition: definition.Name, Kind: definition.Kind, Title: definition.Title,
		Subject: asked.Subject, Actor: r.actor(), Params: asked.Params, Options: asked.Options, Link: asked.Link,
		TraceID: span.SpanContext().TraceID().String(), RequestID: r.id, CreatedAt: now(),
		SharedWith: distinct(asked.SharedWith), Status: tasks.StatusPending, AllowedCommands: []tasks.Command{tasks.CommandCancel},
	}
	if asked.UploadID != "" {
		if task.Source, err = s.store.Upload(r.ctx, asked.UploadID, r.actor()); err != nil {
			return notFoundAs(err, errUploadGone)
		}
	}
	if earlier != nil {
		if err := inherit(task, earlier, definition); err != nil {
			return err
		}
	}
	if err := checkLaunch(task, definition); err != nil {
		return err
	}
	launch.Task, launch.Command = task, launchCommand(r.ctx, task)
	if err := s.store.Launch(r.ctx, *launch); err != nil {
		return err
	}
	span.SetAttributes(attribute.String("task.id", task.ID))
	s.publisher.Wake()
	changes := []store.Change{store.ChangeOf(task)}
	if earlier != nil {
		changes = append(changes, store.ChangeOf(&earlier.Task))
	}
	s.hub.Announce(r.ctx, changes...)
	return nil
}

// launchCommand asks a task's owner to run it.
func launchCommand(ctx context.Context, task *tasks.Task) wire.Command {
	return wire.Command{
		ID: task.ID, TaskID: task.ID, Command: tasks.CommandLaunch, By: task.Actor, RequestedAt: task.CreatedAt,
		Launch: &wire.Launch{
			Definition: task.Definition, Kind: task.Kind, Params: task.Params, Subject: task.Subject, Source: task.Source,
			Options: task.Options, Link: task.Link, SharedWith: task.SharedWith, TraceParent: traceParent(ctx), RequestID: task.RequestID,
			ScheduleID: task.ScheduleID, ScheduledFor: task.ScheduledFor,
		},
	}
}

func checkLaunch(task *tasks.Task, definition *wire.Definition) error {
	isImport := definition.Kind == tasks.KindImport
	switch {
	case isImport && task.Source == nil && !followup.IsUndo(task):
		return errFieldNeeded.with("upload_id")
	case !isImport && task.Source != nil:
		return errNotImport.with(definition.Name)
	case task.Options.DryRun && !definition.AllowsDryRun:
		return errNoDryRun.with(definition.Name)
	case !isPlainText(task.Subject):
		return errTooLong.with("subject", maxNameLength)
	}
	if err := checkSharing(task.SharedWith, definition); err != nil {
		return err
	}
	if failure := sheet.CheckOptions(task.Options); failure != nil {
		return failure
	}
	if refusal := params.Validate(definition.ParamsSchema, definition.Labels, task.Params); refusal != nil {
		return refusalProblem(refusal, http.StatusUnprocessableEntity)
	}
	return nil
}

func isPlainText(text string) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= maxNameLength && !strings.ContainsFunc(text, unicode.IsControl)
}

// answerLaunch waits for the owner's answer and, for small work, for its end.
func (s *Server) answerLaunch(r *request, task *store.Task, repeat bool) error {
	// The owner fills in defaults, which are not the user's choice.
	chosen := task.Task
	outcome := outcome{task: task}
	s.awaitOutcome(r, task.ID, &outcome, func() bool {
		return outcome.answered() && (!outcome.command.Inline || outcome.task.Status.Ended())
	})
	if !outcome.answered() {
		// From here on a refusal fails the task. One may have come just before.
		if err := cmp.Or(s.store.StopAwaiting(r.ctx, task.ID), s.readOutcome(r.ctx, task.ID, &outcome)); err != nil {
			s.logError(r, "the answer to a launch could not be read", err)
		}
	}
	task = outcome.task
	if task.Listing == store.Withdrawn {
		return refusalProblem(outcome.command.Refusal, http.StatusUnprocessableEntity)
	}
	if !repeat {
		s.rememberOptions(r, &chosen)
	}
	r.Set(fiber.HeaderLocation, s.config.PathPrefix+apiRoot+"/tasks/"+task.ID)
	if ended := task.Status.Ended() && (outcome.command.Inline || repeat); !ended {
		r.Status(http.StatusAccepted)
	}
	return r.JSON(s.viewer(r).task(task))
}
