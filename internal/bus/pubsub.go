package bus

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/loop"
)

const (
	resubscribeAfter = 250 * time.Millisecond
	// An idle subscription is pinged after this long, and replaced if no answer comes in as long.
	pingAfter = 3 * time.Second
)

// Broadcast publishes to a topic's current subscribers.
func (b *Bus) Broadcast(ctx context.Context, topic string, payload []byte) error {
	return b.redis.Publish(ctx, keyPrefix+topic, payload).Err()
}

// Listen passes a topic's broadcasts to receive until ctx ends. It calls
// connected after each subscription, because messages may have been missed before it.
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
