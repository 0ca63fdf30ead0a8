package api

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const examplesPerReason = 5

type logView struct {
	At      time.Time    `json:"at"`
	Level   string       `json:"level"`
	Message string       `json:"message"`
	Status  tasks.Status `json:"status,omitempty"`
	Stage   bool         `json:"stage,omitempty"`
}

// batchView is wire.Batch with no field left out.
type batchView struct {
	Range     int       `json:"range"`
	FirstRow  int64     `json:"first_row"`
	LastRow   int64     `json:"last_row"`
	Succeeded int64     `json:"succeeded"`
	Rejected  int64     `json:"rejected"`
	Millis    int64     `json:"millis"`
	At        time.Time `json:"at"`
}

type rowErrorView struct {
	Row int64 `json:"row"`
	cellErrorView
	Also []cellErrorView `json:"also,omitempty"`
}

type cellErrorView struct {
	Column  string `json:"column"`
	Value   string `json:"value"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

type reasonView struct {
	Code     string         `json:"code"`
	Column   string         `json:"column"`
	Count    int            `json:"count"`
	Message  string         `json:"message"`
	Examples []rowErrorView `json:"examples"`
}

func (v viewer) rowError(e tasks.RowError) rowErrorView {
	return rowErrorView{Row: e.Row, cellErrorView: v.cellError(e), Also: each(e.Also, v.cellError)}
}

func (v viewer) cellError(e tasks.RowError) cellErrorView {
	return cellErrorView{Column: e.Column, Value: e.Value, Code: e.Code, Message: e.Message.In(v.locale)}
}

// causes lists each bad cell of a row by itself.
func causes(e tasks.RowError) []tasks.RowError {
	others := e.Also
	e.Also = nil
	return append([]tasks.RowError{e}, others...)
}

type detailSource[T any] func(ctx context.Context, taskID string, after store.Place, limit int) ([]store.Detail[T], error)

func sendDetails[T any](r *request, taskID string, source detailSource[T], view func(T) any) error {
	return pager[store.Detail[T], store.Place]{
		size: detailPage,
		fetch: func(after *store.Place, limit int) ([]store.Detail[T], error) {
			return source(r.ctx, taskID, *cmp.Or(after, &store.Place{}), limit)
		},
		place: func(detail store.Detail[T]) store.Place { return detail.Place },
		view:  func(detail store.Detail[T]) any { return view(detail.Body) },
	}.send(r)
}

func (s *Server) listLogs(r *request, task *store.Task) error {
	locale := r.locale()
	return sendDetails(r, task.ID, s.store.Logs, func(line wire.LogLine) any {
		return logView{At: line.At.UTC(), Level: line.Level, Message: line.Message.In(locale), Status: line.Status, Stage: line.Stage}
	})
}

func (s *Server) listBatches(r *request, task *store.Task) error {
	return sendDetails(r, task.ID, s.store.Batches, func(batch wire.Batch) any {
		batch.At = batch.At.UTC()
		return batchView(batch)
	})
}

// listErrors filters here, since a task lists few enough errors to read them all.
func (s *Server) listErrors(r *request, task *store.Task) error {
	type detail = store.Detail[tasks.RowError]
	differs := func(parameter, value string) bool {
		return r.Context().QueryArgs().Has(parameter) && r.Query(parameter) != value
	}
	matching := func(ctx context.Context, taskID string, after store.Place, _ int) ([]detail, error) {
		all, err := s.store.Errors(ctx, taskID)
		return slices.DeleteFunc(all, func(e detail) bool {
			return slices.Compare(e.Place[:], after[:]) <= 0 || !slices.ContainsFunc(causes(e.Body), func(cause tasks.RowError) bool {
				return !differs("code", cause.Code) && !differs("column", cause.Column)
			})
		}), err
	}
	viewer := s.viewer(r)
	return sendDetails(r, task.ID, matching, func(e tasks.RowError) any { return viewer.rowError(e) })
}

func (s *Server) listReasons(r *request, task *store.Task) error {
	all, err := s.store.Errors(r.ctx, task.ID)
	if err != nil {
		return err
	}
	viewer := s.viewer(r)
	reasons := []*reasonView{}
	byCause := map[[2]string]*reasonView{}
	for _, detail := range all {
		for _, cell := range causes(detail.Body) {
			rejected := viewer.rowError(cell)
			cause := [2]string{rejected.Code, rejected.Column}
			if byCause[cause] == nil {
				byCause[cause] = &reasonView{Code: rejected.Code, Column: rejected.Column, Message: rejected.Message}
				reasons = append(reasons, byCause[cause])
			}
			reason := byCause[cause]
			if reason.Count++; reason.Count <= examplesPerReason {
				reason.Examples = append(reason.Examples, rejected)
			}
		}
	}
	slices.SortStableFunc(reasons, func(a, b *reasonView) int { return b.Count - a.Count })
	return r.JSON(fiber.Map{"items": reasons})
}
