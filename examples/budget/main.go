// Command budget is an example owner service. It is built on the public packages
// alone, and takes its settings from the TASKS_* variables.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

var budgetRole = []string{"budget"}

var service = tasks.Service{
	Name:        "budget",
	Definitions: []tasks.Definition{importCenters, importLines, exportLines, importItems, importInvoices, closePeriod, monthEnd, suppliers},
	Schedules:   []tasks.Schedule{everyMonthEnd()},
	OnEnd:       dropStagedItemsUnlessFailed,
	OnExpire:    dropStagedItems,
}

func main() {
	slog.SetDefault(slog.New(tasks.LogHandler(slog.NewJSONHandler(os.Stderr, nil))))
	redis.SetLogger(redisLog{})
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		slog.Error("budget stopped", "error", err)
		os.Exit(1)
	}
}

// redisLog keeps go-redis's own lines in JSON.
type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, args ...any) {
	slog.InfoContext(ctx, fmt.Sprintf(format, args...), "library", "go-redis")
}

func run(ctx context.Context) error {
	stopTracing, err := exportTraces(ctx)
	if err != nil {
		return err
	}
	defer stopTracing()
	databaseURL := os.Getenv("TASKS_DATABASE_URL")
	if databaseURL == "" {
		return errors.New("TASKS_DATABASE_URL is not set; give a URL such as postgres://user@127.0.0.1/app")
	}
	pool, err := pgxpool.New(ctx, databaseURL)
	if err != nil {
		return fmt.Errorf("TASKS_DATABASE_URL is not valid: %w", err)
	}
	defer pool.Close()
	// A worker reads its declared tables from the database as it starts, so they must exist by then.
	if err := migrate(ctx, pool); err != nil {
		return fmt.Errorf("migrate the database at TASKS_DATABASE_URL: %w", err)
	}
	w, err := worker.New(ctx, tasks.Config{}, service)
	if err != nil {
		return err
	}
	defer w.Close()

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return w.Run(ctx) })
	if address := os.Getenv("BUDGET_LISTEN"); address != "" {
		parts.Go(func() error { return serve(ctx, address, pool) })
	}
	return parts.Wait()
}
