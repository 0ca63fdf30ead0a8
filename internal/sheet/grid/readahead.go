package grid

import (
	"fmt"
	"runtime/debug"
	"slices"
)

// A page ends at this many rows, or after this many bytes of the stream.
const pageRows, pageBytes = 1024, 128 << 10

// ReadAhead yields the rows of another reader, which it reads on a second core.
type ReadAhead struct {
	full, empty chan *page
	closed      chan struct{}
	current     *page
	next        int
}

type page struct {
	rows  []Row
	cells []Cell
	// err is what followed the rows.
	err error
}

// NewReadAhead uses rows until they end, or until Close returns.
func NewReadAhead(rows Reader) *ReadAhead {
	const pages = 4
	r := &ReadAhead{full: make(chan *page, pages), empty: make(chan *page, pages), closed: make(chan struct{}), current: &page{}}
	for range pages - 1 {
		r.empty <- &page{}
	}
	go func() {
		defer close(r.full)
		for more := true; more; {
			select {
			case p := <-r.empty:
				p.fill(rows)
				more = p.err == nil
				r.full <- p
			case <-r.closed:
				return
			}
		}
	}()
	return r
}

func (p *page) fill(rows Reader) {
	defer func() {
		if cause := recover(); cause != nil {
			p.err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	p.rows, p.cells = p.rows[:0], p.cells[:0]
	for {
		var row Row
		if row, p.err = rows.Next(); p.err != nil {
			return
		}
		start := len(p.cells)
		p.cells = append(p.cells, row.Cells...)
		row.Cells = slices.Clip(p.cells[start:])
		if p.rows = append(p.rows, row); len(p.rows) == pageRows || row.End-p.rows[0].Offset > pageBytes {
			return
		}
	}
}

// Next implements [Reader].
func (r *ReadAhead) Next() (Row, error) {
	for r.next == len(r.current.rows) {
		if r.current.err != nil {
			return Row{}, r.current.err
		}
		r.empty <- r.current
		r.current, r.next = <-r.full, 0
	}
	r.next++
	return r.current.rows[r.next-1], nil
}

// Close waits for the reading to stop.
func (r *ReadAhead) Close() {
	close(r.closed)
	for range r.full { //nolint:revive // Waits for the goroutine to end.
	}
}
