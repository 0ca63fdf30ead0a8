package table

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// fold drops case and accents. Signs count, since C# is not C++.
func fold(name string) string {
	name = grid.Clean(name)
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.Is(unicode.Mn, r) {
			base = unicode.ToLower(r)
			return base
		}
		// In other scripts a mark makes another letter, as in й. Only ё is commonly written as е.
		if unicode.In(base, unicode.Latin, unicode.Greek) || base == 'е' {
			return -1
		}
		return r
	}, norm.NFD.String(name)))
}

// nameIndex has the names of a look-up's table, to find those that a cell
// misspells. It is only a hint: rows are always found by a query.
type nameIndex struct {
	// spellings has the names by their folded form. It is nil where they are too many to keep.
	spellings map[string][]string
	// forwards has the folded names in order, and backwards in the order of their reversed text.
	forwards, backwards []string
}

func (x *nameIndex) add(name string) {
	if x == nil || x.spellings == nil {
		return
	}
	if folded := fold(name); !slices.Contains(x.spellings[folded], name) {
		x.spellings[folded] = append(x.spellings[folded], name)
	}
}

func compareBackwards(a, b string) int {
	for i := 1; i <= min(len(a), len(b)); i++ {
		if order := cmp.Compare(a[len(a)-i], b[len(b)-i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// nearest returns the few names that are most like a folded one. A slip leaves a
// name's start or its end whole, so only its neighbours in the two orders are measured.
func (x *nameIndex) nearest(folded string) []string {
	const neighbours, shown = 3, 3
	if len(x.forwards) != len(x.spellings) {
		x.forwards = x.forwards[:0]
		for name := range x.spellings {
			x.forwards = append(x.forwards, name)
		}
		slices.Sort(x.forwards)
		x.backwards = slices.SortedFunc(slices.Values(x.forwards), compareBackwards)
	}
	type candidate struct {
		name     string
		distance int
	}
	var near []candidate
	consider := func(names []string, compare func(a, b string) int) {
		at, _ := slices.BinarySearchFunc(names, folded, compare)
		for _, name := range names[max(at-neighbours, 0):min(at+neighbours, len(names))] {
			if distance := editDistance(folded, name); 2*distance <= max(len(folded), len(name)) {
				near = append(near, candidate{name, distance})
			}
		}
	}
	consider(x.forwards, strings.Compare)
	consider(x.backwards, compareBackwards)
	slices.SortFunc(near, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, cmp.Compare(a.name, b.name)) })
	near = slices.Compact(near)
	return mapped(near[:min(len(near), shown)], func(c candidate) string { return slices.Min(x.spellings[c.name]) })
}

// editDistance is Levenshtein's, in bytes. Of long texts it compares the start.
func editDistance(a, b string) int {
	const longest = 63
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	a, b = a[:min(len(a), longest)], b[:min(len(b), longest)]
	above := make([]int, len(b)+1)
	for j := range above {
		above[j] = j
	}
	for i := range len(a) {
		diagonal := above[0]
		above[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, above[j+1] = above[j+1], min(diagonal, above[j]+1, above[j+1]+1)
		}
	}
	return above[len(b)]
}
