package value

import (
	"cmp"
	"math"
	"strconv"

	"github.com/shopspring/decimal"
)

// FloatDigits is how many significant digits a spreadsheet's number keeps.
const FloatDigits = 15

// Compare returns -1, 0 or 1.
func (n Number) Compare(other Number) int {
	exponent := min(n.exponent, other.exponent)
	a, aFits := n.shortAt(exponent)
	b, bFits := other.shortAt(exponent)
	if aFits && bFits {
		return cmp.Compare(a, b)
	}
	return n.Decimal().Cmp(other.Decimal())
}

// shortAt returns the coefficient for a lower exponent, if it fits.
func (n Number) shortAt(exponent int32) (int64, bool) {
	for ; n.exponent > exponent; n.exponent-- {
		if n.short > math.MaxInt64/10 || n.short < math.MinInt64/10 {
			return 0, false
		}
		n.short *= 10
	}
	return n.short, n.long == nil
}

// FitsScale tells whether the number has only zeros past that many decimals.
func (n Number) FitsScale(scale int) bool {
	return -int(n.exponent) <= scale || n.Decimal().Shift(int32(scale)).IsInteger()
}

// WithoutNoise rounds a float to a scale, and tells whether that drops only the
// error of binary arithmetic, as 100.1-100 = 0.09999999999999432 has. Such a
// number uses all of a float's digits, and is very near to the rounded one.
func (n Number) WithoutNoise(scale int) (Number, bool) {
	const leastRun = 6 // of zeros or nines
	exact := n.Decimal()
	rounded := exact.Round(int32(scale))
	tolerance := decimal.Max(decimal.New(1, -int32(scale+leastRun)), exact.Abs().Shift(-FloatDigits))
	if exact.NumDigits() < FloatDigits-1 || exact.Sub(rounded).Abs().GreaterThan(tolerance) {
		return n, false
	}
	return ParseNumber(rounded.String(), '.')
}

// AppendCanonical appends a text that is the same for equal numbers, such as 1.50 and 15e-1.
func (n Number) AppendCanonical(buf []byte) []byte {
	if n.long == nil && n.exponent == 0 {
		return strconv.AppendInt(buf, n.short, 10)
	}
	return append(buf, n.Decimal().String()...)
}

// AppendPlain appends the number with a point and no exponent, and keeps its scale.
func (n Number) AppendPlain(buf []byte) []byte {
	scale := int(-n.exponent)
	if n.long != nil || scale < 0 {
		return append(buf, n.Decimal().StringFixed(int32(max(scale, 0)))...)
	}
	var space [20]byte
	digits := strconv.AppendInt(space[:0], n.short, 10)
	if n.short < 0 {
		buf, digits = append(buf, '-'), digits[1:]
	}
	whole := len(digits) - scale
	switch {
	case scale == 0:
	case whole > 0:
		buf, digits = append(append(buf, digits[:whole]...), '.'), digits[whole:]
	default:
		for buf = append(buf, "0."...); whole < 0; whole++ {
			buf = append(buf, '0')
		}
	}
	return append(buf, digits...)
}
