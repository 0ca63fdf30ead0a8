package dispatch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hibiken/asynq"
	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Queue is a service's asynq queue. Its messages only say which task to look at.
type Queue struct {
	name      string
	redis     *redis.Client
	client    *asynq.Client
	inspector *asynq.Inspector
}

// NewQueue borrows the Redis client.
func NewQueue(client *redis.Client, service string) *Queue {
	return &Queue{
		name: service, redis: client,
		client: asynq.NewClientFromRedisClient(client), inspector: asynq.NewInspectorFromRedisClient(client),
	}
}

// Each dispatch has its own id: asynq refuses one that it still has in any state.
func messageID(message wire.Dispatch) string {
	return fmt.Sprintf("%s:%d", message.TaskID, message.Number)
}

func (q *Queue) enqueue(ctx context.Context, definition string, message wire.Dispatch, timeout time.Duration) error {
	payload, err := wire.Encode(&message)
	if err != nil {
		return err
	}
	// The engine keeps the task's time, so asynq's own limit is set beyond it.
	// Retries are spare, or asynq would archive the messages of a dead worker.
	_, err = q.client.EnqueueContext(ctx, asynq.NewTask(definition, payload),
		asynq.Queue(q.name), asynq.TaskID(messageID(message)), asynq.Timeout(timeout+time.Hour), asynq.MaxRetry(3))
	if errors.Is(err, asynq.ErrTaskIDConflict) {
		return nil
	}
	return err
}

// Register lists the queue for asynqmon and the inspector. A live asynq client
// does that only once, which a wipe of Redis undoes.
func (q *Queue) Register(ctx context.Context) error {
	return q.redis.SAdd(ctx, "asynq:queues", q.name).Err()
}

// pending reports whether a worker is still going to get the message.
func (q *Queue) pending(message wire.Dispatch) (bool, error) {
	info, err := q.inspector.GetTaskInfo(q.name, messageID(message))
	if errors.Is(err, asynq.ErrTaskNotFound) || errors.Is(err, asynq.ErrQueueNotFound) {
		return false, nil
	}
	return err == nil && info.State == asynq.TaskStatePending, err
}

// drop is best effort: a stale message that stays is ignored when it comes up.
func (q *Queue) drop(message wire.Dispatch) { _ = q.inspector.DeleteTask(q.name, messageID(message)) }
