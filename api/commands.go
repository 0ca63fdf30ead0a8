package api

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The two halves of errCommandNotAllowed.
var (
	commandWords = map[tasks.Command]tasks.Text{
		tasks.CommandPause:  {"en": "paused", "es": "pausar", "ru": "приостановить"},
		tasks.CommandResume: {"en": "resumed", "es": "reanudar", "ru": "возобновить"},
		tasks.CommandCancel: {"en": "cancelled", "es": "cancelar", "ru": "отменить"},
		tasks.CommandRetry:  {"en": "retried", "es": "reintentar", "ru": "повторить"},
	}
	completedWords = tasks.Text{"en": "has already completed", "es": "ya terminó", "ru": "уже завершена"}
	expiredWords   = tasks.Text{"en": "has expired", "es": "ya caducó", "ru": "уже устарела"}
	statusWords    = map[tasks.Status]tasks.Text{
		tasks.StatusPending:             {"en": "has not started", "es": "aún no empezó", "ru": "ещё не началась"},
		tasks.StatusRunning:             {"en": "is running, and does not allow that now", "es": "está en curso y ahora no lo permite", "ru": "выполняется и сейчас этого не допускает"},
		tasks.StatusPaused:              {"en": "is paused", "es": "está en pausa", "ru": "приостановлена"},
		tasks.StatusCompleted:           completedWords,
		tasks.StatusCompletedWithErrors: completedWords,
		tasks.StatusFailed:              {"en": "has failed, and does not allow that", "es": "falló y no lo permite", "ru": "завершилась с ошибкой и этого не допускает"},
		tasks.StatusCancelled:           {"en": "has been cancelled", "es": "fue cancelada", "ru": "отменена"},
	}
)

// newID is a UUIDv7. Making one fails only where the system has no randomness.
func newID() string { return uuid.Must(uuid.NewV7()).String() }

// now is as precise as Postgres, so a time reads back as it was written.
func now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

func (s *Server) command(name tasks.Command) taskHandler {
	return func(r *request, task *store.Task) error {
		command := wire.Command{ID: newID(), TaskID: task.ID, Command: name, By: r.actor(), RequestedAt: now()}
		if refusal := s.refusalOf(r, task, name); refusal != nil {
			if err := s.store.AddRefusedCommand(r.ctx, command, refusal); err != nil {
				return err
			}
			return refusalProblem(refusal, http.StatusConflict)
		}
		id, err := s.store.AddCommand(r.ctx, command)
		if errors.Is(err, store.ErrTooManyCommands) {
			return errTooManyCommands
		}
		if err != nil {
			return notFoundAs(err, errNoTask)
		}
		s.publisher.Wake()
		s.hub.Announce(r.ctx, store.ChangeOf(&task.Task))

		task.Asked = name
		outcome := outcome{task: task}
		s.awaitOutcome(r, id, &outcome, outcome.answered)
		switch {
		case outcome.command.Refusal != nil:
			return refusalProblem(outcome.command.Refusal, http.StatusConflict)
		case !outcome.answered():
			r.Status(http.StatusAccepted)
		}
		return r.JSON(s.viewer(r).task(outcome.task))
	}
}

// refusalOf is the center's own "no". The projection may be a moment behind, so
// the owner decides, unless the task is over for good or no worker could answer.
func (s *Server) refusalOf(r *request, task *store.Task, name tasks.Command) *tasks.Refusal {
	if successor := task.Family.Successor(&task.Task); successor != nil && name == tasks.CommandRetry && !task.Final() && !task.Options.DryRun {
		return followup.Superseded(successor, r.actor())
	}
	withdrawsPause := name == tasks.CommandResume && task.Pending() == tasks.CommandPause && !task.Final()
	if slices.Contains(task.Allowed(), name) || withdrawsPause {
		return nil
	}
	if !task.Final() && (task.Pending() == name || len(s.catalog.Fresh(r.ctx).Services[task.Service].Workers) > 0) {
		return nil
	}
	state := statusWords[task.Status]
	if task.Expired {
		state = expiredWords
	}
	return &tasks.Refusal{Reason: tasks.ErrConflict, Code: errCommandNotAllowed.code, Message: errCommandNotAllowed.with(commandWords[name], state).detail}
}

// outcome is the last that is known of a command and its task.
type outcome struct {
	task    *store.Task
	command store.Command
}

func (o *outcome) answered() bool { return o.command.AnsweredAt != nil }

func (s *Server) readOutcome(ctx context.Context, commandID string, into *outcome) error {
	task, command, err := s.store.Outcome(ctx, into.task.ID, commandID)
	if err == nil {
		into.task, into.command = task, command
	}
	return err
}

// awaitOutcome keeps an outcome current until enough is known. The command is
// stored and will be applied, so an error here is no reason to report a failure.
func (s *Server) awaitOutcome(r *request, commandID string, into *outcome, enough func() bool) {
	if err := s.await(r, into.task.ID, s.config.AnswerWait, func(ctx context.Context) (bool, error) {
		err := s.readOutcome(ctx, commandID, into)
		return enough(), err
	}); err != nil {
		s.logError(r, "the answer to a command could not be read", err)
	}
}

func (s *Server) listCommands(r *request, task *store.Task) error {
	locale := r.locale()
	return pager[store.Command, store.Cursor]{
		size: detailPage,
		fetch: func(after *store.Cursor, limit int) ([]store.Command, error) {
			return s.store.Commands(r.ctx, task.ID, after, limit)
		},
		position: func(c store.Command) store.Cursor { return store.Cursor{At: c.RequestedAt, ID: c.ID} },
		view: func(c store.Command) any {
			view := rest.Command{ID: c.ID, Command: c.Command, By: rest.User{ID: c.ByID, Name: c.ByName}, RequestedAt: c.RequestedAt.UTC(), Outcome: "pending"}
			if c.AnsweredAt != nil {
				view.AnsweredAt, view.Outcome = new(c.AnsweredAt.UTC()), "applied"
			}
			if c.Refusal != nil {
				view.Outcome, view.Refusal = "refused", &rest.Failure{Code: c.Refusal.Code, Message: c.Refusal.Message.In(locale)}
			}
			return view
		},
	}.send(r)
}
