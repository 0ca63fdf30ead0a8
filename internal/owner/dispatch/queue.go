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

// outgoing is a message, with what asynq has to know of its task.
type outgoing struct {
	wire.Dispatch
	definition string
	timeout    time.Duration
}

// enqueue adds messages in order, and returns how many are known to be in the queue.
func (q *Queue) enqueue(ctx context.Context, messages []outgoing) (int, error) {
	if len(messages) > 1 && q.enqueueAtOnce(ctx, messages) == nil {
		return len(messages), nil
	}
	// This also loads asynq's script, where Redis has lost it.
	for i, m := range messages {
		if err := q.enqueueOne(ctx, q.client, m); err != nil {
			return i, err
		}
	}
	return len(messages), nil
}

func (q *Queue) enqueueAtOnce(ctx context.Context, messages []outgoing) error {
	pipeline := q.redis.Pipeline()
	client := asynq.NewClientFromRedisClient(pipelinedScripts{q.redis, pipeline})
	for _, m := range messages {
		if err := q.enqueueOne(ctx, client, m); err != nil {
			return err
		}
	}
	_, err := pipeline.Exec(ctx)
	return err
}

// pipelinedScripts lets asynq, which has no bulk insert, share one round trip among
// its calls. Its script answers 1, or 0 for an id that it has already, which is as good.
type pipelinedScripts struct {
	*redis.Client
	pipeline redis.Pipeliner
}

func (p pipelinedScripts) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	p.pipeline.EvalSha(ctx, sha, keys, args...)
	return redis.NewCmdResult(int64(1), nil)
}

func (q *Queue) enqueueOne(ctx context.Context, client *asynq.Client, m outgoing) error {
	payload, err := wire.Encode(&m.Dispatch)
	if err != nil {
		return err
	}
	// The engine keeps the task's time, so asynq's own limit is set beyond it.
	// Retries are spare, or asynq would archive the messages of a dead worker.
	_, err = client.EnqueueContext(ctx, asynq.NewTask(m.definition, payload),
		asynq.Queue(q.name), asynq.TaskID(messageID(m.Dispatch)), asynq.Timeout(m.timeout+time.Hour), asynq.MaxRetry(3))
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
