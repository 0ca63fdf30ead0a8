package bus

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// Check does what the bus does, on a stream and a channel of its own. A PING
// would also succeed where Redis is full, read-only or denies us a right.
func (b *Bus) Check(ctx context.Context) error {
	const name = keyPrefix + "check"
	probe := stream{b.redis, name}
	id, err := probe.add(ctx, []any{"check", 1})
	if err != nil {
		return err
	}
	if err := probe.Done(ctx, id); err != nil {
		return fmt.Errorf("delete from %s: %w", name, err)
	}
	if _, err := probe.Waiting(ctx, []string{id}); err != nil {
		return err
	}
	if err := b.redis.Publish(ctx, name, "").Err(); err != nil {
		return fmt.Errorf("publish to channel %s: %w", name, err)
	}
	return CheckSubscription(ctx, b.redis, name)
}

// CheckSubscription subscribes to a channel, and waits for Redis to confirm it.
func CheckSubscription(ctx context.Context, client *redis.Client, channel string) error {
	subscription := client.Subscribe(ctx, channel)
	defer func() { _ = subscription.Close() }()
	if _, err := subscription.Receive(ctx); err != nil {
		return fmt.Errorf("subscribe to channel %s: %w", channel, err)
	}
	return nil
}
