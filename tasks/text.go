package tasks

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Text is one message in several languages, keyed by language tag ("en",
// "es-CO").
type Text map[string]string

// In picks the translation for a locale: its exact tag, then its language,
// then English, then the first by tag.
func (t Text) In(locale string) string {
	locale = strings.ReplaceAll(locale, "_", "-")
	language, _, _ := strings.Cut(locale, "-")
	for _, tag := range [...]string{locale, strings.ToLower(language), "en"} {
		if message, ok := t[tag]; ok {
			return message
		}
	}
	if len(t) == 0 {
		return ""
	}
	return t[slices.Min(slices.Collect(maps.Keys(t)))]
}

// With treats each translation as a fmt format and fills it in. An argument
// that is itself a Text appears in the same language.
func (t Text) With(args ...any) Text {
	filled := make(Text, len(t))
	local := make([]any, len(args))
	for tag, format := range t {
		for i, arg := range args {
			if text, ok := arg.(Text); ok {
				arg = text.In(tag)
			}
			local[i] = arg
		}
		filled[tag] = fmt.Sprintf(format, local...)
	}
	return filled
}

// String returns the English text.
func (t Text) String() string { return t.In("en") }
