package main

import (
	"context"
	"os"
	"strconv"
	"time"

	"github.com/hibiken/asynq"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
)

// The peers are set not to wait for their own timers: by default River fetches
// once in 100 ms, and asynq rests for a second when its queue runs dry.
const (
	peerPoll     = 20 * time.Millisecond
	asynqWorkers = 8
)

func workRiver(ctx context.Context, concurrency string) error {
	maxWorkers, err := strconv.Atoi(concurrency)
	if err != nil {
		return err
	}
	// River fetches once in a cooldown, and no more jobs than it has idle workers.
	cooldown := max(peerPoll*time.Duration(maxWorkers)/1000, river.FetchCooldownMin)
	pool, err := pgxpool.New(ctx, os.Getenv("TASKS_DATABASE_URL"))
	if err != nil {
		return err
	}
	defer pool.Close()
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[workload.EmptyJob]) error { return nil }))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: maxWorkers}},
		FetchCooldown: cooldown, FetchPollInterval: peerPoll,
	})
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	<-client.Stopped()
	return nil
}

func workAsynq(ctx context.Context) error {
	redis, err := asynq.ParseRedisURI(os.Getenv("TASKS_REDIS_URL"))
	if err != nil {
		return err
	}
	server := asynq.NewServer(redis, asynq.Config{Concurrency: asynqWorkers, TaskCheckInterval: peerPoll})
	if err := server.Start(asynq.HandlerFunc(func(context.Context, *asynq.Task) error { return nil })); err != nil {
		return err
	}
	<-ctx.Done()
	server.Shutdown()
	return nil
}
