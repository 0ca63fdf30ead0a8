// Package sheet turns spreadsheet files into typed rows and back.
//
// Reading is driven by a list of [Column], which survives JSON, so the center
// can preview a file with the code that an owner's worker runs. [Scan] makes
// one pass over a file and returns a [Plan]; a [Reader] then resumes at any
// [Position], and a [Decoder] fills the owner's struct.
//
// Writing goes through a [Layout]: an [Encoder] appends rows to segments, and
// [Layout.Assemble] joins them into a file.
package sheet

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Column describes one column of a definition.
type Column struct {
	Name string `json:"name"`
	// Type is one of the Type constants.
	Type      string     `json:"type"`
	Required  bool       `json:"required,omitempty"`
	Sensitive bool       `json:"sensitive,omitempty"`
	Aliases   []string   `json:"aliases,omitempty"`
	Title     tasks.Text `json:"title,omitempty"`
	Enum      []string   `json:"enum,omitempty"`
	// EnumLabels has the translations of Enum's values, which a cell may hold too.
	EnumLabels map[string]tasks.Text `json:"enum_labels,omitempty"`

	// Suggestions are offered in a template, though a cell may hold anything.
	Suggestions []string `json:"suggestions,omitempty"`
	// WallClock marks a timestamp that has no time zone. It is read and written as if in UTC.
	WallClock bool `json:"wall_clock,omitempty"`
	// Verbatim lists cells, such as "infinity", that a [TextRow] takes though they are not of the Type.
	Verbatim []string `json:"-"`

	// Key marks the columns whose values, taken together, must not repeat in a file.
	Key bool `json:"key,omitempty"`
	// FoldKey, if set, gives the same text for values that are the same key, as
	// strings.ToLower does for citext. It does not survive JSON.
	FoldKey func(string) string `json:"-"`

	// MaxLength is in characters.
	MaxLength int `json:"max_length,omitempty"`
	// Min and Max are inclusive: a number with a point, 2006-01-02, or RFC 3339.
	Min string `json:"min,omitempty"`
	Max string `json:"max,omitempty"`
	// Scale is the most digits after the decimal mark, without trailing zeros.
	Scale *int `json:"scale,omitempty"`
}

// The types of a [Column].
const (
	TypeText      = "text"
	TypeInteger   = "integer"
	TypeDecimal   = "decimal"
	TypeDate      = "date"
	TypeTimestamp = "timestamp"
	TypeBoolean   = "boolean"
	TypeEnum      = "enum"
)

// SetLabels takes the column's title, and the labels of its enumeration, from a definition's labels.
func (c *Column) SetLabels(labels map[string]tasks.Text) {
	c.Title, c.EnumLabels = labels[c.Name], nil
	for _, choice := range c.Enum {
		if label := labels[c.Name+"."+choice]; label != nil {
			if c.EnumLabels == nil {
				c.EnumLabels = map[string]tasks.Text{}
			}
			c.EnumLabels[choice] = label
		}
	}
}

// header is what the column is called in a file written for locale.
func (c *Column) header(locale string) string { return cmp.Or(c.Title.In(locale), c.Name) }

// label names columns in a message: by the title that a user sees and, where
// that is another word, by the name that options take.
func label(columns ...Column) tasks.Text {
	return inEachLanguage(func(language string) string {
		labels := make([]string, len(columns))
		for i, column := range columns {
			title := column.header(language)
			if labels[i] = strconv.Quote(excerpt(title)); value.Fold(title) != value.Fold(column.Name) {
				labels[i] += " (" + excerpt(column.Name) + ")"
			}
		}
		return joinList(labels)
	})
}

// spellings lists the headers that stand for the column.
func (c *Column) spellings() []string {
	return slices.Concat([]string{c.Name}, c.Aliases, slices.Sorted(maps.Values(c.Title)))
}

func isNumeric(columnType string) bool { return columnType == TypeInteger || columnType == TypeDecimal }

func isTemporal(columnType string) bool { return columnType == TypeDate || columnType == TypeTimestamp }

func columnIndex(columns []Column, name string) int {
	return slices.IndexFunc(columns, func(c Column) bool { return c.Name == name })
}
