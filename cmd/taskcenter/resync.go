package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/taskcenter-go/taskcenter/internal/bus"
	"github.com/taskcenter-go/taskcenter/internal/center/resync"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
)

type resyncCommand struct {
	DatabaseURL string   `env:"TASKS_DATABASE_URL" required:"" placeholder:"URL" help:"The center's database."`
	RedisURL    string   `env:"TASKS_REDIS_URL" required:"" placeholder:"URL" help:"The Redis that the center and the workers use."`
	Service     []string `placeholder:"NAME" help:"Only these services. All by default."`
}

func (c *resyncCommand) Run(ctx context.Context) error {
	pool, err := pgxpool.New(ctx, c.DatabaseURL)
	if err != nil {
		return fmt.Errorf("TASKS_DATABASE_URL: %w", err)
	}
	defer pool.Close()
	b, err := bus.Open(c.RedisURL)
	if err != nil {
		return err
	}
	defer b.Close()
	sides := resync.Resync{Store: store.New(pool), Bus: b}
	live, err := sides.Services(ctx)
	if err != nil {
		return err
	}
	if len(c.Service) == 0 {
		c.Service = slices.Sorted(maps.Keys(live))
	}
	if len(c.Service) == 0 {
		return errors.New("no service is known; start the workers first")
	}
	var skipped error
	for _, service := range c.Service {
		if !live[service] {
			skipped = errors.Join(skipped, fmt.Errorf("%s has no worker running, so it was left out; start one and run resync again", service))
			continue
		}
		report, err := sides.Service(ctx, service)
		if err != nil {
			return err
		}
		stdout.line("%s: %d tasks restated; of those it no longer has, %d unfinished are now FAILED and %d ended are expired.",
			service, report.Restated, report.Failed, report.Expired)
	}
	return skipped
}
