package worker

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/owner/engine"
	"github.com/taskcenter-go/taskcenter/internal/owner/supervise"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const queuePollEvery = 20 * time.Millisecond

// startServer takes messages from the service's queue. The handler always
// succeeds: outcomes and retries live in Postgres, and the sweep dispatches
// again any task whose message came to nothing.
func startServer(client *redis.Client, e *engine.Engine) (*asynq.Server, error) {
	server := asynq.NewServerFromRedisClient(client, asynq.Config{
		Concurrency:       e.Config.Concurrency,
		Queues:            map[string]int{e.Service.Name: 1},
		TaskCheckInterval: queuePollEvery,
		ShutdownTimeout:   time.Second,
		Logger:            asynqLogger{e.Logger.With("library", "asynq")},
		LogLevel:          asynq.WarnLevel,
	})
	// asynq frees a slot when it loses Redis, though the handler goes on.
	slots := make(chan struct{}, e.Config.Concurrency)
	return server, server.Start(asynq.HandlerFunc(func(ctx context.Context, task *asynq.Task) error {
		slots <- struct{}{}
		defer func() { <-slots }()
		free := make(chan struct{})
		freeSlot := sync.OnceFunc(func() { close(free) })
		go func() {
			defer freeSlot()
			execute(ctx, e, task.Payload(), freeSlot)
		}()
		<-free
		return nil
	}))
}

func execute(ctx context.Context, e *engine.Engine, payload []byte, completing func()) {
	var message wire.Dispatch
	err := wire.Decode(payload, &message)
	if err == nil {
		err = supervise.Recover(func() error { return e.Execute(ctx, message, completing) })
	}
	if err != nil {
		e.Logger.ErrorContext(ctx, "a queue message is left to the sweep", "task_id", message.TaskID, "error", err)
	}
}

type asynqLogger struct{ logger *slog.Logger }

func (l asynqLogger) Debug(args ...any) { l.logger.Debug(fmt.Sprint(args...)) }
func (l asynqLogger) Info(args ...any)  { l.logger.Info(fmt.Sprint(args...)) }
func (l asynqLogger) Warn(args ...any)  { l.logger.Warn(fmt.Sprint(args...)) }
func (l asynqLogger) Error(args ...any) { l.logger.Error(fmt.Sprint(args...)) }
func (l asynqLogger) Fatal(args ...any) { l.Error(args...) }
