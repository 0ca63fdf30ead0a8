package value

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// TotalLabel says how surely a text marks a row of totals.
type TotalLabel uint8

// The kinds of label.
const (
	NoLabel TotalLabel = iota
	// PossibleLabel may be a name too, as "Total" and "Total Energies" are.
	PossibleLabel
	// ClearLabel is one such as "Subtotal", "Total:" or "Итого по отделу".
	ClearLabel
)

var (
	possibleTotalWords = [...]string{"total", "sum", "suma", "sumas", "сумма", "всего"}
	clearTotalWords    = [...]string{"subtotal", "subtotals", "subtotales", "totals", "totales", "итого", "итог", "итоги", "подытог"}
	// grandWords may stand before the others.
	grandWords = []string{"grand", "gran", "общий"}
	// wholeLabels are as [Fold] gives them.
	wholeLabels = indexWords("total totals totales grandtotal totalgeneral grantotal subtotal итого итог всего общииитог подытог")
)

// IsWholeTotalLabel tells whether a text says "total" and nothing else.
func IsWholeTotalLabel(s string) bool {
	_, known := wholeLabels[Fold(s)]
	return known
}

// labelEdges has the bytes that a label, with any padding, may start or end with.
var labelEdges = func() (edges [256]bool) {
	for b := range edges {
		edges[b] = b <= ' ' || b >= utf8.RuneSelf || strings.ContainsRune("tTsSgGlL*=-:", rune(b))
	}
	return edges
}()

// ReadTotalLabel looks at the first and last words of a text. It runs on every cell
// of a file, so most texts are ruled out by a few bytes.
func ReadTotalLabel(s string) TotalLabel {
	if s == "" || !labelEdges[s[0]] && !labelEdges[s[len(s)-1]] {
		return NoLabel
	}
	return readTotalLabel(s)
}

func readTotalLabel(s string) TotalLabel {
	if s = grid.Trim(s); len(s) < len("sum") || !mayStartLabel(s) && !mayEndLabel(s) {
		return NoLabel
	}
	words := strings.TrimFunc(s, isSeparator)
	if first, rest, _ := strings.Cut(words, " "); rest != "" && slices.ContainsFunc(grandWords, func(word string) bool { return strings.EqualFold(word, first) }) {
		words = strings.TrimLeftFunc(rest, isSeparator)
	}
	first, last := words, words
	if i := strings.IndexFunc(words, isSeparator); i >= 0 {
		first, last = words[:i], words[strings.LastIndexFunc(words, isSeparator):]
		last = strings.TrimLeftFunc(last, isSeparator)
	}
	isEither := func(list []string) bool {
		for _, word := range list {
			if len(word) == len(first) && strings.EqualFold(word, first) || len(word) == len(last) && strings.EqualFold(word, last) {
				return true
			}
		}
		return false
	}
	switch {
	case isEither(clearTotalWords[:]):
		return ClearLabel
	case !isEither(possibleTotalWords[:]):
		return NoLabel
	case strings.HasSuffix(s, ":") || !strings.EqualFold(s, "total") && IsWholeTotalLabel(s):
		return ClearLabel
	}
	return PossibleLabel
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func mayStartLabel(s string) bool {
	if s[0] >= utf8.RuneSelf {
		r, _ := utf8.DecodeRuneInString(s)
		return strings.ContainsRune("ИиВвПпСсОо", r)
	}
	first, second := s[0]|0x20, s[1]|0x20
	return first == 't' && second == 'o' || first == 's' && second == 'u' || first == 'g' && second == 'r' || s[0] == '*' || s[0] == '=' || s[0] == '-' && !isDigit(s[1])
}

func mayEndLabel(s string) bool {
	n := len(s)
	if s[n-1] >= utf8.RuneSelf {
		r, _ := utf8.DecodeLastRuneInString(s)
		return r == 'г' || r == 'Г' || (r == 'о' || r == 'О') && (strings.HasSuffix(s, "го") || strings.HasSuffix(s, "ГО"))
	}
	return s[n-1] == ':' || s[n-1] == '*' || s[n-1]|0x20 == 'l' && s[n-2]|0x20 == 'a' || s[n-1]|0x20 == 's' && s[n-2]|0x20 == 'l'
}
