package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	longestWait = 5 * time.Minute
	// A notice from another replica can be lost, so a wait also looks by itself.
	lookAgainEvery = time.Second
	// An unknown id this young may belong to a task whose first event is on its way.
	youngID = 10 * time.Second
)

type taskHandler func(*request, *store.Task) error

// await calls done now and whenever a task may have changed, until it is true,
// the time is up, or the server drains.
func (s *Server) await(r *request, taskID string, limit time.Duration, done func(context.Context) (bool, error)) error {
	changed, stop := s.hub.Watch(taskID)
	defer stop()
	ctx, cancel := context.WithTimeout(r.noDeadline, limit+requestTimeout)
	defer cancel()
	timeUp := time.After(limit)
	for {
		if finished, err := done(ctx); finished || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-time.After(lookAgainEvery):
		case <-timeUp:
			return nil
		case <-s.draining:
			return nil
		}
	}
}

// find returns any user's task, waiting for one that an owner has just launched.
func (s *Server) find(r *request, text string) (task *store.Task, err error) {
	id, err := uuid.Parse(text)
	if err != nil {
		return nil, errNoTask
	}
	var timeout time.Duration
	if id.Version() == 7 && time.Since(time.Unix(id.Time().UnixTime())).Abs() < youngID {
		timeout = s.config.AnswerWait
	}
	err = s.await(r, id.String(), timeout, func(ctx context.Context) (_ bool, err error) {
		if task, err = s.store.Task(ctx, id.String()); errors.Is(err, store.ErrNotFound) {
			return false, nil
		}
		return true, err
	})
	if err == nil && (task == nil || task.Listing == store.Withdrawn) {
		err = errNoTask
	}
	return task, err
}

// findReadable is find for a task that the caller may see: their own, one of their
// tenant's if they are an admin, or one that is shared with them.
func (s *Server) findReadable(r *request, id string) (*store.Task, error) {
	task, err := s.find(r, id)
	if err == nil && !r.actor().CanSee(task.Actor) && !task.IsSharedWith(r.actor()) {
		return nil, errNoTask
	}
	return task, err
}

// findOwn is find for a task that the caller may also command.
func (s *Server) findOwn(r *request, id string) (*store.Task, error) {
	task, err := s.findReadable(r, id)
	if err == nil && !r.actor().CanSee(task.Actor) {
		return nil, errOnlyShared
	}
	return task, err
}

// onTask hands the task in the path to a handler, if the caller may command it.
func (s *Server) onTask(handle taskHandler) handler { return withTask(s.findOwn, handle) }

// onReadable is onTask for what those whom a task is shared with may do too.
func (s *Server) onReadable(handle taskHandler) handler { return withTask(s.findReadable, handle) }

func withTask(find func(*request, string) (*store.Task, error), handle taskHandler) handler {
	return func(r *request) error {
		task, err := find(r, r.Params("id"))
		if err != nil {
			return err
		}
		return handle(r, task)
	}
}

func (s *Server) showTask(r *request) error {
	wait, err := r.wait()
	if err != nil {
		return err
	}
	task, err := s.find(r, r.Params("id"))
	if err != nil {
		return err
	}
	readable := func() bool { return r.actor().CanSee(task.Actor) || task.IsSharedWith(r.actor()) }
	colleague := s.config.SoftOwnership && task.Actor.Tenant == r.actor().Tenant
	if wait > 0 && !atRest(task) && (readable() || colleague) {
		id := task.ID
		if err := s.await(r, id, wait, func(ctx context.Context) (_ bool, err error) {
			task, err = s.store.Task(ctx, id)
			return err == nil && atRest(task), notFoundAs(err, errNoTask)
		}); err != nil {
			return err
		}
	}
	// After the wait, during which the task may have stopped being shared.
	if !readable() && !colleague {
		return errNoTask
	}
	viewer := s.viewer(r)
	if !readable() {
		s.config.Logger.WarnContext(r.noDeadline, "soft ownership let a user read another user's task",
			"task_id", task.ID, "tenant", r.actor().Tenant, "user", r.actor().ID, "owner", task.Actor.ID, "request_id", r.id)
		return r.JSON(viewer.status(task))
	}
	return r.JSON(viewer.task(task))
}

// atRest reports whether a task will stay as it is until someone commands it.
func atRest(task *store.Task) bool {
	return (task.Status.Ended() || task.Status == tasks.StatusPaused) && task.Pending() == ""
}

func (r *request) wait() (time.Duration, error) {
	text := r.Query("wait", "0")
	wait, err := time.ParseDuration(text)
	if err != nil {
		wait, err = time.ParseDuration(text + "s")
	}
	if err != nil || wait < 0 {
		return 0, errParameter.with("wait", "30s, 2m")
	}
	return min(wait, longestWait), nil
}

var dismissedBy = tasks.Text{
	"en": "Removed from its user's list by %s.", "es": "Quitada de la lista de su usuario por %s.", "ru": "Убрана из списка пользователя: %s.",
}

func (s *Server) dismiss(r *request, task *store.Task) error {
	if task.ParentID != "" {
		return errIsChild
	}
	var record *wire.LogLine
	if by := r.actor(); by.ID != task.Actor.ID {
		record = &wire.LogLine{At: now(), Level: "info", Message: dismissedBy.With(cmp.Or(by.Name, by.ID))}
	}
	dismissed, err := s.store.Dismiss(r.ctx, task.ID, record)
	if err != nil {
		return err
	}
	if !dismissed {
		return errNotEnded
	}
	s.hub.Announce(r.ctx, store.ChangeOf(&task.Task))
	return r.SendStatus(http.StatusNoContent)
}
