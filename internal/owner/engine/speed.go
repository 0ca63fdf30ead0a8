package engine

import (
	"math"
	"time"
)

// speedometer averages a task's speed over its last several seconds.
type speedometer struct {
	since     time.Time
	processed int64
	// Both sums fade with time, and their ratio is the speed.
	rows, seconds float64
}

func (s *speedometer) at(now time.Time, processed int64) float64 {
	const memory = 10 * time.Second
	switch elapsed := now.Sub(s.since); {
	case s.since.IsZero() || processed < s.processed:
		*s = speedometer{since: now, processed: processed}
	case processed > s.processed:
		fade := math.Exp(-elapsed.Seconds() / memory.Seconds())
		s.rows = s.rows*fade + float64(processed-s.processed)
		s.seconds = s.seconds*fade + elapsed.Seconds()
		s.since, s.processed = now, processed
	}
	if s.seconds <= 0 {
		return 0
	}
	return math.Round(s.rows/s.seconds*100) / 100
}
