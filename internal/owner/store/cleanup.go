package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// CleanupJob is the work that follows one end of one task: tidying its files and
// calling OnEnd. The jobs are in table tasks.endings.
type CleanupJob struct {
	ID          int64
	Task        tasks.Task
	TraceParent string
	Tries       int
	// Failed is set once a try has returned an error.
	Failed bool
}

// ReserveCleanup takes the job that has been due longest, and hides it from other
// workers for the given time. It returns nil if none is due.
func ReserveCleanup(ctx context.Context, db postgres.DB, service string, reservation time.Duration) (*CleanupJob, error) {
	jobs, err := postgres.Collect(ctx, db, pgx.RowToAddrOfStructByPos[CleanupJob], `
		UPDATE tasks.endings SET tries = tries + 1, due_at = now() + make_interval(secs => $2)
		WHERE id = (
			SELECT id FROM tasks.endings WHERE service = $1 AND due_at <= now()
			ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING id, task, trace, tries, failed`, service, reservation.Seconds())
	if len(jobs) == 0 {
		return nil, err
	}
	return jobs[0], err
}

// PostponeCleanup sets when the job is next due, and stores its Failed flag.
func PostponeCleanup(ctx context.Context, db postgres.DB, job *CleanupJob, delay time.Duration) error {
	_, err := db.Exec(ctx, `UPDATE tasks.endings SET due_at = now() + make_interval(secs => $2), failed = failed OR $3 WHERE id = $1`,
		job.ID, delay.Seconds(), job.Failed)
	return err
}

// DeleteCleanup reports false if another worker finished the job first.
func DeleteCleanup(ctx context.Context, db postgres.DB, id int64) (bool, error) {
	deleted, err := postgres.Affected(ctx, db, `DELETE FROM tasks.endings WHERE id = $1`, id)
	return deleted == 1, err
}
