package live

import "iter"

// registry holds sets of watchers by key. The hub's mutex guards it.
type registry[T comparable] map[string]map[T]struct{}

func (r registry[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, watchers := range r {
			for watcher := range watchers {
				if !yield(watcher) {
					return
				}
			}
		}
	}
}

// register adds a watcher, and returns the call that removes it.
func register[T comparable](h *Hub, r registry[T], key string, watcher T) func() {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if r[key] == nil {
		r[key] = map[T]struct{}{}
	}
	r[key][watcher] = struct{}{}
	return func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		delete(r[key], watcher)
		if len(r[key]) == 0 {
			delete(r, key)
		}
	}
}
