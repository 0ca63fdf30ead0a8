// Command budget is an example owner service. It is built on the public packages
// alone, and takes its settings from the TASKS_* variables.
package main

import (
	"context"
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
	Definitions: []tasks.Definition{importCenters, importLines, exportLines, importItems, importInvoices, closePeriod, monthEnd},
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
	// First, since it checks the settings.
	w, err := worker.New(ctx, tasks.Config{}, service)
	if err != nil {
		return err
	}
	defer w.Close()
	pool, err := pgxpool.New(ctx, os.Getenv("TASKS_DATABASE_URL"))
	if err != nil {
		return err
	}
	defer pool.Close()
	if err := migrate(ctx, pool); err != nil {
		return err
	}

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return w.Run(ctx) })
	if address := os.Getenv("BUDGET_LISTEN"); address != "" {
		parts.Go(func() error { return serve(ctx, address, pool) })
	}
	return parts.Wait()
}
