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

// header is what the column is called in a file written for locale.
func (c *Column) header(locale string) string { return cmp.Or(c.Title.In(locale), c.Name) }

// label names columns in a message: by the title that a user sees and, where
// that is another word, by the name that options take.
func label(columns ...Column) tasks.Text {
	text := tasks.Text{}
	for _, language := range [...]string{"en", "es", "ru"} {
		labels := make([]string, len(columns))
		for i, column := range columns {
			title := column.header(language)
			if labels[i] = strconv.Quote(title); value.Fold(title) != value.Fold(column.Name) {
				labels[i] += " (" + column.Name + ")"
			}
		}
		text[language] = joinList(labels)
	}
	return text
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
