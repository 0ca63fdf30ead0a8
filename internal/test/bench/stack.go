package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/dev"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// stack is a running center with one worker.
type stack struct{ url string }

// withStack runs work against new processes, so their peak memory is that of
// this work alone.
func (s *site) withStack(ctx context.Context, owner program, work func(context.Context, *stack) error) (peak memory, err error) {
	peak.center, err = s.withCenter(ctx, func(ctx context.Context, st *stack) (err error) {
		peak.worker, err = s.withProgram(ctx, owner, func(ctx context.Context) error {
			if err := st.awaitOwner(ctx, owner.name); err != nil {
				return err
			}
			return work(ctx, st)
		})
		return err
	})
	return peak, err
}

func (s *site) withCenter(ctx context.Context, work func(context.Context, *stack) error) (peak int64, err error) {
	addr, err := dev.FreeAddr()
	if err != nil {
		return 0, err
	}
	center := program{name: "center", argv: []string{"taskcenter", "serve", "--listen", addr}}
	return s.withProgram(ctx, center, func(ctx context.Context) error { return work(ctx, &stack{url: "http://" + addr}) })
}

func (st *stack) awaitOwner(ctx context.Context, service string) error {
	client := st.as(clerk)
	return until(ctx, "the center to offer "+service, func() (bool, error) {
		offered, err := client.Definitions(ctx)
		if errors.Is(err, rest.ErrUnreachable) {
			return false, nil
		}
		return slices.ContainsFunc(offered, func(d rest.Definition) bool { return d.Service == service && d.Available }), err
	})
}

// client adds to the REST client what only the benchmarks need.
type client struct{ rest.Client }

func (st *stack) as(actor tasks.Actor) *client {
	signed, err := token.Sign(jwtSecret, "taskcenter", actor, time.Hour, nil)
	if err != nil {
		panic(err) // The secret is a constant.
	}
	return &client{rest.Client{URL: st.url, Token: signed}}
}

func (c *client) upload(ctx context.Context, path string) (id string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	upload, err := c.Upload(ctx, filepath.Base(path), file, info.Size())
	if err != nil {
		return "", err
	}
	return upload.ID, nil
}

// complete times a task from the request that launches it until the API shows its end.
func (c *client) complete(ctx context.Context, launch rest.Launch) (*rest.Task, time.Duration, error) {
	began := time.Now()
	task, err := c.Launch(ctx, launch)
	if err == nil && !task.AtRest() {
		task, err = c.Wait(ctx, task.ID, nil)
	}
	if err == nil && task.Status != tasks.StatusCompleted && task.Status != tasks.StatusCompletedWithErrors {
		err = fmt.Errorf("%s is %s: %+v", launch.Definition, task.Status, task.Error)
	}
	return task, time.Since(began), err
}

// get returns a 200 response, whose body is as it came over the wire.
func (c *client) get(ctx context.Context, path, encoding string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.URL+path, nil)
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Authorization": {"Bearer " + c.Token}, "Accept-Encoding": {encoding}}
	response, err := http.DefaultClient.Do(request)
	if err == nil && response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("GET %s: %s", path, response.Status)
	}
	return response, err
}

func (c *client) summary(ctx context.Context) (counts rest.Summary, err error) {
	response, err := c.get(ctx, "/api/v1/tasks/summary", "identity")
	if err != nil {
		return counts, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&counts)
	return counts, err
}
