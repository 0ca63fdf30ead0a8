package exporter

import (
	"time"

	"github.com/taskcenter-go/taskcenter/internal/owner/txn"
	"github.com/taskcenter-go/taskcenter/tasks"
)

const (
	// The first page is small, since its rows may be wide.
	firstPageRows = 8
	// Pages are sized to about pageBytes of output. Rows can widen without warning,
	// so a page is also cut off once it has read usualReadLimit from Postgres.
	pageBytes      = 1 << 20
	usualReadLimit = 8 << 20
	// A page of one row may read this fraction of the memory budget.
	largestRowShare = 8
)

// pageSizer chooses how many rows to ask for.
type pageSizer struct {
	chunks    txn.ChunkSize
	mostRows  int
	readLimit int64
	// asked is the size of the last page, and before the number of rows ahead of it in its segment.
	asked  int
	before int64
	// endAt ends a repeated segment where its page overflowed, or is 0.
	endAt int64
}

func newPageSizer(config *tasks.Config) pageSizer {
	chunks := txn.NewChunkSize(config)
	chunks.Size = min(chunks.Size, firstPageRows)
	return pageSizer{chunks: chunks, mostRows: config.BatchRows, readLimit: usualReadLimit}
}

// next returns the size of the page that follows so many rows of a segment.
func (p *pageSizer) next(rows int64) int {
	p.asked, p.before = p.chunks.Size, rows
	if p.endAt > rows {
		p.asked = min(p.asked, int(p.endAt-rows))
	}
	return p.asked
}

// endsSegment reports whether a repeated segment has all the rows that are known to fit.
func (p *pageSizer) endsSegment(rows int64) bool {
	if p.endAt == 0 || rows < p.endAt {
		return false
	}
	p.endAt, p.chunks.Size = 0, 1
	return true
}

// encoded records the size of a segment's rows so far. Wide rows make for shorter pages.
func (p *pageSizer) encoded(rows int64, bytes int) {
	if rows > 0 {
		p.chunks.Max = int(max(min(rows*pageBytes/int64(bytes+1), int64(p.mostRows)), 1))
	}
}

// fetched records a page. The next is no larger if twice this one would overflow.
func (p *pageSizer) fetched(rows int, read int64, took time.Duration) {
	size := p.chunks.Size
	if p.chunks.Passed(rows, took); 2*read > p.readLimit {
		p.chunks.Size = min(p.chunks.Size, size)
	}
}

// overflowed records that the last page was cut off. It fails where even one row is too large.
func (p *pageSizer) overflowed(budget int64) error {
	if p.asked == 1 {
		if p.readLimit >= budget/largestRowShare {
			return &tasks.Failure{Code: "page_too_large", Message: pageTooLarge.With(p.readLimit >> 20)}
		}
		p.readLimit = budget / largestRowShare
	}
	p.endAt, p.chunks.Size = p.before, 1
	return nil
}
