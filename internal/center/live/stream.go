package live

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
)

// A stream that falls this many tasks behind is told to read afresh.
const maxBehind = 1000

// Stream holds what one client has yet to be sent. A slow client holds up no
// one: it misses states in between, and gets the latest.
type Stream struct {
	// Ready is raised when there is something to take.
	Ready  loop.Signal
	scopes []store.Scope

	mutex   sync.Mutex
	gap     bool
	changed map[string]*store.Task
}

// Take empties the stream. After a gap, the client must read afresh. The tasks
// are shared with other streams, and must not be changed.
func (s *Stream) Take() (gap bool, changed []*store.Task) {
	s.mutex.Lock()
	gap, byID := s.gap, s.changed
	s.gap, s.changed = false, nil
	s.mutex.Unlock()
	return gap, slices.SortedFunc(maps.Values(byID), func(a, b *store.Task) int { return strings.Compare(a.ID, b.ID) })
}

func (s *Stream) push(task *store.Task) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.changed) >= maxBehind {
		s.gap, s.changed = true, nil
	}
	if s.changed == nil {
		s.changed = map[string]*store.Task{}
	}
	s.changed[task.ID] = task
	s.Ready.Raise()
}

func (s *Stream) reset() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.gap = true
	s.Ready.Raise()
}
