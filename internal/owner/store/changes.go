package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/postgres"
)

// AddChanges stores a compressed block of changes, under the number of its checkpoint.
func AddChanges(ctx context.Context, db postgres.DB, taskID string, number int64, packed []byte) error {
	_, err := db.Exec(ctx, `INSERT INTO tasks.records (task_id, kind, number, data) VALUES ($1, 'change', $2, $3)`, taskID, number, packed)
	return err
}

// ChangesAfter returns a task's first block past a number, or nil.
func ChangesAfter(ctx context.Context, db postgres.DB, taskID string, after int64) (number int64, packed []byte, err error) {
	return findChanges(ctx, db, `number > $2 ORDER BY number`, taskID, after)
}

// ChangesBefore returns a task's last block short of a number, or nil.
func ChangesBefore(ctx context.Context, db postgres.DB, taskID string, before int64) (number int64, packed []byte, err error) {
	return findChanges(ctx, db, `number < $2 ORDER BY number DESC`, taskID, before)
}

func findChanges(ctx context.Context, db postgres.DB, which, taskID string, from int64) (number int64, packed []byte, err error) {
	err = db.QueryRow(ctx, `SELECT number, data FROM tasks.records WHERE task_id = $1 AND kind = 'change' AND `+which+` LIMIT 1`, taskID, from).Scan(&number, &packed)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return number, packed, err
}
