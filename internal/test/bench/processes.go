package main

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hibiken/asynq"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker/enqueue"
)

const (
	launchers = 8
	// River is usually given many workers. Task Center has as many slots as there are launchers.
	riverWorkers = 1000
)

func benchProcesses(ctx context.Context, s *site) ([]finding, error) {
	n := s.scaled(20_000, 100)
	migrator, err := rivermigrate.New(riverpgxv5.New(s.db), nil)
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}
	fromEmpty := func(name string, run func(context.Context, int) (sample, error)) contender {
		return contender{name, func(ctx context.Context) (sample, error) {
			if err := s.redisClient.FlushAll(ctx).Err(); err != nil {
				return sample{}, err
			}
			if err := s.reset(ctx, `TRUNCATE river_job, tasks.runs, tasks.outbox, tasks.endings,
				center.tasks, center.tallies, center.details, center.commands`); err != nil {
				return sample{}, err
			}
			return run(ctx, n)
		}}
	}
	results, err := inTurn(ctx, s.Reps,
		fromEmpty("River", s.river(riverWorkers)), fromEmpty("asynq", s.runAsynq), fromEmpty(product, s.runProcesses),
		fromEmpty("River, few workers", s.river(launchers)))
	if err != nil {
		return nil, err
	}
	manyRivers, bare, ours, fewRivers := results[0], results[1], results[2], results[3]
	ratio := manyRivers.over(ours)
	return []finding{{
		work:      fmt.Sprintf("%s empty processes from %d goroutines", count(n), launchers),
		reference: fmt.Sprintf("River with %s workers, %s (bare asynq, %s)", count(riverWorkers), rate(n, manyRivers), rate(n, bare)), product: rate(n, ours),
		ratio: ratio, memory: ours.peak(), targets: []target{atLeast(ratio, 0.5)},
	}, {
		work:      "the same at equal concurrency",
		reference: fmt.Sprintf("River with %d workers, %s", launchers, rate(n, fewRivers)), product: rate(n, ours),
		ratio: fewRivers.over(ours), memory: ours.peak(),
	}}, nil
}

// throughput times n launches until all are recorded as completed. One more goes
// first, untimed, to show that the worker is up.
func throughput(ctx context.Context, n int, launch func(context.Context) error, completed func() (int, error)) (time.Duration, error) {
	var total int
	run := func(n int) error {
		if err := inParallel(ctx, n, func(ctx context.Context, _ int) error { return launch(ctx) }); err != nil {
			return err
		}
		total += n
		return until(ctx, "the jobs to complete", func() (bool, error) {
			done, err := completed()
			if err != nil || done < total {
				return false, err
			}
			return true, same("completed jobs", done, total)
		})
	}
	if err := run(1); err != nil {
		return 0, err
	}
	began := time.Now()
	err := run(n)
	return time.Since(began), err
}

// inParallel shares n calls among the launchers.
func inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range launchers {
		group.Go(func() (err error) {
			for i := int(next.Add(1)) - 1; i < n && err == nil; i = int(next.Add(1)) - 1 {
				err = do(ctx, i)
			}
			return err
		})
	}
	return group.Wait()
}

// runProcesses counts a task once the center shows it completed.
func (s *site) runProcesses(ctx context.Context, n int) (measured sample, err error) {
	owner := emptyOwner
	owner.env = []string{fmt.Sprint("TASKS_CONCURRENCY=", launchers)}
	measured.memory, err = s.withStack(ctx, owner, func(ctx context.Context, st *stack) error {
		queue, err := enqueue.New(ctx, tasks.Config{DatabaseURL: s.databaseURL(), RedisURL: s.redis.URL(), BlobURL: s.blobURL()}, workload.Service)
		if err != nil {
			return err
		}
		defer queue.Close()
		c := st.as(clerk)
		measured.took, err = throughput(ctx, n, func(ctx context.Context) error {
			_, err := queue.Launch(ctx, clerk, workload.Empty.With(tasks.None{}))
			return err
		}, func() (int, error) {
			counts, err := c.summary(ctx)
			if err != nil {
				return 0, err
			}
			return int(counts.Completed), same("failed tasks", counts.Failed, 0)
		})
		return err
	})
	return measured, err
}

func (s *site) river(workers int) func(context.Context, int) (sample, error) {
	return func(ctx context.Context, n int) (sample, error) { return s.runRiver(ctx, n, workers) }
}

func (s *site) runRiver(ctx context.Context, n, workers int) (measured sample, err error) {
	pool, err := pgxpool.New(ctx, fmt.Sprint(s.databaseURL(), "&pool_max_conns=", launchers))
	if err != nil {
		return measured, err
	}
	defer pool.Close()
	queue, err := river.NewClient(riverpgxv5.New(pool), &river.Config{})
	if err != nil {
		return measured, err
	}
	_, err = s.withProgram(ctx, program{name: "river", argv: []string{"helper", "river", strconv.Itoa(workers)}}, func(ctx context.Context) (err error) {
		measured.took, err = throughput(ctx, n, func(ctx context.Context) error {
			_, err := queue.Insert(ctx, workload.EmptyJob{}, nil)
			return err
		}, func() (done int, err error) {
			err = s.db.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE state = 'completed'`).Scan(&done)
			return done, err
		})
		return err
	})
	return measured, err
}

func (s *site) runAsynq(ctx context.Context, n int) (measured sample, err error) {
	queue, inspector := asynq.NewClientFromRedisClient(s.redisClient), asynq.NewInspectorFromRedisClient(s.redisClient)
	_, err = s.withProgram(ctx, program{name: "asynq", argv: []string{"helper", "asynq"}}, func(ctx context.Context) (err error) {
		measured.took, err = throughput(ctx, n, func(ctx context.Context) error {
			_, err := queue.EnqueueContext(ctx, asynq.NewTask(workload.EmptyJob{}.Kind(), nil))
			return err
		}, func() (int, error) {
			info, err := inspector.GetQueueInfo("default")
			if err != nil {
				return 0, err
			}
			return info.ProcessedTotal, same("failed jobs", info.FailedTotal, 0)
		})
		return err
	})
	return measured, err
}
