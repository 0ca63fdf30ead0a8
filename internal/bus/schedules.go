package bus

import (
	"context"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// Declared schedules outlast the heartbeats that name them.
const schedulesLifetime = time.Minute

func schedulesKey(digest string) string { return keyPrefix + "schedules:" + digest }

// OfferSchedules keeps encoded wire.Schedules readable under their digest. It sends
// them only if Redis lacks them.
func (b *Bus) OfferSchedules(ctx context.Context, digest string, payload []byte) error {
	if renewed, err := b.redis.Expire(ctx, schedulesKey(digest), schedulesLifetime).Result(); err != nil || renewed {
		return err
	}
	return b.redis.Set(ctx, schedulesKey(digest), payload, schedulesLifetime).Err()
}

// Schedules returns those whose digest a heartbeat carries.
func (b *Bus) Schedules(ctx context.Context, digest string) ([]wire.Schedule, error) {
	if digest == wire.NoSchedules {
		return nil, nil
	}
	payload, err := b.redis.Get(ctx, schedulesKey(digest)).Bytes()
	if err != nil {
		return nil, err
	}
	var schedules wire.Schedules
	err = wire.Decode(payload, &schedules)
	return schedules.Items, err
}
