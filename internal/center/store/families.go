package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// withFamilies pairs each task of $1 with itself and with all that links join to it. The
// subquery hides how many they are: the planner multiplies that by 200, and would
// then spend far longer on JIT compilation than on the query.
const withFamilies = `WITH RECURSIVE family AS (
		SELECT id AS asked_for, id, linked_to FROM center.tasks WHERE id = ANY((SELECT $1::uuid[])::uuid[])
		UNION
		SELECT f.asked_for, relative.id, relative.linked_to FROM family f, LATERAL (
			SELECT id, linked_to FROM center.tasks WHERE id = f.linked_to
			UNION ALL
			SELECT id, linked_to FROM center.tasks WHERE linked_to = f.id AND listing <> 'withdrawn') relative) `

// addFamilies sets the Family of each ended import that has one.
func (s *Store) addFamilies(ctx context.Context, found ...*Task) error {
	byID := map[string]*Task{}
	var ids []string
	for _, task := range found {
		if task.Kind == tasks.KindImport && task.Status.Ended() {
			byID[task.ID], ids = task, append(ids, task.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	_, err := collect(ctx, s.pool, func(row pgx.CollectableRow) (*Task, error) {
		var id string
		member, err := scanTask(row, &id)
		if task := byID[id]; err == nil && member.Actor.Tenant == task.Actor.Tenant {
			task.Family = append(task.Family, &member.Task)
		}
		return member, err
	}, withFamilies+`SELECT `+taskColumns+`, f.asked_for::text FROM family f, LATERAL (SELECT * FROM center.tasks WHERE id = f.id LIMIT 1) t
		WHERE f.asked_for IN (SELECT asked_for FROM family WHERE id <> asked_for) ORDER BY t.created_at, t.id`, ids)
	return err
}

// queueRelatives adds the families of follow-ups to changes, since what a task
// offers depends on what became of its followers.
func queueRelatives(batch *pgx.Batch, events []*wire.Event, changes *[]Change) {
	var ids []string
	for _, event := range events {
		if task := event.Task; task.Link != nil && task.Status != tasks.StatusRunning {
			ids = append(ids, event.TaskID)
		}
	}
	if len(ids) == 0 {
		return
	}
	batch.Queue(withFamilies+`SELECT t.id::text, tenant_key::text, user_key::text FROM center.tasks t
		WHERE t.id = ANY(ARRAY(SELECT id FROM family WHERE id <> asked_for))`, ids).Query(func(rows pgx.Rows) (err error) {
		*changes, err = pgx.AppendRows(*changes, rows, pgx.RowToStructByPos[Change])
		return err
	})
}
