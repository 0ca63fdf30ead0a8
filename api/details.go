package api

import (
	"cmp"
	"context"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/wire"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const examplesPerReason = 5

func (v viewer) rowError(e tasks.RowError) rest.RowError {
	return rest.RowError{Row: e.Row, CellError: v.cellError(e), Also: each(e.Also, v.cellError)}
}

func (v viewer) cellError(e tasks.RowError) rest.CellError {
	return rest.CellError{Column: e.Column, Value: e.Value, Code: e.Code, Message: e.Message.In(v.locale), Suggestions: e.Suggestions}
}

// causes lists each bad cell of a row by itself.
func causes(e tasks.RowError) []tasks.RowError {
	others := e.Also
	e.Also = nil
	return append([]tasks.RowError{e}, others...)
}

type detailSource[T any] func(ctx context.Context, taskID string, after store.DetailCursor, limit int) ([]store.Detail[T], error)

func sendDetails[T any](r *request, taskID string, source detailSource[T], view func(T) any) error {
	return pager[store.Detail[T], store.DetailCursor]{
		size: detailPage,
		fetch: func(after *store.DetailCursor, limit int) ([]store.Detail[T], error) {
			return source(r.ctx, taskID, *cmp.Or(after, &store.DetailCursor{}), limit)
		},
		position: func(detail store.Detail[T]) store.DetailCursor { return detail.Cursor },
		view:     func(detail store.Detail[T]) any { return view(detail.Body) },
	}.send(r)
}

func (s *Server) listLogs(r *request, task *store.Task) error {
	locale := r.locale()
	return sendDetails(r, task.ID, s.store.Logs, func(line wire.LogLine) any {
		return rest.LogLine{At: line.At.UTC(), Level: line.Level, Message: line.Message.In(locale), Status: line.Status, Stage: line.Stage}
	})
}

func (s *Server) listBatches(r *request, task *store.Task) error {
	return sendDetails(r, task.ID, s.store.Batches, func(batch wire.Batch) any {
		batch.At = batch.At.UTC()
		return rest.Batch(batch)
	})
}

// listErrors filters here, since a task lists few enough errors to read them all.
func (s *Server) listErrors(r *request, task *store.Task) error {
	type detail = store.Detail[tasks.RowError]
	differs := func(parameter, value string) bool {
		return r.Context().QueryArgs().Has(parameter) && r.Query(parameter) != value
	}
	matching := func(ctx context.Context, taskID string, after store.DetailCursor, _ int) ([]detail, error) {
		all, err := s.store.Errors(ctx, taskID)
		return slices.DeleteFunc(all, func(e detail) bool {
			return slices.Compare(e.Cursor[:], after[:]) <= 0 || !slices.ContainsFunc(causes(e.Body), func(cause tasks.RowError) bool {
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
	reasons := []*rest.Reason{}
	byCause := map[[2]string]*rest.Reason{}
	for _, detail := range all {
		for _, cell := range causes(detail.Body) {
			rejected := viewer.rowError(cell)
			cause := [2]string{rejected.Code, rejected.Column}
			if byCause[cause] == nil {
				byCause[cause] = &rest.Reason{Code: rejected.Code, Column: rejected.Column, Message: rejected.Message}
				reasons = append(reasons, byCause[cause])
			}
			reason := byCause[cause]
			if reason.Count++; reason.Count <= examplesPerReason {
				reason.Examples = append(reason.Examples, rejected)
			}
		}
	}
	slices.SortStableFunc(reasons, func(a, b *rest.Reason) int { return b.Count - a.Count })
	return r.JSON(rest.List[*rest.Reason]{Items: reasons})
}
