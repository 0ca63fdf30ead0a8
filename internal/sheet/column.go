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

import "github.com/taskcenter-go/taskcenter/tasks"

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
