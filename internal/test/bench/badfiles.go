package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
)

func benchRejects(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	results, err := s.spoiltAgainstClean(ctx, rows, 100, unknownCenter)
	if err != nil {
		return nil, err
	}
	return []finding{timeAgainst(count(rows)+" rows, 1% rejected by the handler", "the clean import", results[0], results[1], 1.2)}, nil
}

func benchUnreadable(ctx context.Context, s *site) ([]finding, error) {
	// A third of what the first release took for each.
	const bytesPerRow = 91 * megabyte / 200_000 / 3
	rows := s.rows(200_000)
	results, err := s.spoiltAgainstClean(ctx, rows, 1, unreadableAmount)
	if err != nil {
		return nil, err
	}
	var stored int64
	err = s.db.QueryRow(ctx, `SELECT pg_total_relation_size('tasks.row_error_batches') + pg_total_relation_size('tasks.row_errors')`).Scan(&stored)
	stored /= int64(s.Reps)
	space := judge(stored <= int64(rows)*bytesPerRow, "stored in ≤ %s (%s)", megabytes(int64(rows)*bytesPerRow), megabytes(stored))
	return []finding{timeAgainst(count(rows)+" rows that all fail to parse", "the clean import", results[0], results[1], 3, space)}, err
}

func (s *site) spoiltAgainstClean(ctx context.Context, rows, every int, spoil func(*line)) ([]series, error) {
	clean, err := s.writeLines("clean", rows)
	if err != nil {
		return nil, err
	}
	spoilt, err := s.writeSpoilt("spoilt", rows, every, spoil)
	if err != nil {
		return nil, err
	}
	return inTurn(ctx, s.Reps, s.importLines("clean", clean, ""), s.importLines("spoilt", spoilt, ""))
}

// benchConstraint compares rates, since the peer would need many minutes for the whole file.
func benchConstraint(ctx context.Context, s *site) ([]finding, error) {
	found, err := s.refusedByCheck(ctx, "1%", 100, s.rows(100_000), 5)
	return []finding{found}, err
}

func (s *site) refusedByCheck(ctx context.Context, share string, every, rows int, least float64) (finding, error) {
	peerRows := s.rows(5000)
	file, err := s.writeSpoilt("lines", rows, every, negativeAmount)
	if err != nil {
		return finding{}, err
	}
	head, err := s.writeSpoilt("head", peerRows, every, negativeAmount)
	if err != nil {
		return finding{}, err
	}
	const checkViolation = "23514"
	oneByOne := s.fillingLines(perTransaction, head, func(ctx context.Context) (sample, error) {
		return s.bareLoop(ctx, head.path, func(conn *pgx.Conn, _ int, cells []string) error {
			_, err := conn.Exec(ctx, `INSERT INTO budget.lines VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
				clerk.Tenant, clerk.Company, cells[0], cells[1], cells[2], cells[3], cells[4], cells[5])
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == checkViolation {
				return nil
			}
			return err
		})
	})
	results, err := inTurn(ctx, s.Reps, oneByOne, s.importLines(product, file, ""))
	if err != nil {
		return finding{}, err
	}
	return rateAgainst(fmt.Sprintf("%s rows, %s refused by a constraint", count(rows), share), peerRows, rows, results, least), nil
}

const perTransaction = "a transaction a row"

func rateAgainst(work string, peerRows, rows int, results []series, least float64) finding {
	peer, ours := results[0], results[1]
	ratio := peer.over(ours) * float64(rows) / float64(peerRows)
	return finding{
		work: work, reference: perTransaction + ", " + rate(peerRows, peer),
		product: rate(rows, ours), ratio: ratio, memory: ours.peak(), targets: []target{atLeast(ratio, least)},
	}
}

func benchDense(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(5000)
	all, err := s.refusedByCheck(ctx, "all", 1, rows, 1)
	if err != nil {
		return nil, err
	}
	half, err := s.refusedByCheck(ctx, "half of them", 2, rows, 1)
	if err != nil {
		return nil, err
	}
	file, err := s.writeSpoilt("one key", rows, 1, func(l *line) { l.code = "L" })
	if err != nil {
		return nil, err
	}
	s.owner = handlersOwner
	results, err := inTurn(ctx, s.Reps, s.filling(perTransaction, func(ctx context.Context) (sample, error) {
		return s.bareLoop(ctx, file.path, func(conn *pgx.Conn, _ int, cells []string) error {
			_, err := conn.Exec(ctx, workload.UpsertLine, cells[:1], cells[1:2])
			return err
		})
	}, s.hasLines(1)), s.filling(product, s.timing(importing{definition: "upsert", path: file.path, succeeded: int64(rows)}), s.hasLines(1)))
	if err != nil {
		return nil, err
	}
	return []finding{all, half, rateAgainst(count(rows)+" rows with one key, through an upsert", rows, rows, results, 1)}, nil
}
