package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// params serve every definition.
type params struct {
	// Rows is the size of an export or a process.
	Rows int64 `json:"rows,omitempty"`
	// Micros is the time spent on each row, so that a task lasts without using the CPU.
	Micros int64 `json:"micros,omitempty"`
}

type run = tasks.Run[params]

// traps are what a test can make a handler do. It sets one by creating a file of
// that name in the folder LEDGER_TRAPS. The one handler that manages to rename the
// file to NAME.PID springs it.
var traps = map[string]func() error{
	"error": func() error { return errors.New("trapped") },
	"fail":  func() error { return &tasks.Failure{Code: "trapped", Message: tasks.Text{"en": "trapped"}} },
	"panic": func() error { panic("trapped") },
	"hang":  func() error { select {} },
	"kill":  killSelf,
	"freeze": func() error {
		err := syscall.Kill(os.Getpid(), syscall.SIGSTOP)
		// The signal takes a moment to reach every thread.
		time.Sleep(10 * time.Millisecond)
		return err
	},
}

func killSelf() error {
	if err := syscall.Kill(os.Getpid(), syscall.SIGKILL); err != nil {
		return err
	}
	select {}
}

// linger is called in mid-transaction, after a handler has written its rows.
func linger(ctx context.Context, r *run, rows int) error {
	select {
	case <-time.After(time.Duration(r.Params.Micros) * time.Microsecond * time.Duration(rows)):
	case <-ctx.Done():
		return ctx.Err()
	}
	folder := os.Getenv("LEDGER_TRAPS")
	if folder == "" {
		return nil
	}
	for name, spring := range traps {
		trap := filepath.Join(folder, name)
		if syscall.Rename(trap, trap+"."+strconv.Itoa(os.Getpid())) == nil {
			return spring()
		}
	}
	return nil
}
