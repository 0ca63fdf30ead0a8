package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// storeHistory runs one real import, and stores copies of its row in the center:
// perUser for each user, interleaved in time, a twentieth of them cancelled.
func (s *site) storeHistory(ctx context.Context, users []tasks.Actor, perUser int) error {
	file, err := s.writeLines("lines", 1000)
	if err != nil {
		return err
	}
	if _, err := s.timeImport(ctx, file.importing("")); err != nil {
		return err
	}
	var ids, keys []string
	for _, actor := range users {
		ids, keys = append(ids, actor.ID), append(keys, store.UserKey(actor))
	}
	if _, err := s.db.Exec(ctx, `
		WITH model AS (DELETE FROM center.tasks RETURNING *, state::text AS text)
		INSERT INTO center.tasks (id, tenant_key, user_key, created_at, finished_at, seq, service, definition, kind, status, search, state)
		SELECT copy.id, tenant_key, ($2::uuid[])[who], copy.at, copy.at, seq, service, definition, kind, copy.status, search,
			replace(replace(replace(text, model.id::text, copy.id::text),
				to_json($4::text)::text, to_json(($1::text[])[who])::text), '"COMPLETED"', to_json(copy.status)::text)::json
		FROM model, generate_series(0, $3::int * cardinality($1::text[]) - 1) n, LATERAL (SELECT
			lpad(to_hex(n + 1), 32, '0')::uuid AS id,
			n % cardinality($1::text[]) + 1 AS who,
			now() - interval '30 days' + n * interval '1 second' AS at,
			CASE WHEN n / cardinality($1::text[]) % 20 = 19 THEN 'CANCELLED' ELSE 'COMPLETED' END AS status) copy`,
		ids, keys, perUser, clerk.ID); err != nil {
		return err
	}
	return s.exec(ctx, "VACUUM ANALYZE center.tasks", "CHECKPOINT")
}

func historyOf(perUser int) rest.Summary {
	return rest.Summary{Completed: int64(perUser - perUser/20), Cancelled: int64(perUser / 20)}
}

func benchList(ctx context.Context, s *site) ([]finding, error) {
	const perUser, page, limit = 1000, 50, 20 * time.Millisecond
	users := make([]tasks.Actor, s.scaled(1000, 2))
	for i := range users {
		users[i] = user(clerk.Tenant, fmt.Sprint("user-", i))
	}
	if err := s.storeHistory(ctx, users, perUser); err != nil {
		return nil, err
	}
	var lists, summaries []time.Duration
	peak, err := s.withStack(ctx, budget, func(ctx context.Context, st *stack) error {
		// Each user asks once, so no answer is warm from an earlier one.
		for _, i := range rand.Perm(len(users)) {
			c := st.as(users[i])
			began := time.Now()
			items, err := rest.Collect(c.Tasks(ctx, url.Values{"limit": {strconv.Itoa(page)}}), page)
			if err != nil {
				return err
			}
			listed := time.Now()
			counts, err := c.summary(ctx)
			lists, summaries = append(lists, listed.Sub(began)), append(summaries, time.Since(listed))
			if err := errors.Join(err, same("listed tasks", len(items), page), same("summary", counts, historyOf(perUser))); err != nil {
				return err
			}
			if err := same("a listed task's user", items[0].CreatedBy.ID, users[i].ID); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	stored := fmt.Sprintf("%s tasks stored for %s users", count(perUser*len(users)), count(len(users)))
	return []finding{latency(fmt.Sprintf("a list of %d, %s", page, stored), lists, peak, limit), latency("the summary, likewise", summaries, peak, limit)}, nil
}
