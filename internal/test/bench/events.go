package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// arrival is a task's state, and when its event was read.
type arrival struct {
	task rest.Task
	at   time.Time
}

// stream is a user's live events, as a browser gets them.
type stream struct {
	*client
	// arrivals is closed when the stream ends.
	arrivals chan arrival
}

// listen returns once the center has greeted the stream, which lasts as long as ctx.
func (c *client) listen(ctx context.Context) (*stream, error) {
	response, err := c.get(ctx, "/api/v1/events", "identity") //nolint:bodyclose // The reader below does.
	if err != nil {
		return nil, err
	}
	const unread = 16
	s := &stream{client: c, arrivals: make(chan arrival, unread)}
	text := bufio.NewScanner(response.Body)
	if !text.Scan() {
		return nil, errors.Join(errors.New("the event stream ended at once"), text.Err(), response.Body.Close())
	}
	go func() {
		defer close(s.arrivals)
		defer response.Body.Close()
		for previous := text.Text(); text.Scan(); previous = text.Text() {
			if previous != "event: task" {
				continue
			}
			event := arrival{at: time.Now()}
			if json.Unmarshal([]byte(strings.TrimPrefix(text.Text(), "data: ")), &event.task) != nil {
				return
			}
			select {
			case s.arrivals <- event:
			case <-ctx.Done():
				return
			}
		}
	}()
	return s, nil
}

// journey is what a user saw of one task.
type journey struct {
	// toRunning is from the launch request to the first event past PENDING.
	toRunning time.Duration
	// fromCommit is from the worker's stamp of the end, which precedes its commit,
	// to that event.
	fromCommit time.Duration
}

// follow launches a task, and watches it until it has completed.
func (s *stream) follow(ctx context.Context, launch rest.Launch) (seen journey, err error) {
	began := time.Now()
	launched, err := s.Launch(ctx, launch)
	if err != nil {
		return seen, err
	}
	for event := range s.arrivals {
		if event.task.ID != launched.ID || event.task.Status == tasks.StatusPending {
			continue
		}
		if seen.toRunning == 0 {
			seen.toRunning = event.at.Sub(began)
		}
		if event.task.Status.Ended() {
			seen.fromCommit = event.at.Sub(*event.task.FinishedAt)
			return seen, same(launch.Definition, event.task.Status, tasks.StatusCompleted)
		}
	}
	return seen, errors.Join(fmt.Errorf("the event stream ended before task %s", launched.ID), context.Cause(ctx))
}
