package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker/enqueue"
)

// benchChildren times empty processes until the center shows them completed: once
// launched one after the other, and once as the children of a parent.
func benchChildren(ctx context.Context, s *site) ([]finding, error) {
	n := s.scaled(1000, 20)
	timed := func(name string, tasksMade int, launches []tasks.Launch) contender {
		return contender{name, func(ctx context.Context) (measured sample, err error) {
			if err := s.reset(ctx, `TRUNCATE tasks.runs, tasks.outbox, tasks.endings, center.tasks, center.tallies, center.details, center.commands`); err != nil {
				return measured, err
			}
			measured.memory, err = s.withStack(ctx, emptyOwner, func(ctx context.Context, st *stack) error {
				queue, err := enqueue.New(ctx, tasks.Config{DatabaseURL: s.databaseURL(), RedisURL: s.redis.URL(), BlobURL: s.blobURL()}, workload.Service)
				if err != nil {
					return err
				}
				defer queue.Close()
				began := time.Now()
				for _, launch := range launches {
					if _, err := queue.Launch(ctx, clerk, launch); err != nil {
						return err
					}
				}
				c := st.as(clerk)
				err = until(ctx, "the tasks to complete", func() (bool, error) {
					counts, err := c.summary(ctx)
					if err != nil {
						return false, err
					}
					return int(counts.Completed) == tasksMade, same("failed tasks", counts.Failed, 0)
				})
				measured.took = time.Since(began)
				return err
			})
			return measured, err
		}}
	}
	results, err := inTurn(ctx, s.Reps,
		timed("alone", n, slices.Repeat([]tasks.Launch{workload.Empty.With(tasks.None{})}, n)),
		timed("as children", n+1, []tasks.Launch{workload.Parent.With(workload.Family{Children: n})}))
	if err != nil {
		return nil, err
	}
	ratio := results[1].over(results[0])
	return []finding{{
		work:      fmt.Sprintf("a parent of %s empty children", count(n)),
		reference: "the same tasks launched alone, " + rate(n, results[0]), product: rate(n, results[1]),
		ratio: ratio, memory: results[1].peak(), targets: []target{atMost(ratio, 1.5)},
	}}, nil
}
