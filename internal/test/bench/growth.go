package main

import (
	"context"
	"fmt"
	"log"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// roundTrip holds the peer's series and then the product's, for each direction.
type roundTrip struct{ in, out []series }

func (s *site) roundTrip(ctx context.Context, rows, rounds int) (trip roundTrip, err error) {
	log.Printf("  %s rows", count(rows))
	file, err := s.writeLines("lines", rows)
	if err != nil {
		return trip, err
	}
	if trip.in, err = inTurn(ctx, rounds, s.copyLines(file), s.importLines(product, file, "")); err != nil {
		return trip, err
	}
	if err := s.settle(ctx); err != nil {
		return trip, err
	}
	trip.out, err = inTurn(ctx, rounds, s.copyOut(file.good), s.exportLines(tasks.FormatCSV, file.good))
	return trip, err
}

// benchGrowth runs the large file a third as often as the small one.
func benchGrowth(ctx context.Context, s *site) ([]finding, error) {
	rows := s.rows(million)
	small, err := s.roundTrip(ctx, rows, s.Reps)
	if err != nil {
		return nil, err
	}
	large, err := s.roundTrip(ctx, 10*rows, max(s.Reps/3, 1))
	if err != nil {
		return nil, err
	}
	sizes := fmt.Sprintf(", %s rows against %s", count(10*rows), count(rows))
	return []finding{growth("CSV import"+sizes, small.in, large.in), growth("CSV export"+sizes, small.out, large.out)}, nil
}

func growth(work string, small, large []series) finding {
	const limit = 1.2
	grows := func(side int) (float64, string) {
		factor := large[side].median().Seconds() / small[side].median().Seconds()
		return factor, fmt.Sprintf("%s, %.1f× as long", duration(large[side].median()), factor)
	}
	peer, peerText := grows(0)
	ours, ourText := grows(1)
	before, after := small[1].peak(), large[1].peak()
	targets := []target{atMost(ours/peer, limit), memoryUnder(after, memoryLimit)}
	if before.larger() > 0 {
		factor := max(float64(after.worker)/float64(before.worker), float64(after.center)/float64(before.center))
		targets = append(targets, judge(factor <= limit, "RSS grows ≤ %.1f× (%.2f×)", limit, factor))
	}
	return finding{work: work, reference: psql + ", " + peerText, product: ourText, ratio: ours / peer, memory: after, targets: targets}
}
