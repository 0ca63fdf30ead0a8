package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
)

func benchPerRow(ctx context.Context, s *site) ([]finding, error) {
	const rowsPerCommit = 1000
	rows, path := s.rows(100_000), s.path("centers.csv")
	if err := writeFile(path, func(w io.Writer) error {
		fmt.Fprintln(w, "code,name")
		for i := range rows {
			fmt.Fprintf(w, "C%08d,Cost centre %d\n", i, i)
		}
		return nil
	}); err != nil {
		return nil, err
	}
	check := func(ctx context.Context) error {
		return s.expect(ctx, int64(rows), `SELECT count(*) FROM budget.centers`)
	}
	bare := s.filling("pgx", func(ctx context.Context) (sample, error) {
		var tx pgx.Tx
		return s.bareLoop(ctx, path, func(conn *pgx.Conn, i int, cells []string) (err error) {
			if i%rowsPerCommit == 0 {
				if tx, err = conn.Begin(ctx); err != nil {
					return err
				}
			}
			_, err = tx.Exec(ctx, `INSERT INTO budget.centers VALUES ($1, $2, $3, $4)`, clerk.Tenant, clerk.Company, cells[0], cells[1])
			if err == nil && ((i+1)%rowsPerCommit == 0 || i+1 == rows) {
				err = tx.Commit(ctx)
			}
			return err
		})
	}, check)
	results, err := inTurn(ctx, s.Reps, bare, s.filling(product, func(ctx context.Context) (sample, error) {
		return s.timeImport(ctx, importing{definition: "centers.import", path: path, succeeded: int64(rows)})
	}, check))
	if err != nil {
		return nil, err
	}
	return []finding{timeAgainst("per-row handler, "+count(rows)+" rows", "a bare pgx loop", results[0], results[1], 1.2)}, nil
}

// bareLoop times insert over a CSV's data rows, on a connection made beforehand.
func (s *site) bareLoop(ctx context.Context, path string, insert func(conn *pgx.Conn, i int, cells []string) error) (sample, error) {
	conn, err := pgx.Connect(ctx, s.databaseURL())
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = conn.Close(ctx) }()
	file, err := os.Open(path)
	if err != nil {
		return sample{}, err
	}
	defer file.Close()
	began := time.Now()
	err = eachRecord(file, func(i int, cells []string) error { return insert(conn, i, cells) })
	return sample{took: time.Since(began)}, err
}

// eachRecord visits a CSV's rows after the header.
func eachRecord(r io.Reader, visit func(i int, cells []string) error) error {
	reader := csv.NewReader(r)
	reader.ReuseRecord = true
	_, err := reader.Read()
	for i := 0; err == nil; i++ {
		var cells []string
		if cells, err = reader.Read(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = visit(i, cells)
		}
	}
	return err
}
