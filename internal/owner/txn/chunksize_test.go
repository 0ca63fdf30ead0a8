package txn

import (
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func newTestChunkSize() ChunkSize {
	return NewChunkSize(&tasks.Config{BatchRows: 1000, BatchTime: time.Hour})
}

func TestChunksStaySingleWhileFailuresAreDense(t *testing.T) {
	c := newTestChunkSize()
	c.Failed(true)
	for range 50 {
		c.Failed(true)
		if c.Passed(1, 1); c.Size != 1 {
			t.Fatalf("every second row fails, and the next chunk has %d", c.Size)
		}
	}
	for range 20 {
		c.Passed(c.Size, 1)
	}
	if c.Size != c.Max {
		t.Errorf("the failures are over, and chunks have %d rows", c.Size)
	}
}

func TestFewChunksAreWastedOnOneRepeatedKey(t *testing.T) {
	c, wasted := newTestChunkSize(), 0
	for done := 0; done < 1000; {
		if c.Size > 1 && !c.Apart {
			c.Collided(c.Size)
			wasted++
			continue
		}
		done += c.Size
		c.Passed(c.Size, 1)
	}
	if wasted > 30 {
		t.Errorf("%d chunks were undone for 1,000 rows", wasted)
	}
}
