package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	group = "readers"
	// Cancelling a context does not interrupt a blocked read, so reads are short.
	readBlock = 500 * time.Millisecond
	// An entry that is pending for this long belongs to a reader that died.
	abandonedAfter = 10 * time.Second
	reclaimEvery   = 2 * time.Second
	// All readers share one name, so dead ones leave no consumer behind.
	consumer = "reader"
)

// stream is a Redis stream with one consumer group. An entry is deleted as it
// is acknowledged, so the stream holds only unprocessed entries.
type stream struct {
	redis *redis.Client
	key   string
}

func (s stream) add(ctx context.Context, fields []any) (string, error) {
	id, err := s.redis.XAdd(ctx, &redis.XAddArgs{Stream: s.key, Values: fields}).Result()
	if err != nil {
		return "", fmt.Errorf("add to %s: %w", s.key, err)
	}
	return id, nil
}

// evenIfFull runs a command that Redis would refuse at maxmemory. It is for the
// small writes without which nothing could drain the streams.
func (s stream) evenIfFull(ctx context.Context, command ...any) error {
	const script = "#!lua flags=allow-oom\nreturn redis.call(unpack(ARGV))"
	return s.redis.Eval(ctx, script, []string{s.key}, command...).Err()
}

// Done deletes and acknowledges entries. It uses no MULTI, which a full Redis
// refuses. If only the delete arrives, XAUTOCLAIM drops the pending ids.
func (s stream) Done(ctx context.Context, entryIDs ...string) error {
	if len(entryIDs) == 0 {
		return nil
	}
	_, err := s.redis.Pipelined(ctx, func(pipe redis.Pipeliner) error {
		pipe.XDel(ctx, s.key, entryIDs...)
		pipe.XAck(ctx, s.key, group, entryIDs...)
		return nil
	})
	return err
}

// Waiting reports which of the entries are still in the stream.
func (s stream) Waiting(ctx context.Context, entryIDs []string) (map[string]bool, error) {
	// A script, so that the entries' bodies stay in Redis.
	const script = `local found = {}
		for _, id in ipairs(ARGV) do
			if #redis.call('XRANGE', KEYS[1], id, id) > 0 then found[#found + 1] = id end
		end
		return found`
	args := make([]any, len(entryIDs))
	for i, id := range entryIDs {
		args[i] = id
	}
	found, err := s.redis.Eval(ctx, script, []string{s.key}, args...).StringSlice()
	if err != nil {
		return nil, fmt.Errorf("look up entries of %s: %w", s.key, err)
	}
	waiting := make(map[string]bool, len(found))
	for _, id := range found {
		waiting[id] = true
	}
	return waiting, nil
}

// Lag counts the entries that no reader has acknowledged.
func (s stream) Lag(ctx context.Context) (int64, error) { return s.redis.XLen(ctx, s.key).Result() }

// reader reads a stream's new and abandoned entries. It is not safe for concurrent use.
type reader struct {
	stream
	reclaimFrom string
	nextReclaim time.Time
}

func (r *reader) read(ctx context.Context, count int) ([]redis.XMessage, error) {
	messages, err := r.reclaim(ctx, count)
	if err == nil && len(messages) == 0 {
		messages, err = r.readNew(ctx, count)
	}
	// The group is missing at first, and again after Redis is wiped.
	if redis.HasErrorPrefix(err, "NOGROUP") || redis.HasErrorPrefix(err, "UNBLOCKED") {
		err = r.evenIfFull(ctx, "XGROUP", "CREATE", r.key, group, "0", "MKSTREAM")
		if redis.HasErrorPrefix(err, "BUSYGROUP") {
			err = nil
		}
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", r.key, err)
	}
	return messages, nil
}

func (r *reader) readNew(ctx context.Context, count int) ([]redis.XMessage, error) {
	streams, err := r.redis.XReadGroup(ctx, &redis.XReadGroupArgs{
		Group: group, Consumer: consumer, Streams: []string{r.key, ">"}, Count: int64(count), Block: readBlock,
	}).Result()
	if errors.Is(err, redis.Nil) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return streams[0].Messages, nil
}

func (r *reader) reclaim(ctx context.Context, count int) ([]redis.XMessage, error) {
	const start = "0-0"
	if time.Now().Before(r.nextReclaim) {
		return nil, nil
	}
	if r.reclaimFrom == "" {
		r.reclaimFrom = start
	}
	messages, next, err := r.redis.XAutoClaim(ctx, &redis.XAutoClaimArgs{
		Stream: r.key, Group: group, Consumer: consumer, MinIdle: abandonedAfter, Start: r.reclaimFrom, Count: int64(count),
	}).Result()
	r.reclaimFrom = next
	if next == start {
		r.nextReclaim = time.Now().Add(reclaimEvery)
	}
	return messages, err
}
