package runs

import (
	"context"
	"sync"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

// A message that takes longer than this to come up has gone to another worker, or
// waits behind long tasks, beside which one more read costs nothing.
const snapshotLifetime = 2 * time.Second

// snapshots has the runs that this process dispatched lately, in two generations.
type snapshots struct {
	mu           sync.Mutex
	newer, older map[wire.Dispatch]*store.Snapshot
	turned       time.Time
}

// Remember keeps the snapshots of messages for [Runs.LoadDispatched], and drops old ones.
func (r *Runs) Remember(messages []store.Dispatched) {
	s := &r.snapshots
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.turned) > snapshotLifetime {
		s.newer, s.older, s.turned = map[wire.Dispatch]*store.Snapshot{}, s.newer, time.Now()
	}
	for _, message := range messages {
		s.newer[message.Dispatch] = message.Snapshot
	}
}

// LoadDispatched returns a message's run, which may have changed since it was dispatched.
func (r *Runs) LoadDispatched(ctx context.Context, message wire.Dispatch) (*store.Run, error) {
	if snapshot := r.snapshots.take(wire.Dispatch{TaskID: message.TaskID, Number: message.Number}); snapshot != nil {
		return snapshot.Run()
	}
	return r.Load(ctx, r.Grouped, message.TaskID)
}

func (s *snapshots) take(message wire.Dispatch) *store.Snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, generation := range [...]map[wire.Dispatch]*store.Snapshot{s.newer, s.older} {
		if snapshot, found := generation[message]; found {
			delete(generation, message)
			return snapshot
		}
	}
	return nil
}
