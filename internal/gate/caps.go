package gate

import (
	"maps"
	"sync"
	"time"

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
