package dev

import (
	"context"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
)

// Redis is a private Redis server. A disposable one writes dump.rdb in its
// folder only on SAVE, and loads it at start.
type Redis struct {
	*server
	program    string
	disposable bool
}

// StartRedis runs a Redis on the data in options.Dir.
func StartRedis(ctx context.Context, options Options) (*Redis, error) {
	program, err := findRedis()
	if err != nil {
		return nil, err
	}
	base, err := newServer("Redis", options)
	if err != nil {
		return nil, err
	}
	r := &Redis{server: base, program: program, disposable: options.Disposable}
	r.launch, r.ping = r.launchRedis, r.pingRedis
	if err := r.Start(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// URL connects to database 0.
func (r *Redis) URL() string { return fmt.Sprintf("redis://:%s@%s/0", r.password, r.addr) }

func (r *Redis) launchRedis(log *os.File) (*child.Process, error) {
	host, port, err := net.SplitHostPort(r.addr)
	if err != nil {
		return nil, err
	}
	appendOnly := "yes"
	if r.disposable {
		appendOnly = "no"
	}
	cmd := command(log, r.program, "-", "--bind", host, "--port", port, "--save", "", "--appendonly", appendOnly)
	cmd.Dir = r.dir
	// Other users can read a command line, but not this.
	cmd.Stdin = strings.NewReader("requirepass " + r.password + "\n")
	return child.Start(cmd, r.crashSignal)
}

func (r *Redis) pingRedis(ctx context.Context) error {
	// go-redis would log each refused connection.
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.addr)
	if err != nil {
		return err
	}
	_ = conn.Close()
	client := redis.NewClient(&redis.Options{Addr: r.addr, Password: r.password, MaxRetries: -1})
	defer func() { _ = client.Close() }()
	// Unlike PING in some versions, this fails while the data is loading.
	return client.DBSize(ctx).Err()
}
