package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Summary counts the tasks on a list.
type Summary struct{ Active, Completed, Failed, Cancelled int64 }

// Summary costs the same however many tasks there are, except for shared ones.
func (s *Store) Summary(ctx context.Context, scope Scope) (Summary, error) {
	return summarise(ctx, s.pool, scope)
}

func summarise(ctx context.Context, db querier, scope Scope) (Summary, error) {
	where, counts := scope.conditions(), `center.tallies`
	if scope.Shared {
		counts = `(SELECT *, 1 AS tasks FROM center.tasks) t`
	} else if !scope.Tenant {
		where.add(`tenant_key = %s`, TenantKey(scope.Actor))
	}
	return one(ctx, db, pgx.RowToStructByPos[Summary], `SELECT
			coalesce(sum(tasks) FILTER (WHERE status IN ('PENDING', 'RUNNING', 'PAUSED')), 0)::bigint,
			coalesce(sum(tasks) FILTER (WHERE status IN ('COMPLETED', 'COMPLETED_WITH_ERRORS')), 0)::bigint,
			coalesce(sum(tasks) FILTER (WHERE status = 'FAILED'), 0)::bigint,
			coalesce(sum(tasks) FILTER (WHERE status = 'CANCELLED'), 0)::bigint
		FROM `+counts+` WHERE `+where.String(), where.args...)
}

// CompactCounts sums the +1 and -1 rows that writers append to center.tallies.
// Only one replica does it at a time.
func (s *Store) CompactCounts(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, `WITH changed AS (
			SELECT DISTINCT tenant_key, user_key FROM center.tallies
			WHERE NOT folded AND (SELECT pg_try_advisory_xact_lock(hashtextextended('center.tallies', 0)))
		), parts AS (
			DELETE FROM center.tallies t USING changed c
			WHERE t.tenant_key = c.tenant_key AND t.user_key = c.user_key RETURNING t.*
		)
		INSERT INTO center.tallies
		SELECT tenant_key, user_key, service, status, listing, sum(tasks), true
		FROM parts GROUP BY 1, 2, 3, 4, 5 HAVING sum(tasks) <> 0`)
	return err
}

// Workload is what the center's own tables tell of a service.
type Workload struct {
	Tasks                   map[tasks.Status]int64
	UnansweredCommands      int64
	OldestUnansweredSeconds float64
	DeadLetters             int64
}

// Workloads reports on every service that has a task or a dead letter.
func (s *Store) Workloads(ctx context.Context) (map[string]Workload, error) {
	rows, err := s.pool.Query(ctx, `
		SELECT service, coalesce(counts, '{}'), coalesce(unanswered, 0), coalesce(oldest, 0), coalesce(dead, 0)
		FROM (SELECT service, json_object_agg(status, tasks) AS counts
			FROM (SELECT service, status, sum(tasks) AS tasks FROM center.tallies WHERE listing <> 'withdrawn' GROUP BY 1, 2) sums
			GROUP BY 1) t
		FULL JOIN (SELECT service, count(*) AS unanswered, greatest(extract(epoch FROM now() - min(requested_at)), 0)::float8 AS oldest
			FROM center.commands WHERE due_at IS NOT NULL GROUP BY 1) c USING (service)
		FULL JOIN (SELECT service, count(*) AS dead FROM center.failed_events WHERE retry_at IS NULL GROUP BY 1) d USING (service)`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	workloads := map[string]Workload{}
	for rows.Next() {
		var service string
		var w Workload
		if err := rows.Scan(&service, &w.Tasks, &w.UnansweredCommands, &w.OldestUnansweredSeconds, &w.DeadLetters); err != nil {
			return nil, err
		}
		workloads[service] = w
	}
	return workloads, rows.Err()
}
