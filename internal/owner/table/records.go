package table

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// The kinds of record that a task keeps in tasks.records between its transactions.
const (
	// recordRepeat is numbered by a row, and holds the number of the earlier row with its key.
	recordRepeat = "repeat"
	// recordStaged is numbered by a row that waits for its parent, and holds its cells.
	recordStaged = "staged"
	// recordMissing holds the identities of a page of the rows that a sync's file lacks.
	recordMissing = "missing"
)

type record struct {
	number int64
	data   []byte
}

// onRecords runs a statement under the worker's own role, since a tenant's has no
// rights in schema tasks. Its first two parameters are the task and the kind.
func (s *session) onRecords(ctx context.Context, kind, sql string, visit func(record), args ...any) error {
	var role string
	var batch pgx.Batch
	batch.Queue(`SELECT current_setting('role')`).QueryRow(func(row pgx.Row) error { return row.Scan(&role) })
	batch.Queue(`SET LOCAL role TO DEFAULT`)
	if err := s.conn.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	rows, _ := s.conn.Query(ctx, sql, append([]any{s.task.ID, kind}, args...)...)
	var r record
	if _, err := pgx.ForEachRow(rows, []any{&r.number, &r.data}, func() error { visit(r); return nil }); err != nil {
		return err
	}
	_, err := s.conn.Exec(ctx, `SELECT set_config('role', $1, true)`, role)
	return err
}

func (s *session) addRecords(ctx context.Context, kind string, records []record) error {
	if len(records) == 0 {
		return nil
	}
	return s.onRecords(ctx, kind, `INSERT INTO tasks.records (task_id, kind, number, data) SELECT $1, $2, unnest($3::bigint[]), unnest($4::bytea[])`, nil,
		mapped(records, func(r record) int64 { return r.number }), mapped(records, func(r record) []byte { return r.data }))
}

// eachRecord visits the records numbered from first to last, in order. It must not use the connection.
func (s *session) eachRecord(ctx context.Context, kind string, first, last int64, visit func(record)) error {
	return s.onRecords(ctx, kind, `SELECT number, data FROM tasks.records WHERE task_id = $1 AND kind = $2 AND number BETWEEN $3 AND $4 ORDER BY number`,
		visit, first, last)
}

// findRecords visits the records with the given numbers, in that order.
func (s *session) findRecords(ctx context.Context, kind string, numbers []int64, visit func(record)) error {
	return s.onRecords(ctx, kind, `
		SELECT n, (SELECT data FROM tasks.records WHERE task_id = $1 AND kind = $2 AND number = n)
		FROM unnest($3::bigint[]) WITH ORDINALITY wanted(n, place) ORDER BY place`, visit, numbers)
}

func (s *session) deleteRecords(ctx context.Context, kind string) error {
	return s.onRecords(ctx, kind, `DELETE FROM tasks.records WHERE task_id = $1 AND kind = $2`, nil)
}
