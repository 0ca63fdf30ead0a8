// Package live tells open streams and waiting requests, on every replica, that
// tasks have changed or a session has ended. Only ids cross Redis; a replica reads
// a task once, and only where one of its own streams watches it.
package live

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/loop"
	"github.com/taskcenter-go/taskcenter/internal/wire"
)

const (
	topic            = "changes"
	broadcastTimeout = time.Second
	// Past this many unread changes, reading afresh is cheaper.
	maxUnread = 20_000
)

// notice is what replicas tell one another.
type notice struct {
	wire.Versioned

	From    string         `json:"from"`
	Changes []store.Change `json:"changes,omitempty"`
	// SignedOut is the key of a session that has ended.
	SignedOut store.Key `json:"signed_out,omitempty"`
	// Reshared is the key of a tenant in which a task is now shared with other roles.
	Reshared store.Key `json:"reshared,omitempty"`
	// Gap says that an earlier notice was lost.
	Gap bool `json:"gap,omitempty"`
}

// Hub is one replica's watchers.
type Hub struct {
	store *store.Store
	bus   *bus.Bus
	name  string
	wake  loop.Signal
	gap   atomic.Bool

	mutex   sync.Mutex
	streams registry[*Stream]     // by the key of their scope
	waiters registry[loop.Signal] // by task id or session key
	unread  map[string]store.Change
}

// NewHub returns a Hub that is not yet running.
func NewHub(db *store.Store, b *bus.Bus) *Hub {
	return &Hub{
		store: db, bus: b, name: rand.Text(), wake: loop.NewSignal(),
		streams: registry[*Stream]{}, waiters: registry[loop.Signal]{}, unread: map[string]store.Change{},
	}
}

// Run feeds the streams until ctx ends.
func (h *Hub) Run(ctx context.Context, logger *slog.Logger) {
	var listening sync.WaitGroup
	defer listening.Wait()
	listening.Go(func() { h.bus.Listen(ctx, topic, h.reset, h.receive) })
	loop.Loop{Name: "feeding live events", Logger: logger, Every: time.Second, Wake: h.wake, MinDelay: 5 * time.Millisecond}.Run(ctx, h.feed)
}

// Announce tells the watchers of committed changes. Those on this replica hear
// of them even while Redis is down.
func (h *Hub) Announce(ctx context.Context, changes ...store.Change) {
	if len(changes) == 0 {
		return
	}
	h.announce(ctx, notice{Changes: changes})
}

// AnnounceSignOut tells the watchers of a session that it has ended.
func (h *Hub) AnnounceSignOut(ctx context.Context, session store.Key) {
	h.announce(ctx, notice{SignedOut: session})
}

// AnnounceSharing tells of a change in whom a task is shared with. Those who watch
// what is shared with them read afresh, since the task may have left their list.
func (h *Hub) AnnounceSharing(ctx context.Context, change store.Change) {
	h.announce(ctx, notice{Changes: []store.Change{change}, Reshared: change.Tenant})
}

func (h *Hub) announce(ctx context.Context, message notice) {
	h.note(message)
	// Until the others have been told of a gap there is no more to tell them,
	// so requests do not wait on a Redis that is down.
	if h.gap.Load() || h.broadcast(ctx, message) != nil {
		h.gap.Store(true)
	}
}

func (h *Hub) broadcast(ctx context.Context, message notice) error {
	message.From = h.name
	payload, err := wire.Encode(&message)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, broadcastTimeout)
	defer cancel()
	return h.bus.Broadcast(ctx, topic, payload)
}

func (h *Hub) receive(payload []byte) {
	var message notice
	switch {
	case wire.Decode(payload, &message) != nil:
		h.reset()
	case message.From == h.name:
	case message.Gap:
		h.reset()
	default:
		message.Changes = slices.DeleteFunc(message.Changes, func(change store.Change) bool { return !store.IsID(change.TaskID) })
		h.note(message)
	}
}

func (h *Hub) note(message notice) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for waiter := range h.waiters[message.SignedOut] {
		waiter.Raise()
	}
	for stream := range h.streams[store.SharedKey(message.Reshared)] {
		stream.reset()
	}
	for _, change := range message.Changes {
		for waiter := range h.waiters[change.TaskID] {
			waiter.Raise()
		}
		if len(h.streams[change.User])+len(h.streams[change.Tenant])+len(h.streams[store.SharedKey(change.Tenant)]) > 0 {
			h.unread[change.TaskID] = change
			h.wake.Raise()
		}
	}
	if len(h.unread) > maxUnread {
		h.resetLocked()
	}
}

func (h *Hub) reset() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.resetLocked()
}

func (h *Hub) resetLocked() {
	clear(h.unread)
	for stream := range h.streams.all() {
		stream.reset()
	}
	for waiter := range h.waiters.all() {
		waiter.Raise()
	}
}

func (h *Hub) feed(ctx context.Context) error {
	if err := h.deliver(ctx); err != nil {
		return err
	}
	if !h.gap.Swap(false) {
		return nil
	}
	err := h.broadcast(ctx, notice{Gap: true})
	if err != nil {
		h.gap.Store(true)
	}
	return err
}

// deliver reads the watched tasks that have changed, in one query.
func (h *Hub) deliver(ctx context.Context) error {
	h.mutex.Lock()
	changes := maps.Clone(h.unread)
	clear(h.unread)
	h.mutex.Unlock()
	if len(changes) == 0 {
		return nil
	}
	changed, err := h.store.Tasks(ctx, slices.Collect(maps.Keys(changes)))
	if err != nil {
		h.note(notice{Changes: slices.Collect(maps.Values(changes))})
		return err
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, task := range changed {
		// The stored task, not the notice, says who may see it.
		audience := store.ChangeOf(&task.Task)
		for _, key := range [...]store.Key{audience.User, audience.Tenant, store.SharedKey(audience.Tenant)} {
			for stream := range h.streams[key] {
				if slices.ContainsFunc(stream.scopes, func(scope store.Scope) bool { return scope.Covers(task) }) {
					stream.push(task)
				}
			}
		}
	}
	return nil
}

// Watch returns a signal that is raised when a task may have changed or a session
// may have ended, and the call that ends the watch. It takes the task's id or the
// session's key.
func (h *Hub) Watch(id string) (loop.Signal, func()) {
	signal := loop.NewSignal()
	return signal, register(h, h.waiters, id, signal)
}

// Open returns a stream of the scopes' tasks, and the call that closes it.
func (h *Hub) Open(scopes ...store.Scope) (*Stream, func()) {
	stream := &Stream{Ready: loop.NewSignal(), scopes: scopes}
	stream.reset()
	stops := make([]func(), len(scopes))
	for i, scope := range scopes {
		stops[i] = register(h, h.streams, scope.Key(), stream)
	}
	return stream, func() {
		for _, stop := range stops {
			stop()
		}
	}
}
