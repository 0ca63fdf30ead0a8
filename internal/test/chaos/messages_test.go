package chaos

import (
	"fmt"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	eventStream   = "taskcenter:events"
	commandStream = "taskcenter:commands:ledger"
	readerGroup   = "readers"
	// garbledKey begins the key of an undecodable event.
	garbledKey = "garbled-"
)

type entry = map[string]any

// tamper takes entries out of a stream, as one more of its readers, and puts back
// what change makes of them. Others have overtaken them by then.
func tamper(stream string, change func([]entry) []entry) func(*injection) bool {
	return func(in *injection) bool {
		const wanted = 4
		ctx := in.t.Context()
		var taken []entry
		within(time.Second, func() bool {
			read, err := in.streams.XReadGroup(ctx, &redis.XReadGroupArgs{
				Group: readerGroup, Consumer: "reader", Streams: []string{stream, ">"}, Count: wanted, Block: 500 * time.Millisecond,
			}).Result()
			// Redis may be down or empty, by another lane's fault.
			if err != nil {
				return false
			}
			for _, message := range read[0].Messages {
				taken = append(taken, message.Values)
				in.streams.XAck(ctx, stream, readerGroup, message.ID)
				in.streams.XDel(ctx, stream, message.ID)
			}
			return len(taken) >= wanted
		})
		landed := false
		for _, values := range change(taken) {
			landed = in.streams.XAdd(ctx, &redis.XAddArgs{Stream: stream, Values: values}).Err() == nil || landed
		}
		return landed
	}
}

func doubled(entries []entry) []entry { return slices.Concat(entries, entries) }

func reordered(entries []entry) []entry {
	slices.Reverse(entries)
	return entries
}

// withGarbledEvents adds a cut-off copy beside each event. Garbling the event itself
// would make it a dead letter, which only an operator brings back.
func withGarbledEvents(entries []entry) []entry {
	for i, values := range entries {
		entries[i] = entry{}
		for key, value := range values {
			entries[i][key] = value
			if key != "service" {
				entries[i][garbledKey+key] = cutOff(value)
			}
		}
	}
	return entries
}

func garbledCommands(entries []entry) []entry {
	for _, values := range entries {
		for key, value := range values {
			values[key] = cutOff(value)
		}
	}
	return entries
}

func cutOff(value any) string {
	text := fmt.Sprint(value)
	return text[:len(text)/2] + "\x00\xff"
}
