package api

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	maxSearchLength = 200
	// noParent is the value of parameter parent that leaves children out.
	noParent = "none"
)

var kinds = []tasks.Kind{tasks.KindImport, tasks.KindExport, tasks.KindProcess}

func (s *Server) listTasks(r *request) error {
	scope, err := r.scope()
	if err != nil {
		return err
	}
	filter, err := r.filter()
	if err != nil {
		return err
	}
	if id := r.Query("parent"); id != "" && id != noParent {
		parent, err := s.findReadable(r, id)
		if err != nil {
			return err
		}
		// Whoever may read a task may read its children, which are its user's.
		scope, filter.ParentID = store.Scope{Actor: parent.Actor}, parent.ID
	}
	if err := s.narrowToSchedule(r, &scope, &filter); err != nil {
		return err
	}
	viewer := s.viewer(r)
	return pager[*store.Task, store.Cursor]{
		size: taskPage,
		fetch: func(before *store.Cursor, limit int) ([]*store.Task, error) {
			filter.Before = before
			return s.store.List(r.ctx, scope, filter, limit)
		},
		position: func(task *store.Task) store.Cursor {
			return store.Cursor{At: task.CreatedAt, ID: task.ID}
		},
		view: func(task *store.Task) any { return viewer.task(task) },
	}.send(r)
}

func (s *Server) summary(r *request) error {
	scope, err := r.scope()
	if err != nil {
		return err
	}
	summary, err := s.store.Summary(r.ctx, scope)
	if err != nil {
		return err
	}
	return r.JSON(rest.Summary(summary))
}

func (r *request) filter() (filter store.Filter, err error) {
	filter = store.Filter{
		Kind: tasks.Kind(strings.ToUpper(r.Query("kind"))), Service: r.Query("service"), Definition: r.Query("definition"),
		Subject: r.Query("subject"), Words: strings.TrimSpace(r.Query("q")),
	}
	if filter.Kind != "" && !slices.Contains(kinds, filter.Kind) {
		return filter, errParameter.with("kind", choices(kinds))
	}
	if utf8.RuneCountInString(filter.Words) > maxSearchLength {
		return filter, errTooLong.with("q", maxSearchLength)
	}
	for _, names := range r.Context().QueryArgs().PeekMulti("status") {
		for name := range strings.FieldsFuncSeq(strings.ToUpper(string(names)), func(c rune) bool { return c == ',' || c == ' ' }) {
			if !slices.Contains(store.Statuses, tasks.Status(name)) {
				return filter, errParameter.with("status", choices(store.Statuses))
			}
			filter.Statuses = append(filter.Statuses, tasks.Status(name))
		}
	}
	if filter.From, err = r.instant("from", 0); err != nil {
		return filter, err
	}
	filter.To, err = r.instant("to", 1)
	return filter, err
}

// instant reads a time, or a date in the user's zone, to which it adds days.
func (r *request) instant(parameter string, days int) (time.Time, error) {
	// An offset's plus sign that was not escaped arrives as a space.
	text := strings.ReplaceAll(r.Query(parameter), " ", "+")
	if text == "" {
		return time.Time{}, nil
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	zone, err := time.LoadLocation(r.actor().TimeZone)
	if err != nil {
		zone = time.UTC
	}
	day, err := time.ParseInLocation(time.DateOnly, text, zone)
	if err != nil {
		return day, errParameter.with(parameter, "2026-10-31, 2026-10-31T18:00:00Z")
	}
	return day.AddDate(0, 0, days), nil
}

func choices[T ~string](values []T) string {
	return strings.Join(each(values, func(value T) string { return fmt.Sprint(value) }), ", ")
}
