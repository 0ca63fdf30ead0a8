package bus

import (
	"context"

	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const orderField = "order"

// Orders is the stream from the center to one service's workers.
type Orders struct{ stream }

// Orders returns a service's command stream.
func (b *Bus) Orders(service string) Orders {
	return Orders{stream{b.redis, keyPrefix + "commands:" + service}}
}

// Publish adds one entry and returns its id.
func (o Orders) Publish(ctx context.Context, order wire.Order) (string, error) {
	payload, err := wire.Encode(&order)
	if err != nil {
		return "", err
	}
	return o.add(ctx, []any{orderField, payload})
}

// OrderEntry is a stream entry. Err is set where it cannot be decoded.
type OrderEntry struct {
	ID    string
	Order wire.Order
	Err   error
}

// OrderReader takes entries of a command stream. It is for one goroutine.
type OrderReader struct{ reader }

// Reader returns a new reader.
func (o Orders) Reader() *OrderReader { return &OrderReader{reader{stream: o.stream}} }

// Read waits briefly for up to count entries. An entry that is not marked Done
// is read again some seconds later.
func (r *OrderReader) Read(ctx context.Context, count int) ([]OrderEntry, error) {
	messages, err := r.read(ctx, count)
	entries := make([]OrderEntry, len(messages))
	for i, message := range messages {
		payload, _ := message.Values[orderField].(string)
		entries[i].ID = message.ID
		entries[i].Err = wire.Decode([]byte(payload), &entries[i].Order)
	}
	return entries, err
}
