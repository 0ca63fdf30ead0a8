// Package checks tests the servers that the product depends on, by doing what the
// product does. Readiness, health and `taskcenter doctor` share them.
package checks

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/bus"
)

// Check tests one thing, and leaves nothing behind.
type Check struct {
	Name string
	Run  func(context.Context) error
	// Unexplained is the problem to report for an error that [Explain] does not know.
	Unexplained Problem
}

// Result is what a check found. Err and Problem are set where it failed. Err may
// name hosts and paths, so it is for logs and for whoever holds the settings.
type Result struct {
	Name    string
	Err     error
	Problem Problem
}

// Run runs the checks at once, and returns their results in order.
func Run(ctx context.Context, timeout time.Duration, checks ...Check) []Result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	results := make([]Result, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() {
			results[i] = Result{Name: check.Name, Err: check.Run(ctx)}
			if results[i].Err != nil {
				results[i].Problem = Explain(results[i].Err, check.Unexplained)
			}
		})
	}
	running.Wait()
	return results
}

// Postgres checks that a table can be written.
func Postgres(pool *pgxpool.Pool, table string) Check {
	return Check{Name: "postgres", Unexplained: PostgresFailing, Run: func(ctx context.Context) error {
		_, err := pool.Exec(ctx, "DELETE FROM "+table+" WHERE false")
		return err
	}}
}

// Redis checks streams, scripts and pub/sub.
func Redis(b *bus.Bus) Check { return Check{Name: "redis", Unexplained: RedisFailing, Run: b.Check} }

// Blob stores, reads, lists and deletes a small object. It is for one goroutine
// at a time: it reuses its key, so that runs that are cut off leave one object at most.
func Blob(files blob.Store) Check {
	// blob.Key escapes "~", so this is no tenant's prefix.
	prefix := "~check/" + rand.Text()
	key := prefix + "/object"
	return Check{Name: "blob", Unexplained: StoreFailing, Run: func(ctx context.Context) error {
		content := rand.Text()
		if _, err := files.Put(ctx, key, strings.NewReader(content), int64(len(content))); err != nil {
			return fmt.Errorf("store an object: %w", err)
		}
		err := findObject(ctx, files, prefix, key, content)
		if deleteErr := files.Delete(ctx, key); err == nil && deleteErr != nil {
			err = fmt.Errorf("delete an object: %w", deleteErr)
		}
		return err
	}}
}

func findObject(ctx context.Context, files blob.Store, prefix, key, content string) error {
	body, err := files.Get(ctx, key, 0, -1)
	if err != nil {
		return fmt.Errorf("read an object: %w", err)
	}
	stored, err := io.ReadAll(body)
	if err = errors.Join(err, body.Close()); err != nil {
		return fmt.Errorf("read an object: %w", err)
	}
	keys, err := files.List(ctx, prefix)
	if err != nil {
		return fmt.Errorf("list objects: %w", err)
	}
	if string(stored) != content || !slices.Contains(keys, key) {
		return errors.New("an object that was just stored is missing or changed")
	}
	return nil
}

// AtMostEvery lets a success stand for a while. It is for one goroutine at a time.
func (c Check) AtMostEvery(interval time.Duration) Check {
	run := c.Run
	var passed time.Time
	c.Run = func(ctx context.Context) error {
		if time.Since(passed) < interval {
			return nil
		}
		err := run(ctx)
		if err == nil {
			passed = time.Now()
		}
		return err
	}
	return c
}
