package rest

import "github.com/taskcenter-go/taskcenter/tasks"

// EditableRows are an import's rejected rows, with their cells.
type EditableRows struct {
	Takes        string           `json:"takes"`
	AllowsDryRun bool             `json:"allows_dry_run"`
	Columns      []EditableColumn `json:"columns"`
	Rows         []EditableRow    `json:"rows"`
}

type EditableColumn struct {
	Name       string   `json:"name"`
	Title      string   `json:"title"`
	Type       string   `json:"type"`
	Sensitive  bool     `json:"sensitive"`
	Enum       []string `json:"enum"`
	EnumLabels []string `json:"enum_labels"`
	Convention string   `json:"convention"`
}

// EditableRow has nil in place of a sensitive value.
type EditableRow struct {
	Row    int64              `json:"row"`
	Group  int64              `json:"group"`
	Cells  map[string]*string `json:"cells"`
	Extra  []*string          `json:"extra"`
	Errors []CellError        `json:"errors"`
}

type Edits struct {
	Edits []RowEdit `json:"edits"`
}

type RowEdit struct {
	Row       int64             `json:"row"`
	Cells     map[string]string `json:"cells"`
	DropExtra bool              `json:"drop_extra"`
	LeaveOut  bool              `json:"leave_out"`
}

// CorrectedFile is an upload, with the options that read it as its original was read.
type CorrectedFile struct {
	Upload
	Options tasks.FileOptions `json:"options"`
}
