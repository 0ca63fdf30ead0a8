package limits

import (
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// A user may spend this many seconds' worth of requests at once.
const burstSeconds = 10

// Rates caps each user's requests per second.
type Rates struct {
	perSecond int
	mutex     sync.Mutex
	buckets   map[string]*rate.Limiter
	sweptAt   time.Time
}

// NewRates returns Rates that allow perSecond requests.
func NewRates(perSecond int) *Rates {
	return &Rates{perSecond: perSecond, buckets: map[string]*rate.Limiter{}}
}

// Allow spends one request of a user's, if there is one to spend.
func (r *Rates) Allow(user string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if time.Since(r.sweptAt) > time.Minute {
		r.sweptAt = time.Now()
		// A full bucket is as good as a new one.
		maps.DeleteFunc(r.buckets, func(_ string, bucket *rate.Limiter) bool { return bucket.Tokens() >= float64(bucket.Burst()) })
	}
	if r.buckets[user] == nil {
		r.buckets[user] = rate.NewLimiter(rate.Limit(r.perSecond), burstSeconds*r.perSecond)
	}
	return r.buckets[user].Allow()
}

// Slots caps how many of something each user holds at once.
type Slots struct {
	most  int
	mutex sync.Mutex
	held  map[string]int
}

// NewSlots returns Slots that give a user up to most.
func NewSlots(most int) *Slots { return &Slots{most: most, held: map[string]int{}} }

// Take returns the call that gives the slot back, or false where none is free.
func (s *Slots) Take(user string) (release func(), ok bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.held[user] >= s.most {
		return nil, false
	}
	s.held[user]++
	return sync.OnceFunc(func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if s.held[user]--; s.held[user] == 0 {
			delete(s.held, user)
		}
	}), true
}

// Turns shares out a few places for heavy work. A user holds one at a time, so
// a long queue of theirs holds up no one else.
type Turns struct {
	places *semaphore.Weighted
	mutex  sync.Mutex
	// over has, for each user who has a turn, what is closed at its end.
	over map[string]chan struct{}
}

// NewTurns returns Turns for a number of places.
func NewTurns(places int64) *Turns {
	return &Turns{places: semaphore.NewWeighted(places), over: map[string]chan struct{}{}}
}

// Wait returns, once it is the user's turn, the call that ends it.
func (t *Turns) Wait(ctx context.Context, user string) (release func(), err error) {
	for earlier := t.claim(user); earlier != nil; earlier = t.claim(user) {
		select {
		case <-earlier:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if err := t.places.Acquire(ctx, 1); err != nil {
		t.end(user)
		return nil, err
	}
	return func() {
		t.places.Release(1)
		t.end(user)
	}, nil
}

// claim gives the user a turn, or returns the end of the one that they have.
func (t *Turns) claim(user string) <-chan struct{} {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	earlier := t.over[user]
	if earlier == nil {
		t.over[user] = make(chan struct{})
	}
	return earlier
}

func (t *Turns) end(user string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	close(t.over[user])
	delete(t.over, user)
}
