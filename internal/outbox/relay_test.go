package outbox

import (
	"testing"

	"github.com/taskcenter-go/taskcenter/db"
	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Redis has room for only a part of the events, as a slow link has time for only a part.
func TestLargeEventsGetThroughAFewAtATime(t *testing.T) {
	ctx, pool, redisURL := t.Context(), testenv.Pool(t), testenv.RedisServer(t).URL()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(db.MigrateTasks(ctx, pool))
	const events = 20
	_, err := pool.Exec(ctx, `INSERT INTO tasks.outbox (service, payload) SELECT 'test', repeat('x', 600000)::bytea FROM generate_series(1, $1)`, events)
	must(err)
	b, err := bus.Open(redisURL)
	must(err)
	defer b.Close()
	admin, err := bus.NewClient(redisURL)
	must(err)
	defer admin.Close()
	must(admin.ConfigSet(ctx, "maxmemory", "8mb").Err())

	relay := Relay{Pool: pool, Bus: b, Service: "test"}
	total, err := relay.Publish(ctx)
	if err == nil || total == 0 {
		t.Fatalf("the first pass kept %d events and returned %v; want some, and an error", total, err)
	}
	must(admin.ConfigSet(ctx, "maxmemory", "0").Err())
	rest, err := relay.Publish(ctx)
	if must(err); total+rest != events {
		t.Errorf("published %d and then %d of %d events", total, rest, events)
	}
}
