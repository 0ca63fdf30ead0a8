package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Options are remembered under the headers that a file shows with no options,
// because that is all that is known of the next file.

const (
	// Remembering is a courtesy, and must not hold a launch up.
	rememberTimeout = time.Second
	headBytes       = 1 << 20
	firstLineBytes  = 1024
)

// readingOptions leaves out the options that are about the run and not the file.
func readingOptions(options tasks.FileOptions) tasks.FileOptions {
	options.MaxErrors, options.DryRun = nil, false
	if len(options.Mapping) == 0 {
		options.Mapping = nil
	}
	return options
}

func hasReadingOptions(options tasks.FileOptions) bool {
	return !reflect.ValueOf(readingOptions(options)).IsZero()
}

// keys gives the key of the headers in their order, and that of them as a set.
func (r reading) keys(headers []string) (ordered, unordered store.Key) {
	key := func(kind string, headers []string) store.Key {
		return store.KeyOf(append([]string{store.UserKey(r.actor), r.service, r.definition.Name, kind}, headers...)...)
	}
	return key("ordered", headers), key("unordered", slices.Sorted(slices.Values(headers)))
}

// headersOf takes the headers from a preview with no options. A file that cannot
// be read that way is known by its sheets, or by the bytes of its first line.
func (s *Server) headersOf(ctx context.Context, reading reading, plain *sheet.PreviewResult) ([]string, error) {
	switch {
	case slices.ContainsFunc(plain.Headers, func(header string) bool { return header != "" }):
		return plain.Headers, nil
	case len(plain.Sheets) > 0:
		return plain.Sheets, nil
	}
	content, err := s.files.Get(ctx, reading.file.Key, 0, min(reading.file.Size, firstLineBytes))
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

// recall returns the options remembered for a file like this one, or nil.
func (s *Server) recall(ctx context.Context, reading reading, plain *sheet.PreviewResult) (*tasks.FileOptions, error) {
	headers, err := s.headersOf(ctx, reading, plain)
	if err != nil {
		return nil, err
	}
	if err := s.store.SaveHeaders(ctx, reading.file.Key, headers); err != nil {
		return nil, err
	}
	ordered, unordered := reading.keys(headers)
	options, err := s.store.RememberedOptions(ctx, ordered, unordered)
	if errors.Is(err, store.ErrNotFound) || (err == nil && !hasReadingOptions(options)) {
		return nil, nil
	}
	return &options, err
}

// rememberOptions keeps what a user chose for an upload. Choosing nothing after a
// preview is a choice too, and replaces the one before.
func (s *Server) rememberOptions(r *request, task *tasks.Task) {
	definition := s.catalog.Current().Definition(task.Service, task.Definition)
	if definition == nil || task.Source == nil || (task.Link != nil && task.Link.Kind != tasks.LinkCorrection) {
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, rememberTimeout)
	defer cancel()
	reading := reading{actor: r.actor(), service: task.Service, definition: definition, file: task.Source}
	if err := s.remember(ctx, reading, readingOptions(task.Options)); err != nil {
		s.config.Logger.DebugContext(ctx, "a launch's options were not remembered", "task_id", task.ID, "error", err)
	}
}

func (s *Server) remember(ctx context.Context, reading reading, options tasks.FileOptions) error {
	headers, err := s.store.Headers(ctx, reading.file.Key)
	if errors.Is(err, store.ErrNotFound) {
		if !hasReadingOptions(options) {
			return nil
		}
		// The head of a CSV shows its headers. A workbook larger than that does not
		// open, and is remembered only after a preview.
		reading.file = &tasks.FileInfo{Key: reading.file.Key, Name: reading.file.Name, Size: min(reading.file.Size, headBytes)}
		var plain *sheet.PreviewResult
		if plain, err = s.read(ctx, reading, tasks.FileOptions{}, 1); err == nil {
			headers, err = s.headersOf(ctx, reading, plain)
		}
	}
	if err != nil {
		return err
	}
	ordered, key := reading.keys(headers)
	for _, column := range options.Mapping {
		// A position means another column once the headers are reordered.
		if column.Position != 0 {
			key = ordered
		}
	}
	return s.store.RememberOptions(ctx, key, options)
}
