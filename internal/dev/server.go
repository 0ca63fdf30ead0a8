// Package dev runs a private PostgreSQL, Redis and MinIO on loopback, from
// the installed programs, for `taskcenter dev`, tests and benchmarks. Each has
// a random password, and ends when the calling process does.
package dev

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/dev/child"
)

const (
	startTimeout = 2 * time.Minute
	stopGrace    = 30 * time.Second
	readyPoll    = 10 * time.Millisecond
)

// Options says where and how a server runs.
type Options struct {
	// Dir holds the server's data, password and log. It is created if missing.
	Dir string
	// Disposable trades durability for speed: Postgres does not fsync, and
	// Redis keeps no append-only file.
	Disposable bool
}

// server is the life cycle that the three servers share.
type server struct {
	name     string
	dir      string
	addr     string
	password string
	// stopSignal shuts the server down in order, crashSignal at once.
	stopSignal, crashSignal syscall.Signal
	launch                  func(log *os.File) (*child.Process, error)
	ping                    func(ctx context.Context) error

	mu      sync.Mutex
	process *child.Process
}

func newServer(name string, options Options) (*server, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	s := &server{name: name, dir: dir, stopSignal: syscall.SIGTERM, crashSignal: syscall.SIGKILL}
	if s.password, err = KeepSecret(filepath.Join(dir, "password")); err != nil {
		return nil, err
	}
	s.addr, err = FreeAddr()
	return s, err
}

// KeepSecret returns the secret in a file, first writing a random one that only
// this user can read if there is none.
func KeepSecret(path string) (string, error) {
	kept, err := os.ReadFile(path)
	if len(kept) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return strings.TrimSpace(string(kept)), err
	}
	secret := rand.Text() + rand.Text()
	return secret, os.WriteFile(path, []byte(secret), 0o600)
}

// Addr is the server's host and port, which stay the same across restarts.
func (s *server) Addr() string { return s.addr }

// Start runs a stopped server again, on the same port and data, and returns
// once it answers. It does nothing to a running one.
func (s *server) Start(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process != nil {
		select {
		case <-s.process.Done():
		default:
			return nil
		}
	}
	log, err := os.Create(s.logPath())
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	process, err := s.launch(log)
	if err != nil {
		return fmt.Errorf("start %s: %w", s.name, err)
	}
	s.process = process
	if err := s.awaitReady(ctx); err != nil {
		process.Stop(s.crashSignal, stopGrace)
		return fmt.Errorf("start %s: %w\n%s", s.name, err, s.logTail())
	}
	return nil
}

func (s *server) awaitReady(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		err := s.ping(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-s.process.Done():
			return errors.Join(errors.New("it ended before it was ready"), s.process.Wait())
		case <-ctx.Done():
			return errors.Join(ctx.Err(), err)
		case <-time.After(readyPoll):
		}
	}
}

// Stop shuts the server down in order, and returns once it has ended.
func (s *server) Stop() { s.end(s.stopSignal) }

// Crash ends the server with no chance to save: Postgres in immediate mode,
// the others by SIGKILL.
func (s *server) Crash() { s.end(s.crashSignal) }

func (s *server) end(signal syscall.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.process.Stop(signal, stopGrace)
}

// Watch blocks until ctx ends, and returns nil, or until the server does, and
// returns the end of its log as an error.
func (s *server) Watch(ctx context.Context) error {
	s.mu.Lock()
	process := s.process
	s.mu.Unlock()
	select {
	case <-ctx.Done():
		return nil
	case <-process.Done():
		return fmt.Errorf("%s stopped\n%s", s.name, s.logTail())
	}
}

func (s *server) logPath() string { return s.dir + ".log" }

func (s *server) logTail() string {
	const shown = 2000
	log, _ := os.ReadFile(s.logPath())
	return fmt.Sprintf("%s ends with:\n%s", s.logPath(), log[max(0, len(log)-shown):])
}

// command prepares a server's program, which no context stops.
func command(log *os.File, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...) //nolint:noctx // Stop and Crash end it.
	cmd.Stdout, cmd.Stderr = log, log
	return cmd
}
