package api

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/changes"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/sheet"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxListedChanges = 1000
	masked           = "•••"
)

var (
	actions = []tasks.Action{tasks.ActionInsert, tasks.ActionUpdate, tasks.ActionMissing, tasks.ActionKept}

	errChangesPending = problem(http.StatusConflict, "changes_pending",
		"The changes are listed a moment after the task ends. Try again then.",
		"Los cambios se muestran un momento después de que termina la tarea. Inténtelo entonces.",
		"Список изменений появляется вскоре после завершения задачи. Повторите попытку позже.")
	errEnoughChanges = errors.New("no more changes are needed")

	changeColumns = []sheet.Column{
		{Name: "row", Type: sheet.TypeInteger}, {Name: "action", Type: sheet.TypeText}, {Name: "key", Type: sheet.TypeText}, {Name: "column", Type: sheet.TypeText},
		{Name: "before", Type: sheet.TypeText}, {Name: "after", Type: sheet.TypeText}, {Name: "reason", Type: sheet.TypeText},
	}
	changeLabels = map[string]tasks.Text{
		"row": {"en": "Row", "es": "Fila", "ru": "Строка"}, "action": {"en": "Action", "es": "Acción", "ru": "Действие"},
		"key": {"en": "Record", "es": "Registro", "ru": "Запись"}, "column": {"en": "Column", "es": "Columna", "ru": "Столбец"},
		"before": {"en": "Before", "es": "Antes", "ru": "Было"}, "after": {"en": "After", "es": "Después", "ru": "Стало"},
		"reason": {"en": "Reason", "es": "Motivo", "ru": "Причина"},
	}
)

// openChanges returns an empty file for a task that has recorded none.
func (s *Server) openChanges(ctx context.Context, task *store.Task) (io.ReadCloser, error) {
	switch {
	case task.Expired:
		return nil, errExpired
	case !task.Status.Ended() || task.Changes != nil && task.Changes.File == nil:
		return nil, errChangesPending
	case task.Changes == nil:
		return io.NopCloser(strings.NewReader("")), nil
	}
	file, err := s.files.Get(ctx, task.Changes.File.Key, 0, -1)
	if errors.Is(err, blob.ErrNotFound) {
		return nil, errExpired
	}
	return file, err
}

func (v viewer) change(e *changes.Entry) rest.Change {
	change := rest.Change{Action: tasks.Action(strings.Clone(e.Action)), Key: map[string]string{}, Fields: map[string]tasks.FieldChange{}}
	if e.Row > 0 {
		change.Row = new(e.Row)
	}
	var reason tasks.Text
	if e.Note != "" && json.Unmarshal([]byte(e.Note), &reason) == nil {
		change.Reason = reason.In(v.locale)
	}
	for _, f := range e.Fields {
		// A clone does not hold on to the whole block.
		shown := func(value string) *string {
			switch {
			case value == changes.Null:
				return nil
			case f.Sensitive:
				return new(masked)
			}
			return new(strings.Clone(value))
		}
		if f.Key {
			change.Key[strings.Clone(f.Name)] = *cmp.Or(shown(f.After), shown(f.Before), new(""))
		} else if f.Changed() {
			change.Fields[strings.Clone(f.Name)] = tasks.FieldChange{Before: shown(f.Before), After: shown(f.After)}
		}
	}
	return change
}

// listChanges reads the file only as far as its last listed change.
func (s *Server) listChanges(r *request, task *store.Task) error {
	only := tasks.Action(r.Query("action"))
	if only != "" && !slices.Contains(actions, only) {
		return errParameter.with("action", choices(actions))
	}
	type numbered struct {
		number int
		change rest.Change
	}
	viewer := s.viewer(r)
	fetch := func(after *int, limit int) (page []numbered, err error) {
		file, err := s.openChanges(r.ctx, task)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		left, number := map[tasks.Action]int64{}, 0
		for action, count := range cmp.Or(task.Changes, &tasks.ChangeSummary{}).Actions {
			if only == "" || action == only {
				left[action] = min(count, maxListedChanges)
			}
		}
		err = changes.ReadFile(file, func(e *changes.Entry) error {
			if action := tasks.Action(e.Action); left[action] > 0 {
				if left[action]--; left[action] == 0 {
					delete(left, action)
				}
				if number++; after == nil || number > *after {
					page = append(page, numbered{number, viewer.change(e)})
				}
			}
			if len(left) == 0 || len(page) == limit {
				return errEnoughChanges
			}
			return nil
		})
		if errors.Is(err, errEnoughChanges) {
			err = nil
		}
		return page, err
	}
	return pager[numbered, int]{
		size: detailPage, fetch: fetch, position: func(n numbered) int { return n.number }, view: func(n numbered) any { return n.change },
	}.send(r)
}

// downloadChanges writes the spreadsheet as it is sent, with a line for each changed column.
func (s *Server) downloadChanges(r *request, task *store.Task) error {
	viewer := s.viewer(r)
	binding, err := sheet.BindText(changeColumns, changeLabels)
	if err != nil {
		return err
	}
	layout, err := binding.Layout(tasks.FileOptions{Format: tasks.Format(r.Query("format")), Locale: viewer.locale}, "", nil)
	if err != nil {
		return err
	}
	encoder, err := binding.Encoder(layout)
	if err != nil {
		return err
	}
	release, err := s.takeStream(r)
	if err != nil {
		return err
	}
	ctx := r.noDeadline
	file, err := s.openChanges(ctx, task)
	if err != nil {
		release()
		return err
	}
	segments, feed := io.Pipe()
	go func() {
		defer func() { _ = file.Close() }()
		var buf []byte
		feed.CloseWithError(changes.ReadFile(file, func(e *changes.Entry) (err error) {
			buf = buf[:0]
			for _, line := range changeLines(viewer.change(e)) {
				if buf, err = encoder.Append(buf, reflect.ValueOf(&line).Elem()); err != nil {
					return err
				}
			}
			_, err = feed.Write(buf)
			return err
		}))
	}()
	body, out := io.Pipe()
	go func() {
		_, err := layout.Assemble(ctx, out, segments)
		out.CloseWithError(err)
		segments.CloseWithError(err)
	}()
	r.attach(task.Definition + "-changes." + string(layout.Format()))
	r.Response().SetBodyStream(releasingReader{body, release}, -1)
	return nil
}

func changeLines(change rest.Change) (lines []sheet.TextRow) {
	var row string
	if change.Row != nil {
		row = strconv.FormatInt(*change.Row, 10)
	}
	names := slices.Sorted(maps.Keys(change.Fields))
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		before, after := cmp.Or(change.Fields[name].Before, new("")), cmp.Or(change.Fields[name].After, new(""))
		lines = append(lines, sheet.TextRow{row, string(change.Action), change.KeyText(), name, *before, *after, change.Reason})
	}
	return lines
}
