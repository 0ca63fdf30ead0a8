package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// crowd is a tenant that keeps every slot busy. It imports for several companies,
// so that its tasks seldom wait for one another's rows.
type crowd struct {
	clients  []*client
	launches []rest.Launch
}

// benchFairness does not scale the crowd's file, whose imports must be long.
func benchFairness(ctx context.Context, s *site) ([]finding, error) {
	const limit = 5 * time.Second
	queued := s.scaled(1000, 10)
	long, err := s.writeLines("long", million)
	if err != nil {
		return nil, err
	}
	short, err := s.writeLines("short", 5000)
	if err != nil {
		return nil, err
	}
	times := make([]time.Duration, s.Reps+2)
	peak, err := s.withStack(ctx, budget, func(ctx context.Context, st *stack) error {
		crowd, err := gatherCrowd(ctx, st, long)
		if err != nil {
			return err
		}
		newcomer, err := st.as(clerk).listen(ctx)
		if err != nil {
			return err
		}
		upload, err := newcomer.upload(ctx, short.path)
		if err != nil {
			return err
		}
		for i := range times {
			if err := s.fillSlots(ctx, crowd, queued); err != nil {
				return err
			}
			seen, err := newcomer.follow(ctx, short.importing(upserting).launch(upload))
			if err != nil {
				return err
			}
			times[i] = seen.toRunning
		}
		return s.expect(ctx, short.good.Rows, `SELECT count(*) FROM budget.lines WHERE tenant <> 'crowd'`)
	})
	if err != nil {
		return nil, err
	}
	worst := slices.Max(times)
	return []finding{{
		work:    "a tenant's start, while another fills every slot and has " + count(queued) + " imports queued",
		product: fmt.Sprintf("worst %s, median %s, of %d", duration(worst), duration(median(times)), len(times)),
		memory:  peak, targets: []target{judge(worst <= limit, "≤ %s", duration(limit))},
	}}, nil
}

func gatherCrowd(ctx context.Context, st *stack, file lineFile) (crowd, error) {
	var c crowd
	for i := range launchers {
		actor := user("crowd", "clerk")
		actor.Company = fmt.Sprint("company-", i)
		client := st.as(actor)
		upload, err := client.upload(ctx, file.path)
		if err != nil {
			return c, err
		}
		c.clients, c.launches = append(c.clients, client), append(c.launches, file.importing(upserting).launch(upload))
	}
	return c, nil
}

// fillSlots launches until the crowd holds every slot and has enough tasks waiting.
func (s *site) fillSlots(ctx context.Context, c crowd, queued int) error {
	slots, err := s.slots()
	if err != nil {
		return err
	}
	return until(ctx, "one tenant to fill every slot", func() (bool, error) {
		var held, waiting, failed int
		if err := s.db.QueryRow(ctx, `
			SELECT count(lease_until), count(*) FILTER (WHERE lease_until IS NULL AND status IN ('PENDING', 'RUNNING')),
				count(*) FILTER (WHERE status = 'FAILED')
			FROM tasks.runs WHERE tenant = 'crowd'`).Scan(&held, &waiting, &failed); err != nil {
			return false, err
		}
		if failed > 0 || held >= slots && waiting >= queued {
			return true, same("failed imports", failed, 0)
		}
		return false, inParallel(ctx, queued+slots-held-waiting, func(ctx context.Context, i int) error {
			_, err := c.clients[i%launchers].Launch(ctx, c.launches[i%launchers])
			return err
		})
	})
}

// slots is the worker's concurrency, as its settings give it.
func (s *site) slots() (int, error) {
	config, err := env.ParseAsWithOptions[tasks.Config](env.Options{Environment: env.ToMap(s.Set), DefaultValueTagName: "default"})
	return config.Concurrency, err
}
