package bus

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	replyLifetime    = time.Minute
	resubscribeAfter = 250 * time.Millisecond
	// A subscription that is silent this long is pinged, and after as long again replaced.
	pingAfter = 3 * time.Second
)

// Broadcast tells whoever listens on a topic now.
func (b *Bus) Broadcast(ctx context.Context, topic string, payload []byte) error {
	return b.redis.Publish(ctx, keyPrefix+topic, payload).Err()
}

// Listen passes a topic's broadcasts to receive until ctx ends. It calls
// connected each time that it subscribes, since it missed what came before.
func (b *Bus) Listen(ctx context.Context, topic string, connected func(), receive func(payload []byte)) {
	for {
		b.listenUntilError(ctx, topic, connected, receive)
		if !loop.Sleep(ctx, resubscribeAfter, nil) {
			return
		}
	}
}

// listenUntilError reads the subscription itself: go-redis's channel never
// repeats a SUBSCRIBE that Redis refused. [Bus.Check] reports why it fails.
func (b *Bus) listenUntilError(ctx context.Context, topic string, connected func(), receive func(payload []byte)) {
	subscription := b.redis.Subscribe(ctx, keyPrefix+topic)
	defer func() { _ = subscription.Close() }()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for pinged := false; ; {
		message, err := subscription.ReceiveTimeout(ctx, pingAfter)
		if pinged = !pinged && errors.Is(err, os.ErrDeadlineExceeded); pinged {
			err = subscription.Ping(ctx)
		}
		if err != nil {
			return
		}
		switch message := message.(type) {
		case *redis.Subscription:
			connected()
		case *redis.Message:
			receive([]byte(message.Payload))
		}
	}
}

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
