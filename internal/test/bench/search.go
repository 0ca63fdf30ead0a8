package main

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// benchSearch gives one user all the tasks, so that no other condition narrows a search.
func benchSearch(ctx context.Context, s *site) ([]finding, error) {
	const page, limit = 50, 50 * time.Millisecond
	n, rounds := s.scaled(100_000, 1000), s.scaled(20, 5)
	if err := s.storeHistory(ctx, []tasks.Actor{clerk}, n); err != nil {
		return nil, err
	}
	// Each gets a file name of its own, from its id, which counts from 1.
	if err := s.exec(ctx, `UPDATE center.tasks SET search = search || E'\nledger-' || right(id::text, 6) || '.csv'`,
		"VACUUM FULL center.tasks", "VACUUM ANALYZE center.tasks", "CHECKPOINT"); err != nil {
		return nil, err
	}
	admin := user(clerk.Tenant, "admin")
	admin.Roles = []string{tasks.RoleAdmin}
	var narrow, broad []time.Duration
	peak, err := s.withStack(ctx, budget, func(ctx context.Context, st *stack) error {
		for round := range rounds {
			name := fmt.Sprintf("ledger-%06x", 1+round*n/rounds)
			for _, c := range []*client{st.as(clerk), st.as(admin)} {
				for words, want := range map[string]int{name: 1, "import " + name: 1, fmt.Sprint("nómina", round): 0, "Budget lines": page} {
					began := time.Now()
					items, err := rest.Collect(c.Tasks(ctx, url.Values{"q": {words}, "limit": {strconv.Itoa(page)}}), page)
					if err != nil {
						return err
					}
					if want == page {
						broad = append(broad, time.Since(began))
					} else {
						narrow = append(narrow, time.Since(began))
					}
					if err := same("tasks with "+words, len(items), want); err != nil {
						return err
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return []finding{
		latency(fmt.Sprintf("a search of %s tasks that finds one or none", count(n)), narrow, peak, limit),
		latency("one that matches them all", broad, peak, limit),
	}, nil
}
