package store

import (
	"context"
	"errors"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// sharedWithColumn is the roles that a task is shared with: for a child, its root's.
const sharedWithColumn = `CASE WHEN t.root_id IS NULL THEN t.shared_with
	ELSE (SELECT shared_with FROM center.tasks WHERE id = t.root_id AND user_key = t.user_key) END`

// SharedKey is the key of the streams that watch what is shared within a tenant.
func SharedKey(tenant Key) Key { return "shared:" + tenant }

// roleKeys identifies roles within the actor's tenant and company.
func roleKeys(actor tasks.Actor, roles []string) []Key {
	keys := make([]Key, len(roles))
	for i, role := range roles {
		keys[i] = KeyOf("role", actor.Tenant, actor.Company, role)
	}
	return keys
}

// IsSharedWith reports whether the task is another user's, and shared with one of
// the actor's roles.
func (t *Task) IsSharedWith(actor tasks.Actor) bool {
	owner := t.Actor
	return owner.Tenant == actor.Tenant && owner.Company == actor.Company && owner.ID != actor.ID && actor.HasRole(t.SharedWith...)
}

const setSharing = `UPDATE center.tasks SET shared_with = $2::text::json, shared_keys = nullif($3::uuid[], '{}'), version = version + 1 WHERE id = $1`

// queueSharing stores the roles that a task was launched with. From then on they are
// the center's to change, and events leave them alone.
func queueSharing(batch *pgx.Batch, task *tasks.Task) error {
	if len(task.SharedWith) == 0 {
		return nil
	}
	roles, err := toJSON(task.SharedWith)
	batch.Queue(setSharing+` AND shared_with IS NULL AND user_key = $4`, task.ID, roles, roleKeys(task.Actor, task.SharedWith), UserKey(task.Actor))
	return err
}

// Share replaces the roles that a task is shared with, and adds a line to its log.
func (s *Store) Share(ctx context.Context, task *Task, roles []string, record wire.LogLine) error {
	encoded, rolesErr := toJSON(append([]string{}, roles...))
	line, lineErr := toJSON(record)
	if err := errors.Join(rolesErr, lineErr); err != nil {
		return err
	}
	// The line takes a place after all those of the task's last event, and before a dismissal's.
	_, err := s.pool.Exec(ctx, `WITH shared AS (`+setSharing+` RETURNING id, seq, version)
		INSERT INTO center.details (task_id, kind, rank, seq, place, body)
		SELECT id, 'log', 0, seq, least($5 + version, $5 * 2 - 1), $4::text::json FROM shared ON CONFLICT DO NOTHING`,
		task.ID, encoded, roleKeys(task.Actor, roles), line, int64(math.MaxInt32/2))
	return err
}

// CountShared counts the shared tasks by service.
func (s *Store) CountShared(ctx context.Context) (counts map[string]int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(json_object_agg(service, tasks), '{}')
		FROM (SELECT service, count(*) AS tasks FROM center.tasks WHERE shared_keys IS NOT NULL GROUP BY 1) counts`).Scan(&counts)
	return counts, err
}
