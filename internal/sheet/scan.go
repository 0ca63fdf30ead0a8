package sheet

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"math"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Scan makes the one pass over a file that checks its structure, detects how to
// read it and counts its rows. It writes to spool only where the source cannot
// be resumed by offset, or has repeated keys.
//
// What is wrong with the file or the options is a *tasks.Failure. Errors of the
// source, the spool and ctx are passed on, wrapped.
func Scan(ctx context.Context, source Source, request Request, spool io.Writer) (*Plan, error) {
	s := newScan(request, spool)
	defer s.close()
	s.checksKeys = slices.ContainsFunc(request.Columns, isKey)
	// Repeated keys are known only at the end, so until then the spool is a draft.
	var draft lazyScratch
	if s.checksKeys {
		s.spool, s.closers = newSpoolWriter(&draft), append(s.closers, &draft)
	}
	if err := s.run(ctx, source, math.MaxInt64); err != nil {
		return nil, err
	}
	if err := s.finish(); err != nil {
		return nil, err
	}
	if s.checksKeys {
		open := func(offset int64) (io.ReadCloser, error) { return source.Open(ctx, offset) }
		if s.plan.Spooled {
			open = draft.open
		}
		if err := s.markRepeats(ctx, open, spool); err != nil {
			return nil, err
		}
	}
	plan := s.plan
	return &plan, nil
}

// Probe checks a file's header and structure, as far as its first maxRows data
// rows, and counts those. A shorter file gets all of Scan's checks.
func Probe(ctx context.Context, source Source, request Request, maxRows int64) (int64, error) {
	s := newScan(request, io.Discard)
	defer s.close()
	if err := s.run(ctx, source, maxRows); err != nil {
		return 0, err
	}
	if s.plan.Rows < maxRows {
		if err := s.finish(); err != nil {
			return 0, err
		}
	}
	return s.plan.Rows, nil
}

// scan is the state of one pass over a file.
type scan struct {
	Request
	locale value.Locale
	names  *nameIndex
	plan   Plan
	zone   *time.Location

	spool   *spoolWriter
	closers []io.Closer
	rows    grid.Reader

	// For a workbook only.
	worksheet xlsx.Rows
	sheets    []string
	sheetNote tasks.Text

	// headerRow is 0 where there is none, and nil until that is known.
	headerRow *int
	// owners has, for each header, the index of the column that it stands for, or -1.
	owners []int
	// positions has one for each column of the request, 0 where it is not read.
	positions []int
	// stats has one for each number or date column that is read, and spareStats
	// for those of the other columns that may be either.
	stats, spareStats []columnStats
	totals            totalsFinder
	trailing          trailingDelimiters
	shortRows         shortRows
	groups            grouper
	starts            *groupStarts
	marker            marker
	// keys is set, once the columns are found, where checksKeys is.
	keys       *keyChecker
	checksKeys bool
	// filled tells, by index, which of the file's columns hold anything.
	filled []bool
	// previous is the number of the data row before.
	previous int64

	// sample gets the first rows, up to its capacity.
	sample []grid.Row
}

func newScan(request Request, spool io.Writer) *scan {
	request.Limits = defaultLimits(request.Limits)
	s := &scan{Request: request, names: newNameIndex(request.Columns), spool: newSpoolWriter(spool)}
	s.locale, _ = value.LookUpLocale(request.Options.Locale)
	s.plan.TimeZone, s.plan.MaxColumns = request.TimeZone, request.Limits.MaxColumns
	s.plan.StripApostrophes = request.Options.StripApostrophes
	if len(request.GroupBy) > 0 {
		s.starts = &groupStarts{seed: maphash.MakeSeed()}
	}
	return s
}

func (s *scan) close() {
	for _, closer := range s.closers {
		_ = closer.Close() // Nothing that was only read can be lost.
	}
	if s.keys != nil {
		s.keys.Close()
	}
}

func (s *scan) run(ctx context.Context, source Source, maxRows int64) (err error) {
	if err := s.check(); err != nil {
		return err
	}
	if s.zone, err = loadZone(s.TimeZone); err != nil {
		return err
	}
	if err := s.open(ctx, source); err != nil {
		return err
	}
	if err := s.findTable(); err != nil {
		return s.mentionSheets(err)
	}
	if err := s.checkPartialHeader(); err != nil {
		return err
	}
	if s.checksKeys {
		s.keys = s.newKeyChecker()
	}
	// A workbook's reader shares its state with the scan.
	if s.worksheet == nil && maxRows == math.MaxInt64 {
		ahead := grid.NewReadAhead(s.rows)
		defer ahead.Close()
		s.rows = ahead
	}
	for s.plan.Rows < maxRows {
		row, err := s.rows.Next()
		if err != nil {
			if isEnd(err) {
				break
			}
			return err
		}
		if !s.plan.blank(row.Cells) {
			if err := s.addRow(row); err != nil {
				return err
			}
		}
	}
	if s.plan.Size = source.Size; s.plan.Spooled {
		s.plan.Size = s.spool.size
	}
	return s.spool.flush()
}

// mentionSheets adds to a refusal that the table may be on another sheet.
func (s *scan) mentionSheets(err error) error {
	if failure := asFailure(err); failure != nil && failure.Cause == nil && s.sheetNote != nil {
		return grid.Refuse(failure.Code, tasks.Text{"en": "%s %s", "es": "%s %s", "ru": "%s %s"}, failure.Message, s.sheetNote)
	}
	return err
}

// addRow accounts for a data row.
func (s *scan) addRow(row grid.Row) error {
	p := &s.plan
	if err := s.checkSecondHeader(row); err != nil {
		return err
	}
	if err := s.checkQuotes(row); err != nil {
		return err
	}
	if s.worksheet != nil && p.Report == 0 {
		// A workbook's cells cannot shift, so what stands beside the table is a spare column.
		if len(row.Cells) > s.Limits.MaxColumns {
			return grid.TooManyColumns(row.Number, s.Limits.MaxColumns)
		}
		p.widen(len(row.Cells))
	}
	if !p.overflows(row.Cells) {
		s.observeCells(row)
		if err := s.observeTotals(row); err != nil {
			return err
		}
		s.trailing.observe(p, row.Cells)
		s.shortRows.observe(p, row)
	}
	if !s.groups.continues(p, row) {
		s.marker.offer(Position{Offset: row.Offset, Row: row.Number, Index: p.Rows})
		if s.groups.started {
			s.starts.add(s.groups.key, row.Number)
		}
	}
	if s.keys != nil {
		if err := s.keys.add(p, row, p.Rows, &s.groups); err != nil {
			return err
		}
	}
	if len(s.sample) < cap(s.sample) {
		s.sample = append(s.sample, grid.Row{Number: row.Number, Cells: slices.Clone(row.Cells)})
	}
	p.Rows, p.LastRow = p.Rows+1, row.Number
	return nil
}

// finish decides what only the whole file can tell.
func (s *scan) finish() error {
	if err := s.checkPartialRows(); err != nil {
		return err
	}
	p := &s.plan
	p.Marks = s.marker.marks
	p.Width = max(p.Width, s.trailing.tolerated(p))
	s.finishTotals()
	if err := s.checkShortRows(); err != nil {
		return err
	}
	s.reportColumns()
	if s.worksheet != nil {
		s.warnOfAppearance()
	}
	for i := range s.stats {
		if err := s.checkColumnDamage(&s.stats[i]); err != nil {
			return err
		}
	}
	if err := s.detectConventions(); err != nil {
		return err
	}
	s.warnOfCells()
	if s.starts != nil {
		return s.starts.check(slices.DeleteFunc(slices.Clone(s.Columns), func(c Column) bool { return !slices.Contains(s.GroupBy, c.Name) }))
	}
	return nil
}

func (p *Plan) widen(width int) {
	for len(p.Header) < width {
		p.Header = append(p.Header, "")
	}
	p.Width = max(p.Width, width)
}

func asFailure(err error) *tasks.Failure {
	failure, _ := errors.AsType[*tasks.Failure](err)
	return failure
}
