package txn

import (
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const firstChunkSize = 100

// ChunkSize sizes the chunks that a handler gets: large enough to be fast, small
// enough to stay within the batch time, and no larger than the distance between
// bad rows, since each of those makes its chunk roll back.
type ChunkSize struct {
	Size, Max int
	budget    time.Duration
	// sinceFailure counts the rows or groups since the last one that failed.
	sinceFailure int
}

// NewChunkSize starts small, since nothing is known of the handler yet.
func NewChunkSize(config *tasks.Config) ChunkSize {
	return ChunkSize{Size: min(firstChunkSize, config.BatchRows), Max: config.BatchRows, budget: config.BatchTime}
}

// Passed records a chunk that was applied.
func (c *ChunkSize) Passed(units int, took time.Duration) {
	c.sinceFailure += units
	inBudget := float64(units) * float64(c.budget) / float64(max(took, 1))
	// A short chunk at a block's end says little about the speed of a full one.
	if took > c.budget || units == c.Size {
		c.Size = int(max(min(inBudget, float64(2*c.Size), float64(c.Max)), 1))
	}
}

// Failed records that a failing row was found. Where the error led
// straight to it, a failing chunk is cheap, and need not be avoided.
func (c *ChunkSize) Failed(foundAtOnce bool) {
	if foundAtOnce {
		c.Size = max(min(c.Size, 4*c.sinceFailure), 1)
	} else {
		c.Size = max(min(c.Size, c.sinceFailure/2), 1)
	}
	c.sinceFailure = 0
}
