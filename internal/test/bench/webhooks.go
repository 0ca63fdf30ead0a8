package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker/enqueue"
)

// receiver takes a webhook's calls. A dead one accepts them, and never answers.
type receiver struct {
	dead bool
	// ends counts the distinct deliveries.
	ends atomic.Int64
	seen sync.Map
}

func (r *receiver) ServeHTTP(_ http.ResponseWriter, request *http.Request) {
	_, _ = io.Copy(io.Discard, request.Body) // Only then does the server notice that the caller has gone.
	if _, repeated := r.seen.LoadOrStore(request.Header.Get("webhook-id"), true); !repeated {
		r.ends.Add(1)
	}
	if r.dead {
		<-request.Context().Done()
	}
}

// benchWebhooks has two webhooks each time, so that the projection records as many deliveries.
func benchWebhooks(ctx context.Context, s *site) ([]finding, error) {
	const limit = 1.2
	n := s.scaled(2000, 50)
	var projected [2]series
	beside := func(name string, side int) contender {
		return contender{name, func(ctx context.Context) (sample, error) {
			shown, delivered, err := s.deliverEnds(ctx, n, side == 1)
			projected[side] = append(projected[side], shown)
			return delivered, err
		}}
	}
	delivered, err := inTurn(ctx, s.Reps, beside("beside a live receiver", 0), beside("beside a dead receiver", 1))
	if err != nil {
		return nil, err
	}
	const peer = "both receivers answer"
	return []finding{
		timeAgainst(fmt.Sprintf("%s empty processes until the center shows them completed, with one of two receivers dead", count(n)), peer, projected[0], projected[1], limit),
		timeAgainst("the same, until the other receiver has every end", peer, delivered[0], delivered[1], limit),
	}, nil
}

func (s *site) deliverEnds(ctx context.Context, n int, otherIsDead bool) (shown, delivered sample, err error) {
	if err := s.reset(ctx, `TRUNCATE tasks.runs, tasks.outbox, tasks.endings, center.tasks, center.tallies, center.details, center.commands,
		center.webhooks, center.webhook_deliveries`); err != nil {
		return shown, delivered, err
	}
	live, other := &receiver{}, &receiver{dead: otherIsDead}
	servers := []*httptest.Server{httptest.NewServer(other), httptest.NewServer(live)}
	defer servers[0].Close()
	defer servers[1].Close()
	operator := user(clerk.Tenant, "operator")
	operator.Roles = []string{tasks.RoleOperator}
	shown.memory, err = s.withStack(ctx, emptyOwner, func(ctx context.Context, st *stack) error {
		for _, server := range servers {
			if _, err := st.as(operator).AddWebhook(ctx, rest.NewWebhook{URL: server.URL}); err != nil {
				return err
			}
		}
		queue, err := enqueue.New(ctx, tasks.Config{DatabaseURL: s.databaseURL(), RedisURL: s.redis.URL(), BlobURL: s.blobURL()}, workload.Service)
		if err != nil {
			return err
		}
		defer queue.Close()
		began, c := time.Now(), st.as(clerk)
		if err := inParallel(ctx, n, func(ctx context.Context, _ int) error {
			_, err := queue.Launch(ctx, clerk, workload.Empty.With(tasks.None{}))
			return err
		}); err != nil {
			return err
		}
		err = until(ctx, "the tasks to complete", func() (bool, error) {
			counts, err := c.summary(ctx)
			return int(counts.Completed) == n, errors.Join(err, same("failed tasks", counts.Failed, 0))
		})
		if shown.took = time.Since(began); err == nil {
			err = until(ctx, "the deliveries", func() (bool, error) { return live.ends.Load() == int64(n), nil })
		}
		delivered.took = time.Since(began)
		return errors.Join(err, same("the other receiver was called", other.ends.Load() > 0, true))
	})
	delivered.memory = shown.memory
	return shown, delivered, err
}
