package bus

import "context"

const serviceField = "service"

// Events is the stream from all owners to the center.
type Events struct{ stream }

// Events returns the event stream.
func (b *Bus) Events() Events { return Events{stream{b.redis, keyPrefix + "events"}} }

// Event is an encoded wire.Event. Its key is outside the payload, so that
// an event that cannot be decoded can still be acknowledged.
type Event struct {
	Key     string
	Payload []byte
}

// EventEntry is a stream entry: several events of one service, in no order.
type EventEntry struct {
	ID      string
	Service string
	Events  []Event
}

// Publish adds one entry and returns its id.
func (e Events) Publish(ctx context.Context, service string, events []Event) (string, error) {
	fields := append(make([]any, 0, 2+2*len(events)), serviceField, service)
	for _, event := range events {
		fields = append(fields, event.Key, event.Payload)
	}
	return e.add(ctx, fields)
}

// EventReader reads the event stream. It is not safe for concurrent use.
type EventReader struct{ reader }

// Reader returns a new reader.
func (e Events) Reader() *EventReader { return &EventReader{reader{stream: e.stream}} }

// Read waits briefly for up to count entries. An entry that is not marked Done
// is read again some seconds later.
func (r *EventReader) Read(ctx context.Context, count int) ([]EventEntry, error) {
	messages, err := r.read(ctx, count)
	entries := make([]EventEntry, len(messages))
	for i, message := range messages {
		entries[i].ID = message.ID
		for key, value := range message.Values {
			text, _ := value.(string)
			if key == serviceField {
				entries[i].Service = text
			} else {
				entries[i].Events = append(entries[i].Events, Event{Key: key, Payload: []byte(text)})
			}
		}
	}
	return entries, err
}
