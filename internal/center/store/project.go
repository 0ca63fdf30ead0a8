package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Change names a task that may have changed, and those who may be watching it.
type Change struct {
	TaskID string `json:"id"`
	Tenant Key    `json:"tenant"`
	User   Key    `json:"user"`
}

// ChangeOf names a task.
func ChangeOf(task *tasks.Task) Change {
	return Change{TaskID: task.ID, Tenant: TenantKey(task.Actor), User: UserKey(task.Actor)}
}

// Project stores events, which may come in any order and any number of times.
// It returns every task that they mention, changed or not, because an event may be
// redelivered after a replica stored it and died before announcing it.
func (s *Store) Project(ctx context.Context, events []*wire.Event) ([]Change, error) {
	var changes []Change
	var stateful []*wire.Event
	var bare []*wire.Event
	for _, event := range events {
		if event.Task != nil {
			stateful = append(stateful, event)
		} else {
			bare = append(bare, event)
		}
	}
	if len(stateful) > 0 {
		batch := &pgx.Batch{}
		err := queueWebhookDeliveries(batch, stateful)
		if err != nil {
			return nil, err
		}
		if changes, err = s.queueStates(batch, stateful); err != nil {
			return nil, err
		}
		queueRelatives(batch, stateful, &changes)
		queueScheduled(batch, stateful)
		queueParents(batch, stateful, &changes)
		for _, event := range stateful {
			if err := queueSharing(batch, event.Task); err != nil {
				return nil, err
			}
		}
		if err := s.send(ctx, batch, stateful); err != nil {
			return nil, err
		}
	}
	// These cannot take their locks in the one ordered statement that the others
	// share, so they get a transaction of their own.
	if len(bare) > 0 {
		batch := &pgx.Batch{}
		queueLocks(batch, bare, &changes)
		if err := s.send(ctx, batch, bare); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// send adds the events' details and answers to a batch that has locked their
// tasks, and runs it as one transaction in one round trip.
func (s *Store) send(ctx context.Context, batch *pgx.Batch, events []*wire.Event) error {
	if err := queueDetails(batch, events); err != nil {
		return err
	}
	if err := queueAnswers(batch, events); err != nil {
		return err
	}
	return s.pool.SendBatch(ctx, batch).Close()
}

func queueLocks(batch *pgx.Batch, events []*wire.Event, changes *[]Change) {
	ids := make([]string, len(events))
	for i, event := range events {
		ids[i] = event.TaskID
	}
	batch.Queue(`SELECT id::text, tenant_key::text, user_key::text FROM center.tasks t
		WHERE id = ANY($1::uuid[]) ORDER BY t.id FOR UPDATE`, ids).Query(func(rows pgx.Rows) (err error) {
		*changes, err = pgx.AppendRows(*changes, rows, pgx.RowToStructByPos[Change])
		return err
	})
}

// queueStates keeps each task's highest event. The statement locks every task,
// also one that it leaves alone.
func (s *Store) queueStates(batch *pgx.Batch, events []*wire.Event) ([]Change, error) {
	highest := make(map[string]*wire.Event, len(events))
	for _, event := range events {
		if other := highest[event.TaskID]; other == nil || event.Seq > other.Seq {
			highest[event.TaskID] = event
		}
	}
	ids := slices.Sorted(maps.Keys(highest))
	changes := make([]Change, len(ids))
	var tenants, users, subjects, links, uploads, services, definitions, kinds, statuses, searches, states []string
	var seqs, rowsSince []int64
	var created []time.Time
	var finished []*time.Time
	for i, id := range ids {
		event, task := highest[id], highest[id].Task
		row, err := s.rowOf(task)
		if err != nil {
			return nil, err
		}
		changes[i] = ChangeOf(task)
		tenants, users, subjects = append(tenants, changes[i].Tenant), append(users, changes[i].User), append(subjects, row.subjectKey)
		links, uploads = append(links, row.linkedTo), append(uploads, row.uploadID)
		services, definitions = append(services, storable(task.Service)), append(definitions, storable(task.Definition))
		kinds, statuses = append(kinds, storable(string(task.Kind))), append(statuses, string(task.Status))
		searches, states = append(searches, row.search), append(states, row.state)
		seqs, rowsSince = append(seqs, event.Seq), append(rowsSince, event.RowsSince)
		created, finished = append(created, task.CreatedAt), append(finished, row.finishedAt)
	}
	batch.Queue(`INSERT INTO center.tasks AS t (id, tenant_key, user_key, subject_key, linked_to, upload_id,
			service, definition, kind, status, search, state, seq, rows_since, created_at, finished_at)
		SELECT id, tenant, usr, nullif(subject, '')::uuid, nullif(link, '')::uuid, nullif(upload, '')::uuid,
			service, definition, kind, status, search, state::json, seq, rows_since, created, finished
		FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[], $9::text[],
			$10::text[], $11::text[], $12::text[], $13::bigint[], $14::bigint[], $15::timestamptz[], $16::timestamptz[])
			AS e (id, tenant, usr, subject, link, upload, service, definition, kind, status, search, state, seq, rows_since, created, finished)
		ON CONFLICT (id) DO UPDATE SET
			state = excluded.state, status = excluded.status, search = excluded.search, finished_at = excluded.finished_at,
			seq = excluded.seq, rows_since = excluded.rows_since, version = t.version + 1, subject_key = excluded.subject_key,
			upload_id = CASE WHEN t.listing <> 'withdrawn' THEN excluded.upload_id END,
			listing = CASE WHEN t.listing = 'dismissed' AND excluded.finished_at IS NULL THEN 'listed' ELSE t.listing END
		WHERE excluded.seq > t.seq AND (excluded.user_key, excluded.service) = (t.user_key, t.service)`,
		ids, tenants, users, subjects, links, uploads, services, definitions, kinds, statuses, searches, states, seqs, rowsSince, created, finished)
	return changes, nil
}

// queueAnswers gives each command its first answer, and records those that the
// owner's own client applied.
func queueAnswers(batch *pgx.Batch, events []*wire.Event) error {
	var taskIDs, ids, commands, byIDs, byNames, refusals, commanded, refusedLaunches []string
	var requested, answered []time.Time
	var inline []bool
	seen := map[[2]string]bool{}
	for _, event := range events {
		for _, answer := range event.Answers {
			key := [2]string{event.TaskID, answer.CommandID}
			if seen[key] {
				continue
			}
			seen[key] = true
			refusal, err := toJSON(answer.Refusal)
			if err != nil {
				return err
			}
			taskIDs, ids = append(taskIDs, event.TaskID), append(ids, answer.CommandID)
			commands, refusals = append(commands, storable(string(answer.Command))), append(refusals, refusal)
			byIDs, byNames = append(byIDs, storable(answer.ByID)), append(byNames, storable(answer.ByName))
			requested, answered, inline = append(requested, answer.RequestedAt), append(answered, event.At), append(inline, answer.Inline)
			if answer.Command != tasks.CommandLaunch {
				commanded = append(commanded, event.TaskID)
			} else if answer.Refusal != nil {
				refusedLaunches = append(refusedLaunches, event.TaskID)
			}
		}
	}
	if len(ids) > 0 {
		batch.Queue(`INSERT INTO center.commands AS c (task_id, id, service, command, by_id, by_name, requested_at, answered_at, refusal, inline)
			SELECT task_id, id, service, command, by_id, by_name, requested, answered, nullif(refusal, 'null')::json, inline
			FROM unnest($1::uuid[], $2::uuid[], $3::text[], $4::text[], $5::text[], $6::timestamptz[], $7::timestamptz[], $8::text[], $9::boolean[])
				AS a (task_id, id, command, by_id, by_name, requested, answered, refusal, inline),
				LATERAL (SELECT service FROM center.tasks t WHERE t.id = a.task_id LIMIT 1) known
			ON CONFLICT (task_id, id) DO UPDATE SET answered_at = excluded.answered_at, refusal = excluded.refusal,
				inline = excluded.inline, due_at = NULL, request = NULL
			WHERE c.answered_at IS NULL`, taskIDs, ids, commands, byIDs, byNames, requested, answered, refusals, inline)
	}
	if len(commanded) > 0 {
		batch.Queue(`UPDATE center.tasks t SET version = version + 1, asked = (
				SELECT command FROM center.commands WHERE task_id = t.id AND answered_at IS NULL AND command <> 'launch'
				ORDER BY position DESC LIMIT 1)
			WHERE id = ANY($1::uuid[]) AND asked IS NOT NULL`, commanded)
	}
	if len(refusedLaunches) > 0 {
		batch.Queue(`UPDATE center.tasks SET listing = 'withdrawn', version = version + 1,
				awaited_until = NULL, idempotency_key = NULL, upload_id = NULL
			WHERE id = ANY($1::uuid[]) AND awaited_until > now()`, refusedLaunches)
		queueWithdrawnDeliveries(batch, refusedLaunches)
	}
	return nil
}
