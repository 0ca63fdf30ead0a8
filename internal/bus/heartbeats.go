package bus

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	// HeartbeatEvery is how often a worker reports.
	HeartbeatEvery    = 2 * time.Second
	heartbeatLifetime = 5 * HeartbeatEvery
	workersKey        = keyPrefix + "workers"
)

func heartbeatKey(workerID string) string { return keyPrefix + "worker:" + workerID }

// Beat records that a worker is alive.
func (b *Bus) Beat(ctx context.Context, heartbeat wire.Heartbeat) error {
	payload, err := wire.Encode(&heartbeat)
	if err != nil {
		return err
	}
	_, err = b.redis.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.Set(ctx, heartbeatKey(heartbeat.WorkerID), payload, heartbeatLifetime)
		pipe.SAdd(ctx, workersKey, heartbeat.WorkerID)
		return nil
	})
	return err
}

// Leave deletes a worker's heartbeat.
func (b *Bus) Leave(ctx context.Context, workerID string) error {
	return b.redis.Del(ctx, heartbeatKey(workerID)).Err()
}

// Heartbeats returns the latest report of each live worker of every service.
// It leaves out those that this build cannot read.
func (b *Bus) Heartbeats(ctx context.Context) ([]wire.Heartbeat, error) {
	workerIDs, err := b.redis.SMembers(ctx, workersKey).Result()
	if err != nil {
		return nil, err
	}
	var heartbeats []wire.Heartbeat
	for _, id := range workerIDs {
		payload, err := b.redis.Get(ctx, heartbeatKey(id)).Bytes()
		if errors.Is(err, redis.Nil) {
			err = b.redis.SRem(ctx, workersKey, id).Err()
		}
		if err != nil {
			return nil, err
		}
		var heartbeat wire.Heartbeat
		if wire.Decode(payload, &heartbeat) == nil {
			heartbeats = append(heartbeats, heartbeat)
		}
	}
	return heartbeats, nil
}
