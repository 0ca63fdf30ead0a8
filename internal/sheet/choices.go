package sheet

import (
	"cmp"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// choices finds the value of an enumeration that a cell stands for. In both
// maps, a text that stands for two values has "".
type choices struct{ exact, folded map[string]string }

// newChoices lets a value win over another value's label, so that an export
// imports unchanged.
func newChoices(column *Column) choices {
	c := choices{map[string]string{}, map[string]string{}}
	for _, choice := range column.Enum {
		for _, label := range column.EnumLabels[choice] {
			c.add(grid.Clean(label), choice)
		}
	}
	for _, choice := range column.Enum {
		delete(c.exact, choice)
		delete(c.folded, choiceKey(choice))
	}
	for _, choice := range column.Enum {
		c.add(choice, choice)
	}
	return c
}

func (c choices) add(text, choice string) {
	put := func(m map[string]string, key string) {
		if other, taken := m[key]; taken && other != choice {
			m[key] = ""
		} else {
			m[key] = choice
		}
	}
	put(c.exact, text)
	put(c.folded, choiceKey(text))
}

// find returns "" for a cell that is no choice.
func (c choices) find(cell grid.Cell) string {
	if choice := c.exact[grid.Clean(cell.Text)]; choice != "" {
		return choice
	}
	return c.folded[choiceKey(grid.Clean(unpadded(cell)))]
}

// choiceKey ignores case, accents and the spacing of words. Other signs count,
// since "A+" is not "A-", and "1.5" is not "15".
func choiceKey(text string) string {
	signs := strings.Map(func(r rune) rune {
		if r < '\x7F' && !strings.ContainsRune(" _", r) && (r|0x20 < 'a' || r|0x20 > 'z') || r == '−' {
			return r
		}
		return -1
	}, text)
	return value.Fold(text) + "\x00" + signs
}

// choiceList lists an enumeration's values as a user sees them.
func choiceList(column *Column) tasks.Text {
	return inEachLanguage(func(language string) string {
		labels := make([]string, len(column.Enum))
		for i, choice := range column.Enum {
			labels[i] = cmp.Or(column.EnumLabels[choice].In(language), choice)
		}
		return quoteList(labels)
	})
}
