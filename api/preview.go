package api

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/followup"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	usualPreviewRows, maxPreviewRows = 20, 100
	// A preview scans the whole file, as a run does.
	previewTimeout = 5 * time.Minute
)

// reading is one user's file, to be read for one definition.
type reading struct {
	actor      tasks.Actor
	service    string
	definition *wire.Definition
	file       *tasks.FileInfo
	corrects   *sheet.Correction
	// partial asks for the start of the file only.
	partial bool
}

func (s *Server) preview(r *request) error {
	file, err := s.store.Upload(r.ctx, r.Params("id"), r.actor())
	if err != nil {
		return notFoundAs(err, errNoUpload)
	}
	asked := rest.PreviewRequest{Rows: usualPreviewRows}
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
	p := previewer{server: s, asked: asked, reading: reading{actor: r.actor(), service: asked.Service, definition: definition, file: file, partial: asked.Partial}}
	var corrected *store.Task
	if asked.Corrects != "" {
		if corrected, p.reading.corrects, err = s.correctedTask(r, asked, definition); err != nil {
			return err
		}
		p.reading.actor.Locale, p.reading.actor.TimeZone = followup.Locale(&corrected.Task), followup.TimeZone(&corrected.Task, r.actor())
	}
	// A user who changes an option abandons the preview before, which must not
	// hold up the next.
	ctx, cancel := context.WithTimeout(r.whileConnected(), previewTimeout)
	defer cancel()
	var preview filledPreview
	switch {
	case asked.IgnoreRemembered:
		preview, err = p.asAsked(ctx)
	case corrected != nil:
		preview, err = p.asCorrection(ctx, corrected.Options)
	default:
		preview, err = p.asLastTime(ctx)
	}
	if err != nil {
		return err
	}
	// A partial preview may end after the whole one that a launch goes by.
	if !preview.Partial {
		if err := s.store.SaveHeaders(ctx, file.Key, preview.Headers); err != nil {
			return err
		}
	}
	return r.JSON(s.viewer(r).preview(preview))
}

// correctedTask returns the task that a file corrects, and what the file is checked
// against. It refuses what the launch of that correction would.
func (s *Server) correctedTask(r *request, asked rest.PreviewRequest, definition *wire.Definition) (*store.Task, *sheet.Correction, error) {
	task, err := s.findOwn(r, asked.Corrects)
	if err != nil {
		return nil, nil, err
	}
	if task.Service != asked.Service || task.Definition != definition.Name {
		return nil, nil, errField.with("definition", task.Service+"/"+task.Definition)
	}
	latest, refusal := task.Family.Check(&task.Task, tasks.LinkCorrection, definition, r.actor())
	if refusal != nil {
		return nil, nil, refusalProblem(refusal, http.StatusConflict)
	}
	return task, followup.Correction(latest, definition), nil
}

// read runs the code that the owner's worker will run, on the same terms.
func (s *Server) read(ctx context.Context, reading reading, options tasks.FileOptions, rows int) (*sheet.PreviewResult, error) {
	queue, preview := s.previews, sheet.Preview
	if reading.partial {
		queue, preview = s.partialPreviews, sheet.PreviewStart
	}
	release, err := queue.Wait(ctx, store.UserKey(reading.actor))
	if err != nil {
		return nil, err
	}
	defer release()
	options.Locale = cmp.Or(options.Locale, reading.actor.Locale)
	return preview(ctx, s.source(reading.file), sheet.Request{
		Columns: reading.definition.Columns, GroupBy: reading.definition.GroupBy, Options: options,
		TimeZone: reading.actor.TimeZone, Limits: s.config.FileLimits, WholeFile: reading.definition.WholeFile, Corrects: reading.corrects,
	}, rows)
}

func (s *Server) source(file *tasks.FileInfo) sheet.Source {
	return sheet.Source{Name: file.Name, Size: file.Size, Open: func(ctx context.Context, offset int64) (io.ReadCloser, error) {
		return s.files.Get(ctx, file.Key, offset, file.Size-offset)
	}}
}

func (v viewer) preview(result filledPreview) rest.Preview {
	var remembered *tasks.FileOptions
	if !noOptions(result.filled) {
		remembered = &result.filled
	}
	return rest.Preview{
		Options: result.Options, Remembered: remembered, Sheets: result.Sheets, Headers: result.Headers, Mapping: result.Mapping,
		Total: result.Total, Partial: result.Partial, Problem: v.failure(result.Problem), Warnings: each(result.Warnings, v.warning),
		Notes: each(result.Notes, func(note tasks.Text) string { return note.In(v.locale) }),
		Rows: each(result.Rows, func(row sheet.PreviewRow) rest.PreviewRow {
			view := rest.PreviewRow{Row: row.Row, Values: row.Values}
			if row.Error != nil {
				view.Error = new(v.rowError(*row.Error))
			}
			return view
		}),
	}
}
