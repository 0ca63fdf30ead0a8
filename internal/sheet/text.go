package sheet

import (
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// Bounds, in bytes, on users' text that is stored or shown.
const (
	maxExcerpt = 80
	maxValue   = 500
	maxMessage = 2000
	maxListed  = 20
)

// storable makes s fit for a Postgres text or jsonb value of about limit bytes.
// It never keeps the chunk that s may be a part of.
func storable(s string, limit int) string {
	if len(s) > limit {
		s = strings.ToValidUTF8(s[:limit], "") + "…"
	}
	return strings.Clone(strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD"))
}

// excerpt is a user's text as a message quotes it. Backticks are for the names of
// options, which clients replace, so the text's own become a look-alike.
func excerpt(s string) string { return strings.ReplaceAll(storable(s, maxExcerpt), "`", "\u02CB") }

func inEachLanguage(write func(language string) string) tasks.Text {
	return tasks.Text{"en": write("en"), "es": write("es"), "ru": write("ru")}
}

func quoteList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(excerpt(item))
	}
	return joinList(quoted)
}

func joinList(items []string) string {
	if len(items) > maxListed {
		return strings.Join(items[:maxListed], ", ") + ", …"
	}
	return strings.Join(items, ", ")
}

func rowList(rows []int64) string {
	numbers := make([]string, len(rows))
	for i, row := range rows {
		numbers[i] = strconv.FormatInt(row, 10)
	}
	return joinList(numbers)
}
