package value

import (
	"regexp"
	"strings"
	"unicode"
)

// IsDash tells whether a trimmed text is the dash that stands for zero, and
// whether it has a currency, as the accounting format's " $ -   " does.
func IsDash(s string) (dash, withCurrency bool) {
	rest, code := cutCurrency(strings.Map(plainRune, s), "")
	dash = rest == "-" || rest == "—" || rest == "--"
	return dash, dash && code != ""
}

// What programs write for no date: dashes, an empty input mask, zeros, the first
// day of year 1 (1C and .NET), and a spreadsheet's day 0, which a workbook gives as 00:00:00.
var noDate = regexp.MustCompile(`^(?:[-–—]+|[0_ ]*[-./][0_ ]*[-./][0_ ]*|0{8}|0?1[-./]0?1[-./]0001|0001-01-01|(?:00?[-./]0?1|0?1/00?)[-./]1900|1900-01-00)` +
	`(?:[ T]+[0_ ]*:[0_ :.]*(?:Z|\+00(?::00)?)?| 12:00:00 AM)?$|^0?0:00:00$`)

// IsNoDate tells whether a trimmed text is a placeholder for an empty date.
func IsNoDate(s string) bool {
	return noDate.MatchString(s)
}

// StripApostrophes removes those that some programs put around every cell, or in
// front of a code, as in '00725. A word such as 't Hart keeps its own.
func StripApostrophes(s string) string {
	rest, ok := strings.CutPrefix(s, "'")
	if !ok {
		return s
	}
	if inner, closed := strings.CutSuffix(rest, "'"); closed {
		return strings.ReplaceAll(inner, "''", "'")
	}
	word, _, _ := strings.Cut(rest, " ")
	if strings.ContainsAny(word, "0123456789") && !strings.ContainsFunc(word, unicode.IsLower) {
		return rest
	}
	return s
}
