package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// LastEvent is the number of the last event that the center has of a task.
type LastEvent struct {
	TaskID string
	Seq    int64
}

// LastEvents pages, by id, through the tasks that a service has sent events for,
// except withdrawn ones.
func (s *Store) LastEvents(ctx context.Context, service, after string, limit int) ([]LastEvent, error) {
	rows, err := s.pool.Query(ctx, `
		SELECT id::text, seq FROM center.tasks WHERE id > $2 AND service = $1 AND seq > 0 AND listing <> 'withdrawn'
		ORDER BY tasks.id LIMIT $3`, service, after, limit)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[LastEvent])
}

// Outdated returns, by id, the first of a service's tasks that have lost an event.
// Seq is 0 for one that the center has no event of.
func (s *Store) Outdated(ctx context.Context, service string, limit int) ([]LastEvent, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[LastEvent], `
		SELECT task_id::text, coalesce(seq, 0) FROM center.outdated_tasks o LEFT JOIN center.tasks t ON (t.id, t.service) = (o.task_id, o.service)
		WHERE o.service = $1 ORDER BY o.task_id LIMIT $2`, service, limit)
}

// ClearOutdated takes the mark off tasks, and counts those that had it.
func (s *Store) ClearOutdated(ctx context.Context, service string, taskIDs []string) (int, error) {
	tag, err := s.pool.Exec(ctx, `DELETE FROM center.outdated_tasks WHERE service = $1 AND task_id = ANY($2::uuid[])`, service, taskIDs)
	return int(tag.RowsAffected()), err
}

// CountOutdated counts the outdated tasks by service.
func (s *Store) CountOutdated(ctx context.Context) (counts map[string]int64, err error) {
	err = s.pool.QueryRow(ctx, `SELECT coalesce(json_object_agg(service, tasks), '{}')
		FROM (SELECT service, count(*) AS tasks FROM center.outdated_tasks GROUP BY 1) counts`).Scan(&counts)
	return counts, err
}
