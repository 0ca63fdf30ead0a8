package bus

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const replyLifetime = time.Minute

// Reply answers a control message that named a reply id.
func (b *Bus) Reply(ctx context.Context, replyID string, reply wire.Message) error {
	payload, err := wire.Encode(reply)
	if err != nil {
		return err
	}
	key := keyPrefix + "reply:" + replyID
	_, err = b.redis.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.RPush(ctx, key, payload)
		pipe.Expire(ctx, key, replyLifetime)
		return nil
	})
	return err
}

// AwaitReply decodes the answer into reply, or returns ctx's error.
func (b *Bus) AwaitReply(ctx context.Context, replyID string, reply wire.Message) error {
	for ctx.Err() == nil {
		popped, err := b.redis.BLPop(ctx, time.Second, keyPrefix+"reply:"+replyID).Result()
		if err == nil {
			return wire.Decode([]byte(popped[1]), reply)
		}
		if !errors.Is(err, redis.Nil) && ctx.Err() == nil {
			return err
		}
	}
	return ctx.Err()
}
