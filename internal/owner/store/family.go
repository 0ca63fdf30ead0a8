package store

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/postgres"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// LockFamilies makes the follow-ups and retries of one tenant's imports of one
// definition take turns, until the transaction ends.
func LockFamilies(ctx context.Context, tx postgres.RowQuerier, task *tasks.Task) error {
	key := task.Service + "/" + task.Definition + "/" + task.Actor.Tenant
	return tx.QueryRow(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('tasks.follow/' || $1, 0))::text`, key).Scan(new(string))
}

// Family returns an import and all imports linked to it. Older workers fill in
// only repair_of.
func Family(ctx context.Context, db postgres.RowQuerier, id string) (followup.Family, error) {
	var encoded []byte
	err := db.QueryRow(ctx, `
		WITH RECURSIVE family AS (
			SELECT id, coalesce(follows, repair_of) AS parent FROM tasks.runs WHERE id = $1
			UNION
			SELECT r.id, coalesce(r.follows, r.repair_of) FROM family f
			JOIN tasks.runs r ON r.id = f.parent OR r.follows = f.id OR r.repair_of = f.id)
		SELECT coalesce(json_agg(json_build_object('state', state, 'extra', state_extra)), '[]')::text FROM tasks.runs WHERE id = ANY (ARRAY(SELECT id FROM family))`, id).Scan(&encoded)
	if err != nil {
		return nil, err
	}
	var stored []struct{ State, Extra json.RawMessage }
	if err := json.Unmarshal(encoded, &stored); err != nil {
		return nil, err
	}
	family := make(followup.Family, len(stored))
	for i, row := range stored {
		var run Run
		if err := run.decodeState(row.State, row.Extra); err != nil {
			return nil, err
		}
		family[i] = &run.Task
	}
	slices.SortFunc(family, func(a, b *tasks.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return family, nil
}
