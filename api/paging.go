package api

import (
	"strconv"

	"github.com/taskcenter-go/taskcenter/internal/center/store"
	"github.com/taskcenter-go/taskcenter/internal/rest"
)

// pageSize is how many items a page has by default, and at most.
type pageSize struct{ usual, most int }

var (
	taskPage     = pageSize{50, 200}
	schedulePage = pageSize{100, 200}
	detailPage   = pageSize{1000, 1000}
)

// pager serves a list of T by keyset. A cursor is the encoded position P of the
// previous page's last item.
type pager[T, P any] struct {
	size pageSize
	// fetch gets a nil position for the first page.
	fetch    func(after *P, limit int) ([]T, error)
	position func(T) P
	view     func(T) any
}

func (p pager[T, P]) send(r *request) error {
	limit, err := strconv.Atoi(r.Query("limit", strconv.Itoa(p.size.usual)))
	if err != nil || limit < 1 {
		return errParameter.with("limit", "1–"+strconv.Itoa(p.size.most))
	}
	limit = min(limit, p.size.most)
	var after *P
	badCursor := errParameter.with("cursor", "next_cursor")
	if cursor := r.Query("cursor"); cursor != "" {
		after = new(P)
		if !unpack(cursor, after) {
			return badCursor
		}
		if at, ok := any(after).(*store.Cursor); ok && !store.IsID(at.ID) {
			return badCursor
		}
	}
	// One more than is sent tells whether there is a next page.
	items, err := p.fetch(after, limit+1)
	if err != nil {
		return err
	}
	var next *string
	if len(items) > limit {
		items = items[:limit]
		next = new(pack(p.position(items[limit-1])))
	}
	return r.JSON(rest.Page[any]{Items: each(items, p.view), NextCursor: next})
}
