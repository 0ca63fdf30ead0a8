// Package value reads numbers, dates and booleans as people write them.
package value

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
)

// maxDigits bounds a number's digits and its exponent, so that no cell costs
// much to compute with.
const maxDigits = 1000

// shortDigits always fit an int64.
const shortDigits = 18

// Number is an exact decimal: its coefficient times ten to its exponent.
type Number struct {
	short    int64
	long     *big.Int // the coefficient, where short cannot hold it
	exponent int32
}

// Decimal keeps the scale that the number was written with.
func (n Number) Decimal() decimal.Decimal {
	if n.long != nil {
		return decimal.NewFromBigInt(n.long, n.exponent)
	}
	return decimal.New(n.short, n.exponent)
}

// Whole tells whether the number has no fraction.
func (n Number) Whole() bool { return n.exponent >= 0 || n.Decimal().IsInteger() }

// Int64 returns a whole number, if it fits.
func (n Number) Int64() (int64, bool) {
	if n.long == nil && n.exponent == 0 {
		return n.short, true
	}
	whole := n.Decimal().BigInt()
	return whole.Int64(), whole.IsInt64()
}

// Uint64 returns a whole number, if it fits.
func (n Number) Uint64() (uint64, bool) {
	if n.long == nil && n.exponent == 0 {
		return uint64(n.short), n.short >= 0
	}
	whole := n.Decimal().BigInt()
	return whole.Uint64(), whole.IsUint64()
}

// Float returns the nearest float of the given size, if there is one.
func (n Number) Float(bits int) (float64, bool) {
	coefficient := strconv.FormatInt(n.short, 10)
	if n.long != nil {
		coefficient = n.long.String()
	}
	f, err := strconv.ParseFloat(coefficient+"e"+strconv.Itoa(int(n.exponent)), bits)
	return f, err == nil
}

// ParseNumber reads a trimmed text whose decimal mark is '.' or ','.
func ParseNumber(s string, mark byte) (Number, bool) {
	if n, found, ok := parsePlain(s); ok && (found == 0 || found == mark) {
		return n, true
	}
	s, negative, _ := cutSign(s)
	return parseUnsigned(s, negative, mark)
}

func parseUnsigned(s string, negative bool, mark byte) (Number, bool) {
	exponent := 0
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		var err error
		exponent, err = strconv.Atoi(s[i+1:])
		if s = s[:i]; err != nil || exponent < -maxDigits || exponent > maxDigits || strings.ContainsAny(s, " '"+otherMark(mark)) {
			return Number{}, false
		}
	}
	whole, fraction, _ := strings.Cut(s, string(mark))
	whole, ok := ungroup(whole, mark)
	digits := whole + fraction
	if !ok || !AllDigits(digits) || len(digits) > maxDigits {
		return Number{}, false
	}
	n := Number{exponent: int32(exponent - len(fraction))}
	if negative {
		digits = "-" + digits
	}
	var err error
	if n.short, err = strconv.ParseInt(digits, 10, 64); err != nil {
		n.long, _ = new(big.Int).SetString(digits, 10)
	}
	return n, true
}

// IsNumber tells whether a trimmed text is a number with either decimal mark.
func IsNumber(s string) bool {
	_, withPoint := ParseNumber(s, '.')
	_, withComma := ParseNumber(s, ',')
	return withPoint || withComma
}

// HasUnit tells whether a text is a number with letters or a percent sign beside it.
func HasUnit(s string) bool {
	bare := strings.TrimFunc(s, func(r rune) bool { return unicode.IsLetter(r) || strings.ContainsRune("%/. ", plainRune(r)) })
	return !IsNumber(s) && IsNumber(bare) && strings.ContainsFunc(s, func(r rune) bool { return unicode.IsLetter(r) || r == '%' })
}

// parsePlain is the fast path: a minus, digits, and at most one mark, which it
// takes for the decimal one.
func parsePlain(s string) (n Number, mark byte, ok bool) {
	s, negative := strings.CutPrefix(s, "-")
	if s == "" || len(s) > shortDigits {
		return n, 0, false
	}
	for i := range len(s) {
		switch b := s[i]; {
		case isDigit(b):
			n.short = n.short*10 + int64(b-'0')
		case (b == '.' || b == ',') && mark == 0 && len(s) > 1:
			mark, n.exponent = b, int32(i+1-len(s))
		default:
			return n, 0, false
		}
	}
	if negative {
		n.short = -n.short
	}
	return n, mark, true
}

// plainRune maps typographic and full-width forms to ASCII.
func plainRune(r rune) rune {
	switch {
	case r == '−' || r == '–':
		return '-'
	case r == '’' || r == '´':
		return '\''
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	case unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

// cutSign removes one sign and the currency, whichever is outermost.
func cutSign(s string) (digits string, negative bool, currency string) {
	bare, currency := cutCurrency(strings.Map(plainRune, s), "")
	inner := bare
	switch {
	case strings.HasPrefix(bare, "(") && strings.HasSuffix(bare, ")"):
		inner, negative = bare[1:len(bare)-1], true
	case strings.HasPrefix(bare, "-"):
		inner, negative = bare[1:], true
	case strings.HasSuffix(bare, "-"):
		inner, negative = bare[:len(bare)-1], true
	case strings.HasPrefix(bare, "+"):
		inner = bare[1:]
	}
	inner, currency = cutCurrency(strings.Trim(inner, " "), currency)
	return inner, negative, currency
}

func otherMark(mark byte) string {
	if mark == '.' {
		return ","
	}
	return "."
}

var indianGroups = regexp.MustCompile(`^[1-9]\d?(?:,\d\d)+,\d{3}$`)

// ungroup removes thousands separators, which must stand every three digits, or
// as in India. Apostrophes may mix with another separator, as in 1'234.567.
func ungroup(whole string, mark byte) (string, bool) {
	separators := " '" + otherMark(mark)
	first := strings.IndexAny(whole, separators)
	if first < 0 {
		return whole, true
	}
	if mark == '.' && first <= 2 && len(whole) > first+4 && whole[first+3] == ',' && indianGroups.MatchString(whole) {
		return strings.ReplaceAll(whole, ",", ""), true
	}
	mixed := strings.Contains(whole, " ") && strings.Contains(whole, otherMark(mark))
	if first == 0 || first > 3 || whole[0] == '0' || (len(whole)-first)%4 != 0 || mixed {
		return "", false
	}
	digits := append(make([]byte, 0, len(whole)), whole[:first]...)
	for i := first; i < len(whole); i += 4 {
		if strings.IndexByte(separators, whole[i]) < 0 {
			return "", false
		}
		digits = append(digits, whole[i+1:i+4]...)
	}
	return string(digits), true
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// AllDigits tells whether s is one or more ASCII digits.
func AllDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// TrimFraction drops the trailing zeros of a number written with a point.
func TrimFraction(s string) string {
	if !strings.HasSuffix(s, "0") || !strings.Contains(s, ".") {
		return s
	}
	return strings.TrimSuffix(strings.TrimRight(s, "0"), ".")
}
