package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// isWaitingParent is the condition of index runs_waiting_parents.
const isWaitingParent = `has_children AND status = 'RUNNING' AND lease_until IS NULL AND ready_at IS NULL`

// mustWait is true while the task in row parent has an unfinished child of the given
// step, or of any step for NULL. A retry that has yet to reach the children counts too.
func mustWait(step string) string {
	return `(EXISTS (SELECT FROM tasks.runs child WHERE child.parent_id = parent.id AND child.status IN ('PENDING', 'RUNNING', 'PAUSED')
			AND (` + step + ` IS NULL OR child.parent_step = ` + step + `))
		OR EXISTS (SELECT FROM tasks.cascades WHERE parent_id = parent.id))`
}

// MustWait reports whether a parent has to wait for the children of a step, or for
// all its children if step is empty. It also counts all the children that are stored.
func MustWait(ctx context.Context, db postgres.DB, parentID, step string) (wait bool, stored int, err error) {
	err = db.QueryRow(ctx, `SELECT `+mustWait("nullif($2, '')")+`, (SELECT count(*) FROM tasks.runs WHERE parent_id = $1)
		FROM tasks.runs parent WHERE id = $1`, parentID, step).Scan(&wait, &stored)
	return wait, stored, err
}

// WakeParents returns to the backlog the parents that need wait no longer, and counts
// them. It looks at the children's state, not at their ends, so it can miss none.
func WakeParents(ctx context.Context, db postgres.DB, service string) (int, error) {
	return postgres.Affected(ctx, db, `
		UPDATE tasks.runs SET ready_at = clock_timestamp(), version = version + 1 WHERE id = ANY (ARRAY(
			SELECT id FROM tasks.runs parent WHERE service = $1 AND `+isWaitingParent+` AND NOT `+mustWait("parent.awaited_step")+`
			FOR UPDATE OF parent SKIP LOCKED))`, service)
}

// Children returns, in the order of their launch, the children of a step, or all
// children if step is empty.
func Children(ctx context.Context, db postgres.DB, parentID, step string) ([]tasks.Task, error) {
	return postgres.Collect(ctx, db, func(row pgx.CollectableRow) (tasks.Task, error) {
		var run Run
		var state, extra []byte
		err := row.Scan(&state, &extra)
		if err == nil {
			err = run.decodeState(state, extra)
		}
		return run.Task, err
	}, `SELECT state::text, state_extra::text FROM tasks.runs WHERE parent_id = $1 AND $2 IN ('', parent_step) ORDER BY id`, parentID, step)
}

// Cascade is a command on its way from a parent to its children.
type Cascade struct {
	ID        int64
	ParentID  string
	Command   tasks.Command
	LastChild string
}

// HasCascades reports whether any command of the service is on its way.
func HasCascades(ctx context.Context, db postgres.DB, service string) (has bool, err error) {
	err = db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM tasks.cascades WHERE service = $1)`, service).Scan(&has)
	return has, err
}

// LockCascade takes a cascade that no other worker has, or returns nil. Those of one
// parent are taken in order.
func LockCascade(ctx context.Context, tx pgx.Tx, service string) (*Cascade, error) {
	found, err := postgres.Collect(ctx, tx, pgx.RowToAddrOfStructByPos[Cascade], `
		SELECT id, parent_id::text, command, last_child::text FROM tasks.cascades c
		WHERE service = $1 AND NOT EXISTS (SELECT FROM tasks.cascades WHERE parent_id = c.parent_id AND id < c.id)
		ORDER BY id LIMIT 1 FOR UPDATE OF c SKIP LOCKED`, service)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// NextChildren returns the ids of the next children that the command applies to.
func (c *Cascade) NextChildren(ctx context.Context, db postgres.DB, limit int) ([]string, error) {
	statuses := []string{"PENDING", "RUNNING", "PAUSED"}
	if c.Command == tasks.CommandRetry {
		statuses = []string{"FAILED"}
	}
	return postgres.Collect(ctx, db, pgx.RowTo[string], `
		SELECT id::text FROM tasks.runs WHERE parent_id = $1 AND id > $2 AND status = ANY ($3) ORDER BY runs.id LIMIT $4`,
		c.ParentID, c.LastChild, statuses, limit)
}

// Reached records that the command has reached these children. With none, it is done.
func (c *Cascade) Reached(ctx context.Context, db postgres.DB, children []string) (err error) {
	if len(children) == 0 {
		_, err = db.Exec(ctx, `DELETE FROM tasks.cascades WHERE id = $1`, c.ID)
	} else {
		_, err = db.Exec(ctx, `UPDATE tasks.cascades SET last_child = $2 WHERE id = $1`, c.ID, children[len(children)-1])
	}
	return err
}

// AddCascade passes a command on to the children of a task, whether or not that obeys it.
func AddCascade(ctx context.Context, db postgres.DB, parent *Run, command tasks.Command) error {
	_, err := db.Exec(ctx, `INSERT INTO tasks.cascades (service, parent_id, command) VALUES ($1, $2, $3)`, parent.Service, parent.ID, command)
	return err
}
