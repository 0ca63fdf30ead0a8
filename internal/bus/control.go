package bus

import (
	"context"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// messageField is shared with released workers and centers, so its value cannot change.
const messageField = "order"

// Control is the stream from the center to one service's workers.
type Control struct{ stream }

// Control returns a service's command stream.
func (b *Bus) Control(service string) Control {
	return Control{stream{b.redis, keyPrefix + "commands:" + service}}
}

// Publish adds one entry and returns its id.
func (c Control) Publish(ctx context.Context, message wire.ControlMessage) (string, error) {
	payload, err := wire.Encode(&message)
	if err != nil {
		return "", err
	}
	return c.add(ctx, []any{messageField, payload})
}

// Acknowledge tells the service which of its events are stored. It works while
// Redis is full, since the events can be deleted only after it.
func (c Control) Acknowledge(ctx context.Context, eventKeys []string) error {
	payload, err := wire.Encode(&wire.ControlMessage{Acks: eventKeys})
	if err != nil {
		return err
	}
	return c.evenIfFull(ctx, "XADD", c.key, "*", messageField, payload)
}

// ControlEntry is a stream entry. Err is set where it cannot be decoded.
type ControlEntry struct {
	ID      string
	Message wire.ControlMessage
	Err     error
}

// ControlReader reads a command stream. It is not safe for concurrent use.
type ControlReader struct{ reader }

// Reader returns a new reader.
func (c Control) Reader() *ControlReader { return &ControlReader{reader{stream: c.stream}} }

// Read waits briefly for up to count entries. An entry that is not marked Done
// is read again some seconds later.
func (r *ControlReader) Read(ctx context.Context, count int) ([]ControlEntry, error) {
	messages, err := r.read(ctx, count)
	entries := make([]ControlEntry, len(messages))
	for i, message := range messages {
		payload, _ := message.Values[messageField].(string)
		entries[i].ID = message.ID
		entries[i].Err = wire.Decode([]byte(payload), &entries[i].Message)
	}
	return entries, err
}
