package rest

import (
	"encoding/json"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type Definition struct {
	received

	Service      string            `json:"service"`
	Name         string            `json:"name"`
	Kind         tasks.Kind        `json:"kind"`
	Title        string            `json:"title"`
	Labels       map[string]string `json:"labels"`
	ParamsSchema json.RawMessage   `json:"params_schema"`
	Columns      []Column          `json:"columns"`
	GroupBy      []string          `json:"group_by"`
	Pausable     bool              `json:"pausable"`
	Atomic       bool              `json:"atomic"`
	AllowsDryRun bool              `json:"allows_dry_run"`
	WholeFile    bool              `json:"whole_file"`
	MaxErrors    *int64            `json:"max_errors,omitempty"`
	Available    bool              `json:"available"`
	Roles        []string          `json:"roles"`
}

type Column struct {
	Name      string   `json:"name"`
	Title     string   `json:"title"`
	Type      string   `json:"type"`
	Required  bool     `json:"required"`
	Sensitive bool     `json:"sensitive"`
	Aliases   []string `json:"aliases"`
	Enum      []string `json:"enum"`
	// The rest are set only where the column has that rule.
	Key       bool   `json:"key,omitempty"`
	MaxLength int    `json:"max_length,omitempty"`
	Min       string `json:"min,omitempty"`
	Max       string `json:"max,omitempty"`
	Scale     *int   `json:"scale,omitempty"`
}

type Launch struct {
	Service    string            `json:"service,omitempty"`
	Definition string            `json:"definition,omitempty"`
	Params     json.RawMessage   `json:"params,omitempty"`
	Subject    string            `json:"subject,omitempty"`
	UploadID   string            `json:"upload_id,omitempty"`
	Options    tasks.FileOptions `json:"options,omitzero"`
	Link       *tasks.Link       `json:"link,omitempty"`
	SharedWith []string          `json:"shared_with,omitempty"`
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
