package value

// Evidence is what one cell says about the convention of its column.
type Evidence uint8

// For numbers, the first convention is the point and the second the comma. For
// dates they are day first and month first.
const (
	// Silent cells read the same either way, or not at all.
	Silent Evidence = iota
	OnlyFirst
	OnlySecond
	// TwoWays cells have a different value under each convention.
	TwoWays
)

func weigh(first, second, same bool) Evidence {
	switch {
	case first && second && !same:
		return TwoWays
	case first == second:
		return Silent
	case first:
		return OnlyFirst
	}
	return OnlySecond
}

// NumberEvidence tells which decimal marks a trimmed text can have.
func NumberEvidence(s string) Evidence {
	if n, mark, ok := parsePlain(s); ok && n.exponent != -3 {
		return weigh(mark != ',', mark != '.', true)
	}
	point, isPoint := ParseNumber(s, '.')
	comma, isComma := ParseNumber(s, ',')
	return weigh(isPoint, isComma, point.exponent == comma.exponent)
}

// HasPoint tells whether a number that reads two ways does so by a point.
func HasPoint(s string) bool {
	n, _ := ParseNumber(s, '.')
	return n.exponent < 0
}

// DateEvidence tells which orders a trimmed text can have, and whether it has a
// time of day. A two-digit year may come first where dashes follow it, or
// where yearFirst is the custom.
func DateEvidence(s string, yearFirst bool) (evidence Evidence, timed bool) {
	written, ok := splitMoment(s)
	if timed = ok && written.Clock != 0; !ok || written.order != "" {
		return Silent, timed
	}
	if yearFirst || written.separator == '-' {
		if _, ok := written.resolve(YMD); ok {
			return TwoWays, timed
		}
	}
	_, isDMY := written.resolve(DMY)
	_, isMDY := written.resolve(MDY)
	return weigh(isDMY, isMDY, written.parts[0] == written.parts[1]), timed
}
