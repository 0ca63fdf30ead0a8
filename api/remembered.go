package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Choices are stored under the file's headers. Finding those headers in the next
// file may need the choices themselves, such as a sheet or a header row. So they
// are also stored under the sheet's name, and under the file's outline as read
// with no options.

const (
	headBytes      = 1 << 20
	firstLineBytes = 1024
)

// Remembering is best effort, and must not delay a launch. Tests allow it longer.
var rememberTimeout = time.Second

// choicesIn leaves out the options that are about the user or the run, and the
// format, which a file's bytes show.
func choicesIn(options tasks.FileOptions) tasks.FileOptions {
	options.Format, options.Locale, options.MaxErrors, options.DryRun = "", "", nil, false
	if len(options.Mapping) == 0 {
		options.Mapping = nil
	}
	return options
}

func noOptions(options tasks.FileOptions) bool { return reflect.ValueOf(options).IsZero() }

func (r reading) key(kind string, parts ...string) store.Key {
	return store.KeyOf(append([]string{store.UserKey(r.actor), r.service, r.definition.Name, kind}, parts...)...)
}

func (r reading) headersKey(headers []string) store.Key {
	return r.key("headers", headerSet(headers)...)
}

func (r reading) sheetKey(name string) store.Key { return r.key("sheet", value.Fold(name)) }

func (r reading) outlineKey(outline []string) store.Key {
	return r.key("unordered", slices.Sorted(slices.Values(outline))...)
}

// headerSet disregards order, case, accents and columns with no title.
func headerSet(headers []string) []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(each(headers, value.Fold), func(header string) bool { return header == "" })))
}

// outline is what a file shows of itself: its headers or, where it has none that
// can be read, its sheets or the bytes of its first line.
func (s *Server) outline(ctx context.Context, file *tasks.FileInfo, result *sheet.PreviewResult) ([]string, error) {
	switch {
	case len(headerSet(result.Headers)) > 0:
		return result.Headers, nil
	case len(result.Sheets) > 0:
		return result.Sheets, nil
	}
	content, err := s.files.Get(ctx, file.Key, 0, min(file.Size, firstLineBytes))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	line, err := io.ReadAll(content)
	if end := bytes.IndexAny(line, "\r\n"); end >= 0 {
		line = line[:end]
	}
	return []string{store.KeyOf(string(line))}, err
}

// earlierChoices returns, newest first, the choices that may be for a file which
// reads as result shows.
func (s *Server) earlierChoices(ctx context.Context, reading reading, result *sheet.PreviewResult) ([]store.Choices, error) {
	outline, err := s.outline(ctx, reading.file, result)
	if err != nil {
		return nil, err
	}
	// Earlier versions kept a mapping by position under the headers in their order.
	keys := append(each(result.Sheets, reading.sheetKey), reading.headersKey(result.Headers), reading.outlineKey(outline), reading.key("ordered", outline...))
	return s.store.Choices(ctx, keys...)
}

// rememberOptions keeps what a user chose for an upload. Choosing nothing after a
// preview is a choice too, and replaces the one before.
func (s *Server) rememberOptions(r *request, task *tasks.Task) {
	definition := s.catalog.Current().Definition(task.Service, task.Definition)
	if definition == nil || task.Source == nil || (task.Link != nil && task.Link.Kind != tasks.LinkCorrection) {
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, 2*rememberTimeout)
	defer cancel()
	reading := reading{actor: r.actor(), service: task.Service, definition: definition, file: task.Source}
	if err := s.remember(ctx, reading, choicesIn(task.Options)); err != nil {
		s.config.Logger.DebugContext(ctx, "a launch's options were not remembered", "task_id", task.ID, "error", err)
	}
}

func (s *Server) remember(ctx context.Context, reading reading, options tasks.FileOptions) error {
	previewed, err := s.store.Headers(ctx, reading.file.Key)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	if previewed == nil && noOptions(options) {
		return nil
	}
	choices := store.Choices{FileOptions: options, Headers: previewed}
	var keys []store.Key
	onlySheet := false
	switch result, outline, err := s.readHead(ctx, reading, options); {
	case err == nil:
		choices.Headers, keys, onlySheet = result.Headers, append(keys, reading.outlineKey(outline)), len(result.Sheets) < 2
	case previewed == nil:
		return err
	}
	// Files with no header would all look alike.
	if len(headerSet(choices.Headers)) > 0 {
		key := reading.headersKey(choices.Headers)
		if keys = append(keys, key); options.Sheet != "" && !onlySheet {
			keys = append(keys, reading.sheetKey(options.Sheet))
		}
		before, err := s.store.Choices(ctx, key)
		if err != nil {
			return err
		}
		// Keep an earlier encoding, decimal mark or date order that this file did not need.
		for _, last := range before {
			for _, option := range answers {
				*option(&choices.FileOptions) = cmp.Or(*option(&options), *option(&last.FileOptions))
			}
		}
	}
	return s.store.SaveChoices(ctx, keys, choices)
}

// readHead reads the start of a file with options, and gives its outline with
// none. That is enough for the headers of a CSV. A larger workbook does not open.
func (s *Server) readHead(ctx context.Context, reading reading, options tasks.FileOptions) (result *sheet.PreviewResult, outline []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, rememberTimeout)
	defer cancel()
	reading.file = &tasks.FileInfo{Key: reading.file.Key, Name: reading.file.Name, Size: min(reading.file.Size, headBytes)}
	if result, err = s.read(ctx, reading, tasks.FileOptions{}, 0); err != nil {
		return nil, nil, err
	}
	if outline, err = s.outline(ctx, reading.file, result); err == nil && !noOptions(options) {
		result, err = s.read(ctx, reading, options, 0)
	}
	return result, outline, err
}
