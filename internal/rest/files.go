package rest

import (
	"time"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type Upload struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// DownloadLink opens one file with no other credential.
type DownloadLink struct {
	URL       string    `json:"url"`
	ExpiresAt time.Time `json:"expires_at"`
}

type PreviewRequest struct {
	Service          string            `json:"service"`
	Definition       string            `json:"definition"`
	Options          tasks.FileOptions `json:"options,omitzero"`
	Rows             int               `json:"rows,omitempty"`
	IgnoreRemembered bool              `json:"ignore_remembered,omitempty"`
	Corrects         string            `json:"corrects,omitempty"`
	Partial          bool              `json:"partial,omitempty"`
}

type Preview struct {
	received

	Options    tasks.FileOptions  `json:"options"`
	Remembered *tasks.FileOptions `json:"remembered"`
	Sheets     []string           `json:"sheets"`
	Headers    []string           `json:"headers"`
	Mapping    map[string]int     `json:"mapping"`
	Notes      []string           `json:"notes"`
	Warnings   []Warning          `json:"warnings"`
	Total      int64              `json:"total"`
	Rows       []PreviewRow       `json:"rows"`
	Problem    *Failure           `json:"problem"`
	Partial    bool               `json:"partial,omitempty"`
}

type PreviewRow struct {
	Row    int64              `json:"row"`
	Values map[string]*string `json:"values"`
	Error  *RowError          `json:"error"`
}

// Warning is something that an import assumed about its file.
type Warning struct {
	Code    string `json:"code"`
	Option  string `json:"option"`
	Message string `json:"message"`
}
