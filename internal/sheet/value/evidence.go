package value

import "math"

// Evidence is what one cell says about the convention of its column.
type Evidence uint8

// For numbers, the first convention is the point and the second the comma. For
// dates they are day first and month first.
const (
	// Neutral cells read the same either way, or not at all.
	Neutral Evidence = iota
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
		return Neutral
	case first:
		return OnlyFirst
	}
	return OnlySecond
}

// NumberReading is what a text may be as a number.
type NumberReading struct {
	Evidence Evidence
	// Values has the nearest floats with a decimal point and with a comma. A number
	// that can have only one of the marks has that value twice.
	Values [2]float64
	// Decimals is the most that either reading has.
	Decimals int
	Currency string
	IsNumber bool
}

// ReadNumber reads a trimmed text with both decimal marks.
func ReadNumber(s string) NumberReading {
	if n, mark, ok := parsePlain(s); ok && n.exponent != -3 {
		f := n.approximate()
		return NumberReading{Evidence: weigh(mark != ',', mark != '.', true), Values: [2]float64{f, f}, Decimals: int(-n.exponent), IsNumber: true}
	}
	s, negative, currency := cutSign(s)
	point, isPoint := parseUnsigned(s, negative, '.')
	comma, isComma := parseUnsigned(s, negative, ',')
	switch {
	case !isPoint && !isComma:
		return NumberReading{}
	case !isPoint:
		point = comma
	case !isComma:
		comma = point
	}
	return NumberReading{
		Evidence: weigh(isPoint, isComma, point.exponent == comma.exponent), Values: [2]float64{point.approximate(), comma.approximate()},
		Decimals: int(-min(point.exponent, comma.exponent)), Currency: currency, IsNumber: true,
	}
}

// ReadStoredNumber reads a workbook's number cell, whose mark is always the point.
func ReadStoredNumber(s string) NumberReading {
	n, ok := ParseNumber(s, '.')
	f := n.approximate()
	return NumberReading{Values: [2]float64{f, f}, Decimals: int(-n.exponent), IsNumber: ok}
}

func (n Number) approximate() float64 {
	if n.long == nil && n.exponent <= 0 {
		return float64(n.short) / math.Pow10(int(-n.exponent))
	}
	f, _ := n.Float(64)
	return f
}

// HasPoint tells whether a number that reads two ways does so by a point.
func (r NumberReading) HasPoint() bool { return math.Abs(r.Values[0]) < math.Abs(r.Values[1]) }

// DateReading is what a text may be as a date.
type DateReading struct {
	Evidence Evidence
	IsDate   bool
	// Dotted says that points separate its parts.
	Dotted bool
	// Timed says that it has a time of day other than midnight, and Zoned that it has an offset.
	Timed, Zoned bool
}

// ReadDate reads a trimmed text in each order. A two-digit year may come first
// where dashes follow it, or where the locale has yearFirst.
func ReadDate(s string, yearFirst bool) DateReading {
	if isISODate(s) {
		return DateReading{IsDate: true}
	}
	written, ok := splitMoment(s)
	if !ok {
		return DateReading{}
	}
	r := DateReading{IsDate: true, Dotted: written.separator == '.', Timed: written.Clock != 0, Zoned: written.Zoned}
	if written.order != "" {
		return r
	}
	if yearFirst || written.separator == '-' {
		if _, ok := written.resolve(YMD); ok {
			r.Evidence = TwoWays
			return r
		}
	}
	_, isDMY := written.resolve(DMY)
	_, isMDY := written.resolve(MDY)
	r.Evidence, r.IsDate = weigh(isDMY, isMDY, written.parts[0] == written.parts[1]), isDMY || isMDY
	return r
}
