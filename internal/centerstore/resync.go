package centerstore

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Heard is the number of the last event that the center has of a task.
type Heard struct {
	TaskID string
	Seq    int64
}

// HeardAfter pages, by id, through the tasks that a service has spoken of and
// that are on somebody's list.
func (s *Store) HeardAfter(ctx context.Context, service, after string, limit int) ([]Heard, error) {
	rows, err := s.pool.Query(ctx, `
		SELECT id::text, seq FROM center.tasks WHERE id > $2 AND service = $1 AND seq > 0 AND listing <> 'withdrawn'
		ORDER BY tasks.id LIMIT $3`, service, after, limit)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Heard])
}
