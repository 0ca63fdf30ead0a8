package importer

// search finds the units that make a chunk fail, without knowing what a unit is. Its
// caller tries the chunk that chunkEnd gives, and reports with passed, failed or
// failedAt. Once nextFails, it rejects that unit and calls skip.
//
// A unit may fail only because of those before it, as a duplicate does. So a unit is
// rejected only when it has failed with all earlier ones applied.
type search struct {
	// next is the first unit that is neither applied nor rejected.
	next int
	// failing is a unit that is known to fail, or noUnit.
	failing int
	// At least one of the units from next to suspectEnd fails.
	suspectEnd int
	// guess is the suspect that the error seemed to quote, or noUnit.
	guess int
}

const noUnit = -1

func newSearch(first int) search { return search{next: first, failing: noUnit, guess: noUnit} }

// searching reports whether a failure has been seen, and its unit not yet skipped.
func (s *search) searching() bool { return s.failing != noUnit || s.suspectEnd > s.next }

func (s *search) nextFails() bool { return s.failing == s.next }

// skip moves past the failing unit, and reports whether the guess had named it.
func (s *search) skip() (guessed bool) {
	guessed = s.guess == s.next
	*s = newSearch(s.next + 1)
	return guessed
}

// chunkEnd returns the end of the chunk to try: usualEnd, unless a search is on.
func (s *search) chunkEnd(usualEnd int) int {
	switch {
	case s.failing != noUnit:
		return s.failing
	case s.guess >= s.next:
		// First the units before the guess, then that one alone.
		return max(s.guess, s.next+1)
	case s.suspectEnd > s.next:
		return s.next + max((s.suspectEnd-s.next)/2, 1)
	}
	return usualEnd
}

// passed reports that the units up to end were applied.
func (s *search) passed(end int) { s.next = end }

// failedAt reports that the chunk was undone, and which of its units is to blame.
func (s *search) failedAt(unit int) { s.failing = unit }

// failed reports that the chunk up to end was undone. The guess function returns
// one of its units, or noUnit.
func (s *search) failed(end int, guess func() int) {
	switch s.failing = noUnit; {
	case end == s.next+1:
		s.failing = s.next
	case s.suspectEnd > s.next:
		// One guess for each search, so that wrong ones cannot outweigh the halving.
		s.suspectEnd, s.guess = end, noUnit
	default:
		s.suspectEnd, s.guess = end, guess()
	}
}
