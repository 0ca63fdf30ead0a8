package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/rss"
)

const (
	stopGrace = 30 * time.Second
	jwtSecret = "for-benchmarks-on-loopback-and-nothing-else"
)

// program is a server to run: the center, an owner or a peer's worker.
type program struct {
	// name is also an owner's service.
	name string
	argv []string
	env  []string
	// stop is the signal that ends it, by default SIGTERM.
	stop syscall.Signal
}

var (
	budget     = program{name: "budget", argv: []string{"budget"}}
	emptyOwner = program{name: "empty", argv: []string{"helper", "owner"}}
)

// withProgram runs work beside a new process, and returns that process's peak
// memory. Work is cancelled if the process ends. None of the caller's variables
// reaches it, so it has the default settings and only the private servers.
func (s *site) withProgram(ctx context.Context, p program, work func(context.Context) error) (int64, error) {
	output, err := os.Create(s.path(p.name + ".log"))
	if err != nil {
		return 0, err
	}
	defer output.Close()
	cmd := exec.Command(s.program(p.argv[0]), p.argv[1:]...) //nolint:noctx // It is stopped in order below.
	cmd.Stdout, cmd.Stderr = output, output
	cmd.Env = slices.Concat(p.env, s.Set, []string{
		"TASKS_DATABASE_URL=" + s.databaseURL(), "TASKS_REDIS_URL=" + s.redis.URL(), "TASKS_BLOB_URL=" + s.blobURL(),
		"TASKS_JWT_SECRET=" + jwtSecret, "TMPDIR=" + s.folder,
	})
	var profile string
	if s.profiles != "" {
		s.runs[p.name]++
		profile = fmt.Sprintf("%s-%s-%d.pprof", s.profiles, p.name, s.runs[p.name])
		_ = os.Remove(profile) // One of an earlier run would pass for this one.
		cmd.Env = append(cmd.Env, "BENCH_PROFILE="+profile)
	}
	process, err := child.Start(cmd, syscall.SIGKILL)
	if err != nil {
		return 0, err
	}
	defer process.Stop(cmp.Or(p.stop, syscall.SIGTERM), stopGrace)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(errors.Join(fmt.Errorf("%s has ended", p.name), process.Wait())) }()

	if err := work(ctx); err != nil {
		const tail = 1500
		text, _ := os.ReadFile(output.Name())
		return 0, fmt.Errorf("%w\nthe log of %s ends:\n%s", err, p.name, text[max(len(text)-tail, 0):])
	}
	peak := rss.Peak(process.PID())
	if profile == "" {
		return peak, nil
	}
	process.Signal(syscall.SIGUSR1)
	return peak, until(ctx, profile, func() (bool, error) {
		_, err := os.Stat(profile)
		return err == nil, nil
	})
}
