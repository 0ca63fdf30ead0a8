package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// maxUnanswered bounds a task's unanswered commands, which travel together.
const maxUnanswered = 20

// ErrTooManyCommands says that a task has the maximum number of unanswered commands.
var ErrTooManyCommands = errors.New("the task has too many unanswered commands")

// Command is a request about a task, and what came of it.
type Command struct {
	ID           string
	Command      tasks.Command
	ByID, ByName string
	RequestedAt  time.Time
	// AnsweredAt is nil until the owner has answered.
	AnsweredAt *time.Time
	Refusal    *tasks.Refusal
	Inline     bool
}

const commandColumns = `c.id::text, c.command, c.by_id, c.by_name, c.requested_at, c.answered_at, c.refusal, c.inline`

func insertCommand(ctx context.Context, tx pgx.Tx, service string, command wire.Command) error {
	request, err := toJSON(command)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO center.commands (task_id, id, service, command, by_id, by_name, requested_at, due_at, request)
		VALUES ($1, $2, $3, $4, $5, $6, $7, now(), $8::text::json)`, command.TaskID, command.ID, storable(service),
		string(command.Command), storable(command.By.ID), storable(command.By.Name), command.RequestedAt, request)
	return err
}

// AddCommand stores a command for the owner, and returns its id. Where the same user
// has just asked the same and has no answer yet, it returns that command's id.
func (s *Store) AddCommand(ctx context.Context, command wire.Command) (id string, err error) {
	id = command.ID
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		service, err := one(ctx, tx, pgx.RowTo[string], `SELECT service FROM center.tasks WHERE id = $1 FOR UPDATE`, command.TaskID)
		if err != nil {
			return err
		}
		unanswered, err := collect(ctx, tx, pgx.RowToStructByPos[Command], `SELECT `+commandColumns+` FROM center.commands c
			WHERE task_id = $1 AND answered_at IS NULL ORDER BY position DESC`, command.TaskID)
		switch {
		case err != nil:
			return err
		case len(unanswered) > 0 && unanswered[0].Command == command.Command && unanswered[0].ByID == storable(command.By.ID):
			id = unanswered[0].ID
			return nil
		case len(unanswered) >= maxUnanswered:
			return ErrTooManyCommands
		}
		if err := insertCommand(ctx, tx, service, command); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE center.tasks SET asked = $2, version = version + 1 WHERE id = $1`, command.TaskID, string(command.Command))
		return err
	})
	return id, err
}

// AddRefusedCommand records a command that the center turned down by itself.
func (s *Store) AddRefusedCommand(ctx context.Context, command wire.Command, refusal *tasks.Refusal) error {
	_, err := s.Project(ctx, []*wire.Event{{TaskID: command.TaskID, At: command.RequestedAt, Answers: []wire.Answer{{
		CommandID: command.ID, Command: command.Command, ByID: command.By.ID, ByName: command.By.Name,
		RequestedAt: command.RequestedAt, Refusal: refusal,
	}}}})
	return err
}

// Outcome returns a task and one of its commands, as they were at one moment.
func (s *Store) Outcome(ctx context.Context, taskID, commandID string) (*Task, Command, error) {
	var c Command
	task, err := scanTask(s.pool.QueryRow(ctx, `SELECT `+taskColumns+`, `+commandColumns+`
		FROM center.tasks t, center.commands c WHERE t.id = $1 AND c.task_id = $1 AND c.id = $2`, taskID, commandID),
		&c.ID, &c.Command, &c.ByID, &c.ByName, &c.RequestedAt, &c.AnsweredAt, &c.Refusal, &c.Inline)
	if err == nil {
		err = s.addFamilies(ctx, task)
	}
	return task, c, err
}

// Commands returns up to limit of a task's commands, oldest first.
func (s *Store) Commands(ctx context.Context, taskID string, after *Cursor, limit int) ([]Command, error) {
	where := &conditions{}
	where.add(`task_id = %s`, taskID)
	if after != nil {
		where.add(`(requested_at, id) > (%s::timestamptz, %s::uuid)`, after.At, after.ID)
	}
	sql := `SELECT ` + commandColumns + ` FROM center.commands c WHERE ` + where.String() + ` ORDER BY requested_at, c.id LIMIT ` + where.param(limit)
	return collect(ctx, s.pool, pgx.RowToStructByPos[Command], sql, where.args...)
}
