package tasks

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/seam"
)

// Export defines a task that writes rows of type R, tagged as for an [Import],
// to a CSV or XLSX file. It pages by a cursor of type C. See [Definition] for
// the first seven fields.
type Export[R, P any, C comparable] struct {
	Name          string
	Title         Text
	Labels        map[string]Text
	Roles         []string
	UniqueKey     func(Actor, P) string
	Policy        Policy
	ApplyDefaults bool

	// Page returns up to limit rows in cursor order: those after the given
	// cursor, or the first where it is nil. No rows ends the export. A row may
	// be asked for again, so Page only reads. It may reuse its slice, but the
	// library keeps whatever the rows point to.
	Page func(ctx context.Context, run *Run[P], tx *Tx, after *C, limit int) ([]R, error)
	// Cursor returns a row's place in that order. It must be unique, so a sort
	// by date needs a struct of the date and a key, and it must survive JSON.
	Cursor func(R) C
	// Total optionally counts the rows, for the progress bar.
	Total func(ctx context.Context, run *Run[P], tx *Tx) (int64, error)
	// ConcurrentTotal says that Total is safe to call while Page or Columns runs. It
	// then gets a transaction of its own, and the first rows do not wait for it.
	ConcurrentTotal bool
	// Columns optionally gives further columns, whose values are in R's map
	// field tagged `col:"*"`. Its answer is fixed at the first checkpoint.
	Columns func(ctx context.Context, run *Run[P], tx *Tx) ([]Column, error)
}

// With makes the request to export. The format defaults to CSV; see
// [Launch.Options].
func (d Export[R, P, C]) With(params P) Launch {
	return Launch{inner: seam.Launch{Definition: d.Name, Params: params}}
}

func (d Export[R, P, C]) erase() (*seam.Definition, error) {
	erased := common[P]{d.Name, d.Title, d.Labels, d.Roles, d.UniqueKey, d.Policy, d.ApplyDefaults}.erase(d.bind)
	erased.Export = &seam.Export{RowType: reflect.TypeFor[R](), HasColumns: d.Columns != nil, ConcurrentTotal: d.ConcurrentTotal}
	if d.Page == nil || d.Cursor == nil {
		return erased, errors.New("set both Page and Cursor")
	}
	return erased, survivesJSON("the cursor", reflect.TypeFor[C]())
}

func (d Export[R, P, C]) bind(run *Run[P], handlers *seam.Handlers) {
	if d.Total != nil {
		handlers.Total = func(ctx context.Context, tx any) (int64, error) { return d.Total(ctx, run, seam.As[*Tx](tx)) }
	}
	if d.Columns != nil {
		handlers.Columns = func(ctx context.Context, tx any) (any, error) { return d.Columns(ctx, run, seam.As[*Tx](tx)) }
	}
	handlers.Page = func(ctx context.Context, tx any, stored json.RawMessage, limit int) (any, json.RawMessage, error) {
		after, err := decodeCursor[C](stored)
		if err != nil {
			return nil, nil, err
		}
		// One more than is kept, to see a cursor that is shared across the page's end.
		rows, err := d.Page(ctx, run, seam.As[*Tx](tx), after, limit+1)
		if err != nil || len(rows) == 0 {
			return rows, stored, err
		}
		last := d.Cursor(rows[0])
		if after != nil && last == *after {
			return nil, nil, cursorStuck(stored)
		}
		for _, row := range rows[1:] {
			cursor := d.Cursor(row)
			if cursor == last {
				return nil, nil, cursorShared(cursor)
			}
			last = cursor
		}
		// A copy, because these rows are encoded while Page fetches the next.
		rows = slices.Clone(rows[:min(len(rows), limit)])
		next, err := encodeCursor(d.Cursor(rows[len(rows)-1]), stored)
		return rows, next, err
	}
}
