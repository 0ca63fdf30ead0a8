package txn

import (
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	firstChunkSize = 100
	// Where fewer rows than denseGap pass between failures, most chunks of two would be
	// undone. So rows go one by one, until rowByRowRun have passed.
	denseGap, rowByRowRun = 4, 12
	// apartSize is the size of a chunk whose rows are handed over apart.
	apartSize = 64
)

// ChunkSize sizes the chunks that a handler gets: large enough to be fast, small
// enough to stay within the batch time, and no larger than the distance between
// bad rows, since each of those makes its chunk roll back.
type ChunkSize struct {
	Size, Max int
	// Apart says that each row of the next chunk needs a call of its own. They still share a savepoint.
	Apart  bool
	budget time.Duration
	// sinceFailure counts the rows or groups since the last one that failed.
	sinceFailure int
	// lastGap is what sinceFailure was at the last failure.
	lastGap int
	// rowByRow is how many more must pass before chunks grow again.
	rowByRow int
}

// NewChunkSize starts small, since nothing is known of the handler yet.
func NewChunkSize(config *tasks.Config) ChunkSize {
	return ChunkSize{Size: min(firstChunkSize, config.BatchRows), Max: config.BatchRows, budget: config.BatchTime, lastGap: denseGap}
}

// Passed records a chunk that was applied.
func (c *ChunkSize) Passed(units int, took time.Duration) {
	c.sinceFailure += units
	if c.Apart {
		c.Apart, c.Size = false, min(2, c.Size)
		return
	}
	if c.rowByRow = max(c.rowByRow-units, 0); c.rowByRow > 0 {
		return
	}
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
	if c.sinceFailure < denseGap && c.lastGap < denseGap {
		c.Size, c.rowByRow = 1, rowByRowRun
	}
	c.lastGap, c.sinceFailure = c.sinceFailure, 0
}

// Collided records that a chunk failed although each of its rows may be fine alone.
func (c *ChunkSize) Collided(units int) {
	if c.Size = max(min(c.Size, units/2), 1); c.Size == 1 {
		c.Size, c.Apart = min(apartSize, c.Max), true
	}
}
