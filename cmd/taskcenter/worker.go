package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/taskcenter-go/taskcenter/internal/owner/tablefile"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

type workerCommand struct {
	Tables      string     `required:"" env:"TASKS_TABLES" placeholder:"FILE" help:"The tables file. 'taskcenter init' prints one."`
	DatabaseURL string     `env:"TASKS_DATABASE_URL" placeholder:"URL" help:"The database with the tables."`
	RedisURL    string     `env:"TASKS_REDIS_URL" placeholder:"URL" help:"The center's Redis."`
	BlobURL     string     `env:"TASKS_BLOB_URL" placeholder:"URL" help:"The center's file store."`
	LogLevel    slog.Level `env:"TASKS_LOG_LEVEL" default:"info" help:"Least level to log: debug, info, warn or error."`
}

func (c *workerCommand) Help() string {
	return "A worker's other settings are TASKS_* variables, which docs/configuration.md lists."
}

func (c *workerCommand) Run(ctx context.Context) error {
	file, err := tablefile.Read(c.Tables)
	if err != nil {
		return err
	}
	if err := file.Check(ctx, c.DatabaseURL); err != nil {
		return err
	}
	logger := useLogger(tasks.LogHandler(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel})))
	flushTraces, err := exportTraces(ctx)
	if err != nil {
		return err
	}
	defer flushTraces()
	config := tasks.Config{DatabaseURL: c.DatabaseURL, RedisURL: c.RedisURL, BlobURL: c.BlobURL, Logger: logger}
	return file.Locate(worker.Run(ctx, config, file.Service()))
}
