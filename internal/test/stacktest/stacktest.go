// Package stacktest runs a center and a worker inside a test.
package stacktest

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/api"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/internal/token"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
)

const secret = "a secret of more than thirty-two bytes"

// Start returns, once the center has the service's catalog, a client for a user
// with the role clerk. The test's end also stops both.
func Start(t testing.TB, centerDatabase string, owner tasks.Config, service tasks.Service) (client *rest.Client, stop func()) {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	var running sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)

	owner.Logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	server, err := api.New(ctx, api.Config{
		DatabaseURL: centerDatabase, RedisURL: owner.RedisURL, BlobURL: owner.BlobURL, JWTSecret: secret, Logger: owner.Logger,
	})
	must(err)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	must(err)
	running.Go(func() { _ = server.Serve(ctx, listener) })
	w, err := worker.New(ctx, owner, service)
	must(err)
	running.Go(func() { _ = w.Run(ctx) })

	signed, err := token.Sign(secret, "taskcenter", tasks.Actor{Tenant: "acme", Company: "north", ID: "clerk", Roles: []string{"clerk"}}, time.Hour, nil)
	must(err)
	client = &rest.Client{URL: "http://" + listener.Addr().String(), Token: signed}
	testenv.Eventually(t, "the catalog", func() bool {
		definitions, _ := client.Definitions(ctx)
		return len(definitions) > 0
	})
	return client, stop
}
