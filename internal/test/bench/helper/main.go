// Command helper is the benchmarks' child process: an owner of empty processes,
// its peers, owners of imports, and the two readers of a workbook.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/taskcenter-go/taskcenter/internal/test/bench/rss"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 1 && args[0] == "owner":
		return worker.Run(ctx, tasks.Config{}, workload.Service)
	case len(args) == 1 && args[0] == "handlers":
		return worker.Run(ctx, tasks.Config{}, workload.Handlers)
	case len(args) == 1 && args[0] == "tables":
		return worker.Run(ctx, tasks.Config{}, workload.Tables)
	case len(args) == 2 && args[0] == "river":
		return workRiver(ctx, args[1])
	case len(args) == 1 && args[0] == "asynq":
		return workAsynq(ctx)
	case len(args) == 2 && args[0] == "sheet":
		return report(readWithSheet(ctx, args[1]))
	case len(args) == 2 && args[0] == "excelize":
		return report(readWithExcelize(args[1]))
	}
	return errors.New("usage: helper owner | handlers | tables | river WORKERS | asynq | sheet FILE | excelize FILE")
}

func report(total workload.Total, err error) error {
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(workload.Reading{Total: total, PeakRSS: rss.Peak(os.Getpid())})
}
