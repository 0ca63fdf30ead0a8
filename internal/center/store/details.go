package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// The kinds of detail.
const (
	kindLog   = "log"
	kindBatch = "batch"
	kindError = "error"
)

// DetailCursor is a position among a task's details of one kind: the row number of
// an error, the event's number, and the index within the event. The zero value
// comes before them all.
type DetailCursor [3]int64

// Detail is a log line, a batch or a rejected row.
type Detail[T any] struct {
	Cursor DetailCursor
	Body   T
}

// Logs returns up to limit lines of a task's log.
func (s *Store) Logs(ctx context.Context, taskID string, after DetailCursor, limit int) ([]Detail[wire.LogLine], error) {
	return details[wire.LogLine](ctx, s, taskID, kindLog, after, limit)
}

// Batches returns up to limit of a task's batches that still count.
func (s *Store) Batches(ctx context.Context, taskID string, after DetailCursor, limit int) ([]Detail[wire.Batch], error) {
	return details[wire.Batch](ctx, s, taskID, kindBatch, after, limit)
}

// Errors returns all the listed rejected rows that still count, by row.
func (s *Store) Errors(ctx context.Context, taskID string) ([]Detail[tasks.RowError], error) {
	return details[tasks.RowError](ctx, s, taskID, kindError, DetailCursor{}, wire.MaxListedErrors)
}

func details[T any](ctx context.Context, s *Store, taskID, kind string, after DetailCursor, limit int) ([]Detail[T], error) {
	scan := func(row pgx.CollectableRow) (d Detail[T], err error) {
		err = row.Scan(&d.Cursor[0], &d.Cursor[1], &d.Cursor[2], &d.Body)
		return d, err
	}
	return collect(ctx, s.pool, scan, `SELECT rank, seq, place, body FROM center.details
		WHERE task_id = $1 AND kind = $2 AND (rank, seq, place) > ($3::bigint, $4::bigint, $5::bigint)
			AND (kind = 'log' OR seq >= (SELECT rows_since FROM center.tasks WHERE id = $1))
		ORDER BY rank, seq, place LIMIT $6`, taskID, kind, after[0], after[1], after[2], limit)
}

// detailRows gathers the details of many events, column by column.
type detailRows struct {
	taskIDs, kinds, bodies []string
	ranks, seqs, places    []int64
	err                    error
}

func (d *detailRows) addEvent(event *wire.Event) {
	for place, line := range event.Logs {
		d.add(event, kindLog, 0, place, line)
	}
	for place, batch := range event.Batches {
		d.add(event, kindBatch, 0, place, batch)
	}
	for place, rejected := range event.Errors {
		d.add(event, kindError, max(rejected.Row, 0), place, rejected)
	}
}

func (d *detailRows) add(event *wire.Event, kind string, rank int64, place int, body any) {
	encoded, err := toJSON(body)
	if err != nil {
		d.err = err
	}
	d.taskIDs, d.kinds, d.bodies = append(d.taskIDs, event.TaskID), append(d.kinds, kind), append(d.bodies, encoded)
	d.ranks, d.seqs, d.places = append(d.ranks, rank), append(d.seqs, event.Seq), append(d.places, int64(place))
}

func queueDetails(batch *pgx.Batch, events []*wire.Event) error {
	var d detailRows
	for _, event := range events {
		if event.Task != nil {
			d.addEvent(event)
		}
	}
	if len(d.taskIDs) > 0 {
		batch.Queue(`INSERT INTO center.details (task_id, kind, rank, seq, place, body)
			SELECT * FROM unnest($1::uuid[], $2::text[], $3::bigint[], $4::bigint[], $5::bigint[], $6::text[]::json[])
			ON CONFLICT DO NOTHING`, d.taskIDs, d.kinds, d.ranks, d.seqs, d.places, d.bodies)
	}
	return d.err
}
