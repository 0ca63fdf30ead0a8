package rest

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// verbatim makes a type marshal to the JSON that the center sent, with the
// fields that this client does not know.
type verbatim struct{ raw json.RawMessage }

func (v verbatim) MarshalJSON() ([]byte, error) { return v.raw.MarshalJSON() }

func (v *verbatim) keep(data []byte, fields any) error {
	v.raw = bytes.Clone(data)
	return json.Unmarshal(data, fields)
}

// The types below follow the schemas of the same names in api/openapi.yaml.

type Task struct {
	verbatim
	ID              string            `json:"id"`
	Service         string            `json:"service"`
	Definition      string            `json:"definition"`
	Kind            tasks.Kind        `json:"kind"`
	Title           string            `json:"title"`
	Subject         string            `json:"subject"`
	Status          tasks.Status      `json:"status"`
	Waiting         bool              `json:"waiting"`
	PendingCommand  tasks.Command     `json:"pending_command"`
	AllowedCommands []tasks.Command   `json:"allowed_commands"`
	AllowedLinks    []tasks.LinkKind  `json:"allowed_links"`
	CorrectionTakes string            `json:"correction_takes"`
	MainParameter   string            `json:"main_parameter"`
	Snoozed         *Snooze           `json:"snoozed"`
	Options         tasks.FileOptions `json:"options"`
	WholeFile       bool              `json:"whole_file"`
	Progress        Progress          `json:"progress"`
	Counts          map[string]int64  `json:"counts"`
	Labels          map[string]string `json:"labels"`
	Params          json.RawMessage   `json:"params"`
	DryRun          bool              `json:"dry_run"`
	Atomic          bool              `json:"atomic"`
	Source          *FileInfo         `json:"source"`
	Link            *tasks.Link       `json:"link"`
	Followers       []Follower        `json:"followers"`
	Error           *Failure          `json:"error"`
	Result          json.RawMessage   `json:"result"`
	ResultFile      *FileInfo         `json:"result_file"`
	Expired         bool              `json:"expired"`
	CreatedBy       User              `json:"created_by"`
	TraceID         string            `json:"trace_id"`
	CreatedAt       time.Time         `json:"created_at"`
	StartedAt       time.Time         `json:"started_at"`
	FinishedAt      time.Time         `json:"finished_at"`
}

func (t *Task) UnmarshalJSON(data []byte) error {
	type fields Task
	return t.keep(data, (*fields)(t))
}

// AtRest reports whether the task has ended or is paused, and no command is
// about to change that.
func (t *Task) AtRest() bool {
	return t.PendingCommand == "" && (t.Status.Ended() || t.Status == tasks.StatusPaused)
}

// TakesRejectedRows is the CorrectionTakes of an import that saved its other rows.
const TakesRejectedRows = "rejected_rows"

type Follower struct {
	tasks.Link
	Status    tasks.Status `json:"status"`
	CreatedAt time.Time    `json:"created_at"`
	CreatedBy User         `json:"created_by"`
	Visible   bool         `json:"visible"`
	DryRun    bool         `json:"dry_run"`
	TookOver  bool         `json:"took_over"`
}

type Snooze struct {
	Until  time.Time `json:"until"`
	Reason string    `json:"reason"`
}

type Progress struct {
	Total      int64  `json:"total"`
	Processed  int64  `json:"processed"`
	Succeeded  int64  `json:"succeeded"`
	Rejected   int64  `json:"rejected"`
	Unread     int64  `json:"unread"`
	Finishing  bool   `json:"finishing"`
	Stage      string `json:"stage"`
	ETASeconds *int64 `json:"eta_seconds"`
}

type User struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

type FileInfo struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

type Failure struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

type RowError struct {
	Row     int64  `json:"row,omitempty"`
	Column  string `json:"column"`
	Value   string `json:"value"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Also has the row's other bad cells, with no Row.
	Also []RowError `json:"also,omitempty"`
}

type LogLine struct {
	At      time.Time    `json:"at"`
	Level   string       `json:"level"`
	Message string       `json:"message"`
	Status  tasks.Status `json:"status,omitempty"`
	Stage   bool         `json:"stage,omitempty"`
}

type Launch struct {
	Service    string            `json:"service,omitempty"`
	Definition string            `json:"definition,omitempty"`
	Params     json.RawMessage   `json:"params,omitempty"`
	Subject    string            `json:"subject,omitempty"`
	UploadID   string            `json:"upload_id,omitempty"`
	Options    tasks.FileOptions `json:"options,omitzero"`
	Link       *tasks.Link       `json:"link,omitempty"`
	// IdempotencyKey travels as a header.
	IdempotencyKey string `json:"-"`
	// ForReal sends dry_run as false, without which the correction of a dry run is one too.
	ForReal bool `json:"-"`
}

func (l Launch) MarshalJSON() ([]byte, error) {
	type fields Launch
	if !l.ForReal {
		return json.Marshal(fields(l))
	}
	type realOptions struct {
		tasks.FileOptions
		DryRun bool `json:"dry_run"`
	}
	return json.Marshal(struct {
		fields
		Options realOptions `json:"options"`
	}{fields(l), realOptions{FileOptions: l.Options}})
}

type Info struct {
	Version      string `json:"version"`
	MaxFileBytes int64  `json:"max_file_bytes"`
}

type Definition struct {
	verbatim
	Service      string          `json:"service"`
	Name         string          `json:"name"`
	Kind         tasks.Kind      `json:"kind"`
	Title        string          `json:"title"`
	ParamsSchema json.RawMessage `json:"params_schema"`
	Columns      []Column        `json:"columns"`
	GroupBy      []string        `json:"group_by"`
	Atomic       bool            `json:"atomic"`
	AllowsDryRun bool            `json:"allows_dry_run"`
	WholeFile    bool            `json:"whole_file"`
	MaxErrors    *int64          `json:"max_errors"`
	Available    bool            `json:"available"`
}

func (d *Definition) UnmarshalJSON(data []byte) error {
	type fields Definition
	return d.keep(data, (*fields)(d))
}

type Column struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Required  bool     `json:"required"`
	Aliases   []string `json:"aliases"`
	Enum      []string `json:"enum"`
	Key       bool     `json:"key"`
	MaxLength int      `json:"max_length"`
	Min       string   `json:"min"`
	Max       string   `json:"max"`
	Scale     *int     `json:"scale"`
}

type Upload struct {
	ID     string `json:"id"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

type PreviewRequest struct {
	Service          string            `json:"service"`
	Definition       string            `json:"definition"`
	Options          tasks.FileOptions `json:"options,omitzero"`
	Rows             int               `json:"rows,omitempty"`
	IgnoreRemembered bool              `json:"ignore_remembered,omitempty"`
	Corrects         string            `json:"corrects,omitempty"`
}

type Preview struct {
	verbatim
	Options    tasks.FileOptions  `json:"options"`
	Remembered *tasks.FileOptions `json:"remembered"`
	Sheets     []string           `json:"sheets"`
	Headers    []string           `json:"headers"`
	Mapping    map[string]int     `json:"mapping"`
	Notes      []string           `json:"notes"`
	Rows       []PreviewRow       `json:"rows"`
	Problem    *Failure           `json:"problem"`
}

func (p *Preview) UnmarshalJSON(data []byte) error {
	type fields Preview
	return p.keep(data, (*fields)(p))
}

type PreviewRow struct {
	Row    int64             `json:"row"`
	Values map[string]string `json:"values"`
	Error  *RowError         `json:"error"`
}
