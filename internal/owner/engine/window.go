package engine

import (
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

const firstWindow = 100

// window sizes the chunks that a handler gets: large enough to be fast, small
// enough to stay within the batch time, and no larger than the distance between
// bad rows, since each of those costs its chunk.
type window struct {
	size, most int
	budget     time.Duration
	// sinceFault counts the units since the last one that cost a chunk.
	sinceFault int
}

func newWindow(config tasks.Config) window {
	return window{size: min(firstWindow, config.BatchRows), most: config.BatchRows, budget: config.BatchTime}
}

// passed follows a chunk that went in.
func (w *window) passed(units int, took time.Duration) {
	w.sinceFault += units
	inBudget := float64(units) * float64(w.budget) / float64(max(took, 1))
	// A short chunk at a block's end says little about the speed of a full one.
	if took > w.budget || units == w.size {
		w.size = int(max(min(inBudget, float64(2*w.size), float64(w.most)), 1))
	}
}

// faulted follows the finding of a unit that cost a chunk. Where the error led
// straight to it, a failing chunk is cheap, and need not be avoided.
func (w *window) faulted(foundAtOnce bool) {
	if foundAtOnce {
		w.size = max(min(w.size, 4*w.sinceFault), 1)
	} else {
		w.size = max(min(w.size, w.sinceFault/2), 1)
	}
	w.sinceFault = 0
}
