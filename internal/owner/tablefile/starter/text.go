package starter

import (
	"regexp"
	"strconv"
	"strings"
)

// The file is written as lines, since a YAML library cannot write entries that are commented out.

var plain = regexp.MustCompile(`^[\pL_$]([\pL\d_. -]*[\pL\d_])?$`)

// scalar quotes any text that YAML might read as something else. The result is
// one line, so it is safe in a comment too.
func scalar(text string) string {
	if plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}

func pair(key, value string) string { return scalar(key) + ": " + scalar(value) }

func mapping(pairs ...string) string { return "{" + strings.Join(pairs, ", ") + "}" }

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = scalar(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func prefixed(prefix string, lines []string) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = prefix + line
	}
	return out
}
