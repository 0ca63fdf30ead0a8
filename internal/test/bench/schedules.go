package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func benchSchedules(ctx context.Context, s *site) ([]finding, error) {
	// The allowance is for the background loops, which do not tick equally often in two runs.
	const limit, allowance = time.Minute, 1.2
	stored, due, hold := s.scaled(10_000, 100), s.scaled(1000, 10), time.Duration(s.scaled(8, 2))*time.Second
	without, err := s.idleTransactions(ctx, hold)
	if err != nil {
		return nil, err
	}
	if err := s.storeSchedules(ctx, stored); err != nil {
		return nil, err
	}
	with, err := s.idleTransactions(ctx, hold)
	if err != nil {
		return nil, err
	}
	var launched, completed time.Duration
	peak, err := s.withStack(ctx, emptyOwner, func(ctx context.Context, _ *stack) error {
		// All fall due at the same moment, which is the worst way to share a minute.
		began := time.Now()
		if _, err := s.db.Exec(ctx, `UPDATE center.schedules SET next_at = $1 WHERE id IN (SELECT id FROM center.schedules ORDER BY random() LIMIT $2)`,
			began, due); err != nil {
			return err
		}
		return until(ctx, "the scheduled tasks to complete", func() (bool, error) {
			var made, ended int
			err := s.db.QueryRow(ctx, `SELECT count(*), count(finished_at) FROM center.tasks`).Scan(&made, &ended)
			if completed = time.Since(began); launched == 0 && made >= due {
				launched = completed
			}
			return ended >= due, err
		})
	})
	if err == nil {
		err = errors.Join(s.expect(ctx, int64(due), `SELECT count(*) FROM tasks.runs`),
			s.expect(ctx, int64(due), `SELECT count(DISTINCT schedule_id) FROM center.tasks WHERE status = 'COMPLETED'`))
	}
	if err != nil {
		return nil, err
	}
	ratio := float64(with) / float64(without)
	return []finding{{
		work:    fmt.Sprintf("%s of %s schedules fall due at once", count(due), count(stored)),
		product: fmt.Sprintf("launched in %s, completed in %s", duration(launched), duration(completed)),
		memory:  peak, targets: []target{judge(launched <= limit, "≤ %s", duration(limit))},
	}, {
		work:      fmt.Sprintf("an idle center with %s schedules, for %s", count(stored), duration(hold)),
		reference: "no schedules, " + count(without) + " transactions", product: count(with) + " transactions",
		ratio: ratio, targets: []target{atMost(ratio, allowance)},
	}}, nil
}

// idleTransactions counts those of a center that runs alone for a time.
func (s *site) idleTransactions(ctx context.Context, hold time.Duration) (int, error) {
	s.db.Reset()
	before, err := s.transactions(ctx)
	if err != nil {
		return 0, err
	}
	if _, err := s.withCenter(ctx, func(ctx context.Context, _ *stack) error { return sleep(ctx, hold) }); err != nil {
		return 0, err
	}
	after, err := s.transactions(ctx)
	return after - before, err
}

// storeSchedules gives each user ten, none of which is due for a day.
func (s *site) storeSchedules(ctx context.Context, n int) error {
	const perUser = 10
	center, now := store.New(s.db), time.Now()
	if err := inParallel(ctx, n, func(ctx context.Context, i int) error {
		return center.AddSchedule(ctx, &store.Schedule{
			ID: uuid.NewString(), Service: workload.Service.Name, CreatedAt: now, NextAt: new(now.Add(24 * time.Hour)),
			ScheduleState: store.ScheduleState{
				Actor: user(clerk.Tenant, fmt.Sprint("user-", i%(n/perUser))), Cron: "@every 24h", TimeZone: "UTC",
				Launch: wire.Launch{Definition: workload.Empty.Name, Kind: tasks.KindProcess},
			},
		}, 2*perUser)
	}); err != nil {
		return err
	}
	return s.exec(ctx, "VACUUM ANALYZE center.schedules", "CHECKPOINT")
}
