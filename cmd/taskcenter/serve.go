package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/api"
)

type serveCommand struct {
	api.Config `embed:""`
	LogLevel   slog.Level `env:"TASKS_LOG_LEVEL" default:"info" help:"Least level to log: debug, info, warn or error."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	c.Logger = useLogger(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: c.LogLevel}))
	c.Version = currentVersion()
	if err := c.serve(ctx); err != nil {
		c.Logger.Error("the center cannot run", "error", err)
		return withCode(exitError, nil)
	}
	return nil
}

func (c *serveCommand) serve(ctx context.Context) error {
	flushTraces, err := exportTraces(ctx)
	if err != nil {
		return err
	}
	defer flushTraces()
	server, err := api.New(ctx, c.Config)
	if err != nil {
		return err
	}
	listener, err := listen(ctx, c.Listen)
	if err != nil {
		return err
	}
	c.Logger.Info("the center is listening", "address", listener.Addr().String(), "version", c.Version)
	return server.Serve(ctx, listener)
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen or TASKS_LISTEN", err)
	}
	return listener, nil
}

// useLogger sends what libraries log through the handler too.
func useLogger(handler slog.Handler) *slog.Logger {
	logger := slog.New(handler)
	slog.SetDefault(logger)
	redis.SetLogger(redisLogger{logger})
	return logger
}

type redisLogger struct{ logger *slog.Logger }

func (l redisLogger) Printf(ctx context.Context, format string, args ...any) {
	l.logger.WarnContext(ctx, "Redis client", "detail", fmt.Sprintf(format, args...))
}
