package importer

import (
	"math"
	"slices"
	"testing"
)

// runSearch plays a search over a file whose units fail as fails says, given those
// applied so far. It returns the rejected units and the number of chunks tried.
func runSearch(t *testing.T, units, chunkSize int, fails func(unit int, applied []int) bool, guess func(from, to, culprit int) int, blames bool) (rejected []int, tries int) {
	var applied []int
	for s := newSearch(0); s.next < units; {
		if s.nextFails() {
			rejected = append(rejected, s.next)
			s.skip()
			continue
		}
		end := s.chunkEnd(min(s.next+chunkSize, units))
		if tries++; end <= s.next || end > units || tries > 10*units {
			t.Fatalf("chunk %d is %d..%d of %d units", tries, s.next, end, units)
		}
		trial, culprit := slices.Clone(applied), noUnit
		for unit := s.next; unit < end && culprit == noUnit; unit++ {
			if fails(unit, trial) {
				culprit = unit
			}
			trial = append(trial, unit)
		}
		switch {
		case culprit == noUnit:
			applied = trial
			s.passed(end)
		case blames:
			s.failedAt(culprit)
		default:
			s.failed(end, func() int { return guess(s.next, end, culprit) })
		}
	}
	return rejected, tries
}

var guesses = map[string]func(from, to, culprit int) int{
	"none":  func(int, int, int) int { return noUnit },
	"right": func(_, _, culprit int) int { return culprit },
	"first": func(from, _, _ int) int { return from },
	"last":  func(_, to, _ int) int { return to - 1 },
}

// Each unit is good, bad, or a duplicate: it fails if the unit before it was applied.
func TestSearchRejectsWhatOneUnitAtATimeWould(t *testing.T) {
	const units, files = 7, 2187
	for file := range files {
		fails := func(unit int, applied []int) bool {
			kind := file / int(math.Pow(3, float64(unit))) % 3
			return kind == 1 || (kind == 2 && slices.Contains(applied, unit-1))
		}
		var applied, want []int
		for unit := range units {
			if fails(unit, applied) {
				want = append(want, unit)
			} else {
				applied = append(applied, unit)
			}
		}
		for chunkSize := 1; chunkSize <= units; chunkSize++ {
			for name, guess := range guesses {
				for _, blames := range []bool{false, true} {
					if got, _ := runSearch(t, units, chunkSize, fails, guess, blames); !slices.Equal(got, want) {
						t.Fatalf("file %d, chunks of %d, guess %s, blames %t: rejected %v, want %v", file, chunkSize, name, blames, got, want)
					}
				}
			}
		}
	}
}

func TestSearchFindsOneBadUnitInFewTries(t *testing.T) {
	const units = 256
	most := map[string]int{"right": 4, "none": 11, "first": 12, "last": 12}
	for bad := range units {
		for name, guess := range guesses {
			if _, tries := runSearch(t, units, units, func(unit int, _ []int) bool { return unit == bad }, guess, false); tries > most[name] {
				t.Fatalf("unit %d, guess %s: %d tries", bad, name, tries)
			}
		}
	}
}
