package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
)

const (
	million = 1_000_000
	product = "Task Center"
	psql    = "`psql \\copy`"
	// upserting is the parameters of lines.import for an upsert.
	upserting = `{"mode": "upsert"}`
)

// importing is an import through the center, with the counters that it must end with.
type importing struct {
	definition, path, params string
	succeeded, rejected      int64
	// count, if set, names the count that all the rows must be in.
	count string
}

func (i importing) launch(uploadID string) rest.Launch {
	return rest.Launch{Service: budget.name, Definition: i.definition, UploadID: uploadID, Params: json.RawMessage(i.params)}
}

func (f lineFile) importing(params string) importing {
	return importing{definition: "lines.import", path: f.path, params: params, succeeded: f.good.Rows, rejected: f.rejected}
}

// timeImport leaves the upload out of the time, though not out of the center's memory.
func (s *site) timeImport(ctx context.Context, i importing) (measured sample, err error) {
	measured.memory, err = s.withStack(ctx, s.owner, func(ctx context.Context, st *stack) error {
		c := st.as(clerk)
		upload, err := c.upload(ctx, i.path)
		if err != nil {
			return err
		}
		launch := i.launch(upload)
		launch.Service = s.owner.name
		task, took, err := c.complete(ctx, launch)
		if err == nil && i.count != "" {
			err = same(i.count, task.Counts[i.count], i.succeeded)
		}
		if err != nil {
			return err
		}
		measured.took = took
		return errors.Join(same("succeeded", task.Progress.Succeeded, i.succeeded), same("rejected", task.Progress.Rejected, i.rejected))
	})
	return measured, err
}

// filling makes a contender of load, which starts from the reset tables and must pass check.
func (s *site) filling(name string, load func(context.Context) (sample, error), check func(context.Context) error, setup ...string) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		if err := s.reset(ctx, setup...); err != nil {
			return sample{}, err
		}
		measured, err := load(ctx)
		if err != nil {
			return sample{}, err
		}
		return measured, check(ctx)
	}}
}

func (s *site) fillingLines(name string, file lineFile, load func(context.Context) (sample, error), setup ...string) contender {
	return s.filling(name, load, func(ctx context.Context) error { return s.holds(ctx, file) }, setup...)
}

func (s *site) importLines(name string, file lineFile, params string, setup ...string) contender {
	return s.fillingLines(name, file, func(ctx context.Context) (sample, error) { return s.timeImport(ctx, file.importing(params)) }, setup...)
}

func (s *site) copyLines(file lineFile) contender {
	return s.fillingLines("psql", file, func(ctx context.Context) (sample, error) { return s.psql(ctx, copyInto("budget.lines", file)) })
}

// copyAtOnce shows what the server itself gains from working a file in ranges.
func (s *site) copyAtOnce(file lineFile, parts []lineFile) contender {
	return s.fillingLines("psql, in parts", file, func(ctx context.Context) (sample, error) {
		began := time.Now()
		var copies errgroup.Group
		for _, part := range parts {
			copies.Go(func() error {
				_, err := s.psql(ctx, copyInto("budget.lines", part))
				return err
			})
		}
		err := copies.Wait()
		return sample{took: time.Since(began)}, err
	})
}

func copyInto(table string, file lineFile) string {
	return fmt.Sprintf(`\copy %s (%s) FROM '%s' (FORMAT csv, HEADER)`, table, lineColumns, file.path)
}

func benchImport(ctx context.Context, s *site) ([]finding, error) {
	rows, ranges := s.rows(million), min(max(runtime.NumCPU(), 2), 8)
	file, err := s.writeLines("lines", rows)
	if err != nil {
		return nil, err
	}
	parts, err := file.split(ranges)
	if err != nil {
		return nil, err
	}
	results, err := inTurn(ctx, s.Reps, s.copyLines(file), s.importLines(product, file, ""),
		s.importLines("in parallel", file, fmt.Sprintf(`{"parallel": %d}`, ranges)), s.copyAtOnce(file, parts))
	if err != nil {
		return nil, err
	}
	peer, serial, parallel, floor := results[0], results[1], results[2], results[3]
	inRanges := timeAgainst(fmt.Sprintf("the same in %d ranges", ranges), "one range", serial, parallel, 1)
	inRanges.reference += fmt.Sprintf(" (%d × %s at once, %s)", ranges, psql, duration(floor.median()))
	return []finding{timeAgainst("CSV import, "+count(rows)+" rows", psql, peer, serial, 1.15, memoryUnder(serial.peak(), memoryLimit)), inRanges}, nil
}

var handlersOwner = program{name: "handlers", argv: []string{"helper", "handlers"}}

// benchWaiting shows what ranges gain where the cores are not the limit.
func benchWaiting(ctx context.Context, s *site) ([]finding, error) {
	const ranges = 4
	rows := s.rows(2000)
	file, err := s.writeLines("lines", rows)
	if err != nil {
		return nil, err
	}
	s.owner = handlersOwner
	in := func(ranges int) contender {
		i := file.importing(fmt.Sprintf(`{"parallel": %d}`, ranges))
		i.definition = "waiting"
		return s.filling(fmt.Sprint("ranges: ", ranges), s.timing(i), s.hasLines(rows))
	}
	results, err := inTurn(ctx, s.Reps, in(1), in(ranges))
	if err != nil {
		return nil, err
	}
	ratio := results[0].over(results[1])
	return []finding{{
		work:      fmt.Sprintf("a handler that waits %s for each of %s rows, in %d ranges", duration(workload.Wait), count(rows), ranges),
		reference: "one range, " + rate(rows, results[0]), product: rate(rows, results[1]),
		ratio: ratio, memory: results[1].peak(), targets: []target{atLeast(ratio, 3)},
	}}, nil
}

func benchUpsert(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.writeLines("lines", rows)
	if err != nil {
		return nil, err
	}
	// Every second code is there with other values, so each row is a write.
	setup := []string{fmt.Sprintf(`
		INSERT INTO budget.lines (%s) SELECT 'L' || lpad(n::text, 8, '0'), 'Old', 'CC01', 0, '2025-01-01', true
		FROM generate_series(0, %d, 2) n`, lineColumns, rows-1), "VACUUM ANALYZE budget.lines"}
	staged := s.fillingLines("psql", file, func(ctx context.Context) (sample, error) {
		return s.psql(ctx, `CREATE TEMPORARY TABLE staged (LIKE budget.lines INCLUDING DEFAULTS)`, copyInto("staged", file), `
			INSERT INTO budget.lines AS old SELECT * FROM staged
			ON CONFLICT (tenant, company, code) DO UPDATE SET
				name = excluded.name, cost_center = excluded.cost_center, amount = excluded.amount,
				valid_from = excluded.valid_from, active = excluded.active
			WHERE old IS DISTINCT FROM excluded`)
	}, setup...)
	results, err := inTurn(ctx, s.Reps, staged, s.importLines(product, file, upserting, setup...))
	if err != nil {
		return nil, err
	}
	return []finding{timeAgainst("upsert, "+count(rows)+" rows, half of them new", psql+" and one upsert", results[0], results[1], 1.3)}, nil
}
