package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// childCountsColumn counts a process's children by status. It is NULL if it has none.
const childCountsColumn = `CASE WHEN t.kind = 'PROCESS' THEN (SELECT json_object_agg(status, children)
	FROM (SELECT status, count(*) AS children FROM center.tasks WHERE parent_id = t.id GROUP BY status) counts) END`

// queueParents ties children to their parents, and adds those to changes, since a
// parent shows its children's states. The tie has columns of its own, because the
// events of a worker that knows nothing of children leave it out.
func queueParents(batch *pgx.Batch, events []*wire.Event, changes *[]Change) {
	var all, children, parents, roots []string
	for _, event := range events {
		all = append(all, event.TaskID)
		if task := event.Task; IsID(task.ParentID) && IsID(task.RootID) {
			children, parents, roots = append(children, task.ID), append(parents, task.ParentID), append(roots, task.RootID)
		}
	}
	if len(children) > 0 {
		batch.Queue(`UPDATE center.tasks t SET parent_id = c.parent_id, root_id = c.root_id, listing = 'child'
			FROM unnest($1::uuid[], $2::uuid[], $3::uuid[]) AS c (id, parent_id, root_id)
			WHERE t.id = ANY($1::uuid[]) AND t.id = c.id AND t.parent_id IS NULL`, children, parents, roots)
	}
	batch.Queue(`SELECT DISTINCT parent_id::text, tenant_key::text, user_key::text FROM center.tasks
		WHERE id = ANY($1::uuid[]) AND parent_id::text <> ''`, all).Query(func(rows pgx.Rows) (err error) {
		*changes, err = pgx.AppendRows(*changes, rows, pgx.RowToStructByPos[Change])
		return err
	})
}
