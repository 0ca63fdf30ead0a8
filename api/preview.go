package api

import (
	"cmp"
	"context"
	"io"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	usualPreviewRows, maxPreviewRows = 20, 100
	// A preview scans the whole file, as a run does.
	previewTimeout = 5 * time.Minute
)

type previewRequest struct {
	Service          string            `json:"service"`
	Definition       string            `json:"definition"`
	Options          tasks.FileOptions `json:"options"`
	Rows             int               `json:"rows"`
	IgnoreRemembered bool              `json:"ignore_remembered"`
}

type previewView struct {
	Options    tasks.FileOptions  `json:"options"`
	Remembered *tasks.FileOptions `json:"remembered"`
	Sheets     []string           `json:"sheets"`
	Headers    []string           `json:"headers"`
	Mapping    map[string]int     `json:"mapping"`
	Notes      []string           `json:"notes"`
	Total      int64              `json:"total"`
	Rows       []previewRowView   `json:"rows"`
	Problem    *failureView       `json:"problem"`
}

type previewRowView struct {
	Row    int64              `json:"row"`
	Values map[string]*string `json:"values"`
	Error  *rowErrorView      `json:"error"`
}

// reading is one user's file, to be read for one definition.
type reading struct {
	actor      tasks.Actor
	service    string
	definition *wire.Definition
	file       *tasks.FileInfo
}

func (s *Server) preview(r *request) error {
	file, err := s.store.Upload(r.ctx, r.Params("id"), r.actor())
	if err != nil {
		return or(err, errNoUpload)
	}
	asked := previewRequest{Rows: usualPreviewRows}
	if err := r.decode(&asked); err != nil {
		return err
	}
	if asked.Rows < 1 || asked.Rows > maxPreviewRows {
		return errField.with("rows", "1–100")
	}
	definition, err := s.importable(r, asked.Service, asked.Definition)
	if err != nil {
		return err
	}
	if failure := sheet.CheckOptions(asked.Options); failure != nil {
		return failure
	}
	// A user who changes an option abandons the preview before, which must not
	// hold up the next.
	ctx, cancel := context.WithTimeout(r.whileConnected(), previewTimeout)
	defer cancel()
	reading := reading{actor: r.actor(), service: asked.Service, definition: definition, file: file}
	result, err := s.read(ctx, reading, asked.Options, asked.Rows)
	if err != nil {
		return err
	}
	var remembered *tasks.FileOptions
	if !hasReadingOptions(asked.Options) {
		if remembered, err = s.recall(ctx, reading, result); err != nil {
			return err
		}
	}
	if remembered == nil || asked.IgnoreRemembered {
		return r.JSON(s.viewer(r).preview(result, nil))
	}
	options := *remembered
	options.MaxErrors, options.DryRun = asked.Options.MaxErrors, asked.Options.DryRun
	// Options that no longer fit the file or the definition are not offered.
	if better, err := s.read(ctx, reading, options, asked.Rows); err == nil && better.Problem == nil {
		return r.JSON(s.viewer(r).preview(better, remembered))
	}
	return r.JSON(s.viewer(r).preview(result, nil))
}

// read runs the code that the owner's worker will run, on the same terms.
func (s *Server) read(ctx context.Context, reading reading, options tasks.FileOptions, rows int) (*sheet.PreviewResult, error) {
	release, err := s.previews.Wait(ctx, store.UserKey(reading.actor))
	if err != nil {
		return nil, err
	}
	defer release()
	options.Locale = cmp.Or(options.Locale, reading.actor.Locale)
	source := sheet.Source{Name: reading.file.Name, Size: reading.file.Size, Open: func(ctx context.Context, offset int64) (io.ReadCloser, error) {
		return s.files.Get(ctx, reading.file.Key, offset, reading.file.Size-offset)
	}}
	return sheet.Preview(ctx, source, sheet.Request{
		Columns: reading.definition.Columns, GroupBy: reading.definition.GroupBy, Options: options,
		TimeZone: reading.actor.TimeZone, Limits: s.config.FileLimits,
	}, rows)
}

func (v viewer) preview(result *sheet.PreviewResult, remembered *tasks.FileOptions) previewView {
	return previewView{
		Options: result.Options, Remembered: remembered, Sheets: result.Sheets, Headers: result.Headers, Mapping: result.Mapping,
		Total: result.Total, Problem: v.failure(result.Problem),
		Notes: each(result.Notes, func(note tasks.Text) string { return note.In(v.locale) }),
		Rows: each(result.Rows, func(row sheet.PreviewRow) previewRowView {
			view := previewRowView{Row: row.Row, Values: row.Values}
			if row.Error != nil {
				view.Error = new(v.rowError(*row.Error))
			}
			return view
		}),
	}
}
