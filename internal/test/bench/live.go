package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
)

const liveLimit = 250 * time.Millisecond

var launchEmpty = rest.Launch{Service: workload.Service.Name, Definition: workload.Empty.Name}

func benchLaunch(ctx context.Context, s *site) ([]finding, error) {
	times := make([]time.Duration, s.scaled(60, 5))
	peak, err := s.withStack(ctx, emptyOwner, func(ctx context.Context, st *stack) error {
		events, err := st.as(clerk).listen(ctx)
		if err != nil {
			return err
		}
		for i := range times {
			// A random gap lets the worker go idle, and meets its timers in any phase.
			if err := sleep(ctx, 100*time.Millisecond+rand.N(200*time.Millisecond)); err != nil {
				return err
			}
			seen, err := events.follow(ctx, launchEmpty)
			if err != nil {
				return err
			}
			times[i] = seen.toRunning
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return []finding{latency("launch to running, idle", times, peak, liveLimit)}, nil
}

func (s *site) streamCount() int { return s.scaled(2000, 200) }

// openStreams opens a stream for each of n users.
func (st *stack) openStreams(ctx context.Context, n int) ([]*stream, error) {
	streams := make([]*stream, n)
	return streams, inParallel(ctx, n, func(_ context.Context, i int) (err error) {
		streams[i], err = st.as(user(clerk.Tenant, fmt.Sprint("user-", i))).listen(ctx)
		return err
	})
}

func stillOpen(streams []*stream) error {
	for _, s := range streams {
		select {
		case _, open := <-s.arrivals:
			if !open {
				return errors.New("an event stream was closed")
			}
		default:
		}
	}
	return nil
}

// benchStreams launches at a steady pace whether or not earlier tasks have ended,
// so that a stall shows in every sample that it delays.
func benchStreams(ctx context.Context, s *site) ([]finding, error) {
	const usersPerTask, gap = 4, 20 * time.Millisecond
	n := s.streamCount()
	times := make([]time.Duration, n/usersPerTask)
	peak, err := s.withStack(ctx, emptyOwner, func(ctx context.Context, st *stack) error {
		streams, err := st.openStreams(ctx, n)
		if err != nil {
			return err
		}
		var users errgroup.Group
		for i := range times {
			users.Go(func() error {
				if err := sleep(ctx, time.Duration(i)*gap); err != nil {
					return err
				}
				seen, err := streams[i*usersPerTask].follow(ctx, launchEmpty)
				times[i] = seen.fromCommit
				return err
			})
		}
		return errors.Join(users.Wait(), stillOpen(streams))
	})
	if err != nil {
		return nil, err
	}
	return []finding{latency("commit to browser, "+count(n)+" open streams", times, peak, liveLimit)}, nil
}

// benchIdleStreams compares the database's transactions with and without streams.
func benchIdleStreams(ctx context.Context, s *site) ([]finding, error) {
	// The full time spans one of the center's pings. The allowance is for the
	// background loops, which do not tick equally often in two runs.
	const allowance = 0.05
	n, hold := s.streamCount(), time.Duration(s.scaled(16, 1))*time.Second
	s.db.Reset()
	var peaks [2]memory
	var spent [2]int
	// The run with no streams also rests for as long as opening them took.
	var opening time.Duration
	for i, open := range []int{n, 0} {
		before, err := s.transactions(ctx)
		if err != nil {
			return nil, err
		}
		if peaks[i], err = s.withStack(ctx, emptyOwner, func(ctx context.Context, st *stack) error {
			began := time.Now()
			streams, err := st.openStreams(ctx, open)
			if err != nil {
				return err
			}
			opening = max(opening, time.Since(began))
			return errors.Join(sleep(ctx, time.Until(began.Add(opening+hold))), stillOpen(streams))
		}); err != nil {
			return nil, err
		}
		after, err := s.transactions(ctx)
		if err != nil {
			return nil, err
		}
		spent[i] = after - before
	}
	return []finding{{
		work:      fmt.Sprintf("%s idle streams for %s", count(n), duration(hold)),
		reference: "no streams, " + count(spent[1]) + " transactions", product: count(spent[0]) + " transactions", memory: peaks[0],
		targets: []target{judge(float64(spent[0]-spent[1]) < allowance*float64(n), "no query per stream")},
	}}, nil
}

// transactions waits until no one is connected, since only then has every
// backend reported its count.
func (s *site) transactions(ctx context.Context) (total int, err error) {
	err = until(ctx, "the connections to close", func() (bool, error) {
		var backends int
		err := s.admin.QueryRow(ctx, `SELECT numbackends, xact_commit + xact_rollback FROM pg_stat_database WHERE datname = $1`,
			database).Scan(&backends, &total)
		return backends == 0, err
	})
	return total, err
}
