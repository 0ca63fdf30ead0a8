package value

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// errorValues are as Excel, LibreOffice and Google Sheets write them, in English,
// Spanish and Russian, without the marks that open a Spanish one.
var errorValues = indexWords(
	"#N/A #REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! #FIELD! #BLOCKED! #CONNECT! #BUSY! #UNKNOWN! #GETTING_DATA #ERROR!",
	"#N/D #VALOR! #NOMBRE? #NULO! #DESBORDAMIENTO! #CAMPO! #BLOQUEADO! #DESCONOCIDO! #NÚM!",
	"#Н/Д #ССЫЛКА! #ССЫЛ! #ЗНАЧ! #ЗНАЧЕН! #ДЕЛ/0! #ИМЯ? #ЧИСЛО! #ПУСТО! #ПЕРЕНОС! #ВЫЧИСЛ! #ПОЛЕ! #ОШИБКА!",
)

var (
	openingMarks  = strings.NewReplacer("¡", "", "¿", "")
	numberedError = regexp.MustCompile(`^(?:Err|Ошибка): ?5\d\d$`)
	scientific    = regexp.MustCompile(`^-?\d(?:[.,](\d+))?[Ee]([-+]?\d{2,3})$`)
)

// KindOf tells a trimmed text that a spreadsheet saved in place of a value, which
// is a [grid.Error] or [grid.Scientific], from any other.
func KindOf(s string) grid.Kind {
	// This runs on every cell, so a byte or two rule out nearly all of them.
	n := len(s)
	switch {
	case n < len("#N/A"):
	case s[0] == '#':
		if isErrorValue(s) {
			return grid.Error
		}
	case s[0] > '9':
		if s[n-3] == '5' && (s[0] == 'E' || s[0] == "О"[0]) && numberedError.MatchString(s) {
			return grid.Error
		}
	case (s[n-3]|0x20 == 'e' || s[n-4]|0x20 == 'e' || s[n-4] == '+') && isScientific(s):
		return grid.Scientific
	}
	return grid.Text
}

// isErrorValue finds an error such as #N/A, or the ##### of a date that cannot be shown.
func isErrorValue(s string) bool {
	const leastHashes = 5
	_, known := errorValues[openingMarks.Replace(s)]
	return known || len(s) >= leastHashes && strings.Trim(s, "#") == ""
}

// isScientific finds a number as a spreadsheet shortens it, such as 7,70123E+12.
// The codes 12E3 and 1E-05 are not.
func isScientific(s string) bool {
	match := scientific.FindStringSubmatch(s)
	return match != nil && (match[1] != "" || match[2][0] == '+')
}

// ShortenedDigits tells whether a scientific text stands for a number so long that a
// spreadsheet shortens it unasked, and shows only some of its digits. Programs, which
// keep all of them, write a lower-case e.
func ShortenedDigits(s string) bool {
	const leastExponent = 11
	match := scientific.FindStringSubmatch(s)
	if match == nil || !strings.Contains(s, "E+") {
		return false
	}
	exponent, _ := strconv.Atoi(match[2])
	return exponent >= leastExponent && len(match[1]) < exponent
}

// RoundedDigits tells whether a number cell is too long to be the digits that were
// typed. A spreadsheet makes the sixteenth a zero, so any other digit there is real.
func RoundedDigits(number string) bool {
	if len(number) <= FloatDigits {
		return false
	}
	const largestExact = "9007199254740992"
	whole, _, _ := strings.Cut(strings.TrimLeft(number, "-0"), ".")
	if len(whole) == len(largestExact) {
		return whole > largestExact || strings.HasSuffix(whole, "0")
	}
	return len(whole) > FloatDigits
}
