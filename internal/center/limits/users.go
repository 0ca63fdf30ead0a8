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

// RateLimiter caps each user's requests per second.
type RateLimiter struct {
	perSecond int
	mutex     sync.Mutex
	buckets   map[string]*rate.Limiter
	sweptAt   time.Time
}

// NewRateLimiter returns a RateLimiter that allows perSecond requests.
func NewRateLimiter(perSecond int) *RateLimiter {
	return &RateLimiter{perSecond: perSecond, buckets: map[string]*rate.Limiter{}}
}

// Allow spends one request of a user's, if there is one to spend.
func (r *RateLimiter) Allow(user string) bool {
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

// ConcurrencyLimiter caps how many of something each user holds at once.
type ConcurrencyLimiter struct {
	limit int
	mutex sync.Mutex
	held  map[string]int
}

// NewConcurrencyLimiter returns a limiter that gives each user up to limit slots.
func NewConcurrencyLimiter(limit int) *ConcurrencyLimiter {
	return &ConcurrencyLimiter{limit: limit, held: map[string]int{}}
}

// Take returns the call that gives the slot back, or false where none is free.
func (s *ConcurrencyLimiter) Take(user string) (release func(), ok bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.held[user] >= s.limit {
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

// FairSemaphore limits heavy work overall, and to one job per user, so that one
// user's long queue does not block the others.
type FairSemaphore struct {
	places *semaphore.Weighted
	mutex  sync.Mutex
	// done has a channel for each user who has a turn, which is closed when it ends.
	done map[string]chan struct{}
}

// NewFairSemaphore returns a FairSemaphore for that many jobs at once.
func NewFairSemaphore(places int64) *FairSemaphore {
	return &FairSemaphore{places: semaphore.NewWeighted(places), done: map[string]chan struct{}{}}
}

// Wait returns, once it is the user's turn, the call that ends it.
func (t *FairSemaphore) Wait(ctx context.Context, user string) (release func(), err error) {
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
func (t *FairSemaphore) claim(user string) <-chan struct{} {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	earlier := t.done[user]
	if earlier == nil {
		t.done[user] = make(chan struct{})
	}
	return earlier
}

func (t *FairSemaphore) end(user string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	close(t.done[user])
	delete(t.done, user)
}
