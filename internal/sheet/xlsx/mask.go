package xlsx

import (
	"regexp"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
)

// mask is a format that makes a code of a whole number, such as 000-00-0000 or
// "R-"0000. It holds the text before each digit, then that after the last.
type mask []string

var maskPart = regexp.MustCompile(`^(?:0|"[^"]*"|\\.|[-() ])`)

// parseMask returns nil for a format that is no mask.
func parseMask(code string) mask {
	m := mask{""}
	for code, _, _ = strings.Cut(code, ";"); code != ""; {
		part := maskPart.FindString(code)
		switch code = code[len(part):]; part {
		case "":
			return nil
		case "0":
			m = append(m, "")
		default:
			m[len(m)-1] += strings.Trim(strings.TrimPrefix(part, `\`), `"`)
		}
	}
	// One zero with a unit, as in 0" kg", formats an amount.
	if len(m) <= 2 || !slices.ContainsFunc(m[:len(m)-1], func(text string) bool { return text != "" }) {
		return nil
	}
	return m
}

// show is false for what the mask leaves a number, so that it stays a number cell.
func (m mask) show(number string) (string, bool) {
	if m == nil || !value.AllDigits(number) || value.RoundedDigits(number) {
		return "", false
	}
	places := len(m) - 1
	number = zeros(places-len(number)) + number
	extra := len(number) - places
	var shown strings.Builder
	shown.WriteString(m[0] + number[:extra])
	for i, text := range m[1:] {
		shown.WriteString(number[extra+i:extra+i+1] + text)
	}
	return shown.String(), !value.IsNumber(strings.TrimSpace(shown.String()))
}
