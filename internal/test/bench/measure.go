package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"
	"time"
)

// memory is peak resident bytes; 0 is not measured.
type memory struct{ worker, center int64 }

func (m memory) larger() int64 { return max(m.worker, m.center) }

// sample is one verified run.
type sample struct {
	took time.Duration
	memory
}

// contender is one side of a comparison. Its run sets the starting state, times
// the work and checks the outcome.
type contender struct {
	name string
	run  func(context.Context) (sample, error)
}

// series holds a contender's samples, one for each round.
type series []sample

// inTurn runs each contender once a round, with a different one first each time.
func inTurn(ctx context.Context, rounds int, contenders ...contender) ([]series, error) {
	results := make([]series, len(contenders))
	for round := range rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			measured, err := contenders[i].run(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", contenders[i].name, err)
			}
			log.Printf("  %-22s %s", contenders[i].name, duration(measured.took))
			results[i] = append(results[i], measured)
		}
	}
	return results, nil
}

func (s series) median() time.Duration {
	times := make([]time.Duration, len(s))
	for i, measured := range s {
		times[i] = measured.took
	}
	return median(times)
}

// over is the median of the rounds' ratios, which a machine that changes speed
// between rounds disturbs least.
func (s series) over(other series) float64 {
	ratios := make([]float64, len(s))
	for i := range s {
		ratios[i] = s[i].took.Seconds() / other[i].took.Seconds()
	}
	return median(ratios)
}

func (s series) peak() (peak memory) {
	for _, measured := range s {
		peak = memory{max(peak.worker, measured.worker), max(peak.center, measured.center)}
	}
	return peak
}

func median[T time.Duration | float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// p95 is by nearest rank, so it is a value that was seen.
func p95(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[int(math.Ceil(0.95*float64(len(times))))-1]
}
