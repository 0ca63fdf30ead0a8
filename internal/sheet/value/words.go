package value

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Fold reduces a name to its letters and digits, in lower case and without
// accents. A name with neither, such as "#", is only trimmed.
func Fold(name string) string {
	folded := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(name))
	if folded == "" {
		return strings.TrimSpace(name)
	}
	return folded
}

var booleans = indexWords(
	"false f no n 0 0.0 off falso ложь нет",
	"true t yes y 1 1.0 on verdadero v sí si s истина да",
)

// ParseBoolean reads yes and no in English, Spanish and Russian.
func ParseBoolean(s string) (truth, ok bool) {
	switch s {
	case "true", "TRUE":
		return true, true
	case "false", "FALSE":
		return false, true
	}
	index, ok := booleans[strings.ToLower(s)]
	return index == 1, ok
}
