package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// IDsAfter pages through a service's tasks.
func IDsAfter(ctx context.Context, db postgres.DB, service, after string, limit int) ([]string, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[string], `
		SELECT id::text FROM tasks.runs WHERE service = $1 AND id > $2 ORDER BY runs.id LIMIT $3`, service, after, limit)
}

// LastBatches returns up to limit of a task's latest batches, oldest first.
func LastBatches(ctx context.Context, db postgres.DB, taskID string, limit int) ([]wire.Batch, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[wire.Batch], `
		SELECT batch FROM (SELECT * FROM tasks.batches WHERE task_id = $1 ORDER BY seq DESC LIMIT $2) last ORDER BY seq`, taskID, limit)
}

// Answers returns the answers to a task's commands, but for its launch.
func Answers(ctx context.Context, db postgres.DB, taskID string) ([]wire.Answer, error) {
	return postgres.Collect(ctx, db, pgx.RowTo[wire.Answer], `SELECT answer FROM tasks.commands WHERE task_id = $1 ORDER BY id`, taskID)
}
