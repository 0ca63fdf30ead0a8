package main

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"time"
)

// benchTakeover kills the worker of one import several times, and times how long
// the next worker takes to commit a batch. The file must outlast the kills.
func benchTakeover(ctx context.Context, s *site) ([]finding, error) {
	const limit = 5 * time.Second
	file, err := s.writeLines("lines", million)
	if err != nil {
		return nil, err
	}
	if err := s.reset(ctx); err != nil {
		return nil, err
	}
	doomed := budget
	doomed.stop = syscall.SIGKILL
	waits := make([]time.Duration, s.scaled(3, 1))
	var peak memory
	peak.center, err = s.withCenter(ctx, func(ctx context.Context, st *stack) error {
		_, err := s.withProgram(ctx, doomed, func(ctx context.Context) error { return s.startImport(ctx, st, file) })
		for i := 0; i < len(waits) && err == nil; i++ {
			killed := time.Now()
			peak.worker, err = s.withProgram(ctx, doomed, func(ctx context.Context) error {
				// The killed worker's last COMMIT may land a moment after the kill.
				err := s.awaitBatch(ctx, killed.Add(time.Second))
				waits[i] = time.Since(killed)
				return err
			})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	worst := slices.Max(waits)
	return []finding{{
		work: "a killed worker's import goes on", product: fmt.Sprintf("worst %s, of %s", duration(worst), count(len(waits))),
		memory: peak, targets: []target{judge(worst <= limit, "≤ %s", duration(limit))},
	}}, nil
}

// startImport returns once the import has committed a batch.
func (s *site) startImport(ctx context.Context, st *stack, file lineFile) error {
	if err := st.awaitOwner(ctx, budget.name); err != nil {
		return err
	}
	c := st.as(clerk)
	upload, err := c.upload(ctx, file.path)
	if err != nil {
		return err
	}
	if _, err := c.Launch(ctx, file.importing("").launch(upload)); err != nil {
		return err
	}
	return s.awaitBatch(ctx, time.Time{})
}

func (s *site) awaitBatch(ctx context.Context, after time.Time) error {
	return until(ctx, "the import to commit a batch", func() (committed bool, err error) {
		var ended bool
		err = s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM tasks.batches WHERE (batch->>'at')::timestamptz > $1),
			EXISTS (SELECT FROM tasks.runs WHERE status NOT IN ('PENDING', 'RUNNING'))`, after).Scan(&committed, &ended)
		if err == nil && !committed {
			err = same("the import has ended", ended, false)
		}
		return committed, err
	})
}
