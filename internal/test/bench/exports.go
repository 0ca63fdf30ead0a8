package main

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// settle leaves the table as one that has been in use, so that no export pays
// for hint bits or meets autovacuum.
func (s *site) settle(ctx context.Context) error {
	return s.exec(ctx, "VACUUM ANALYZE budget.lines", "CHECKPOINT")
}

// awaitIdleDatabase keeps a worker's start out of the time. The example scans its table then, for a schedule.
func (s *site) awaitIdleDatabase(ctx context.Context) error {
	return until(ctx, "the database to be idle", func() (idle bool, err error) {
		err = s.db.QueryRow(ctx, `SELECT count(*) = 0 FROM pg_stat_activity
			WHERE datname = current_database() AND state = 'active' AND pid <> pg_backend_pid()`).Scan(&idle)
		return idle, err
	})
}

func (s *site) copyOut(want workload.Total) contender {
	return contender{"psql, export", func(ctx context.Context) (sample, error) {
		path := s.path("copied.csv")
		measured, err := s.psql(ctx, fmt.Sprintf(
			`\copy (SELECT %s FROM budget.lines WHERE tenant = '%s' AND company = '%s' ORDER BY code) TO '%s' (FORMAT csv, HEADER)`,
			lineColumns, clerk.Tenant, clerk.Company, path))
		if err != nil {
			return measured, err
		}
		return measured, errors.Join(checkCSV(path, want), os.Remove(path))
	}}
}

// exportLines leaves the download out of the time, though not out of the center's memory.
func (s *site) exportLines(format tasks.Format, want workload.Total) contender {
	check := map[tasks.Format]func(string, workload.Total) error{tasks.FormatCSV: checkCSV, tasks.FormatXLSX: checkXLSX}[format]
	return contender{product + ", " + string(format), func(ctx context.Context) (measured sample, err error) {
		path := s.path("exported." + string(format))
		measured.memory, err = s.withStack(ctx, s.owner, func(ctx context.Context, st *stack) error {
			if err := s.awaitIdleDatabase(ctx); err != nil {
				return err
			}
			c := st.as(clerk)
			task, took, err := c.complete(ctx, rest.Launch{Service: s.owner.name, Definition: "lines.export", Options: tasks.FileOptions{Format: format}})
			if err != nil {
				return err
			}
			measured.took = took
			result, err := c.Result(ctx, task.ID)
			if err != nil {
				return err
			}
			defer result.Close()
			return writeFile(path, func(w io.Writer) error {
				_, err := io.Copy(w, result)
				return err
			})
		})
		if err != nil {
			return measured, err
		}
		return measured, errors.Join(check(path, want), os.Remove(path))
	}}
}

func checkCSV(path string, want workload.Total) error {
	const amountColumn = 3
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var got workload.Total
	if err := eachRecord(file, func(_ int, cells []string) error { return got.AddText(cells[amountColumn]) }); err != nil {
		return err
	}
	return same("the exported file", got, want)
}

// checkXLSX only counts rows, since a full reader would take longer than the case.
func checkXLSX(path string, want workload.Total) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return err
	}
	defer archive.Close()
	var rows int64
	for _, entry := range archive.File {
		if !strings.HasPrefix(entry.Name, "xl/worksheets/sheet") {
			continue
		}
		part, err := entry.Open()
		if err != nil {
			return err
		}
		rows-- // the header
		for tags := bufio.NewReader(part); err == nil; {
			var tag []byte
			if tag, err = tags.ReadSlice('>'); bytes.HasSuffix(tag, []byte("</row>")) {
				rows++
			}
		}
		if !errors.Is(err, io.EOF) {
			return err
		}
	}
	return same("rows in the exported workbook", rows, want.Rows)
}

func benchExport(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	file, err := s.writeLines("lines", rows)
	if err != nil {
		return nil, err
	}
	if _, err := s.copyLines(file).run(ctx); err != nil {
		return nil, err
	}
	if err := s.settle(ctx); err != nil {
		return nil, err
	}
	results, err := inTurn(ctx, s.Reps, s.copyOut(file.good), s.exportLines(tasks.FormatCSV, file.good), s.exportLines(tasks.FormatXLSX, file.good))
	if err != nil {
		return nil, err
	}
	return []finding{
		timeAgainst("CSV export, "+count(rows)+" rows", psql, results[0], results[1], 1.3, memoryUnder(results[1].peak(), memoryLimit)),
		memoryOf("XLSX export, "+count(rows)+" rows", results[2], memoryLimit),
	}, nil
}
