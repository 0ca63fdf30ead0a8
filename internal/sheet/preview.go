package sheet

import (
	"cmp"
	"context"
	"io"
	"math"
	"reflect"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// PreviewResult shows how a file would be read. Its slices and maps are never nil.
type PreviewResult struct {
	// Options are those given, with the format, delimiter, sheet and header row
	// that were found. A launch with them reads the file in the same way.
	Options tasks.FileOptions `json:"options"`
	Sheets  []string          `json:"sheets"`
	// Headers has an entry for each column of the file, empty where it has no title.
	Headers []string `json:"headers"`
	// Mapping gives the position, counted from 1, of each column that is read.
	Mapping map[string]int `json:"mapping"`
	// Notes say how the file is read, and Warnings which of that was assumed.
	Notes    []tasks.Text    `json:"notes"`
	Warnings []tasks.Warning `json:"warnings"`
	// Total counts the file's data rows.
	Total int64        `json:"total"`
	Rows  []PreviewRow `json:"rows"`
	// Problem is why the file would be refused with these options. Total is then 0, and Rows is empty.
	Problem *tasks.Failure `json:"problem"`
	// Partial says that only the start of the file was read. Total is then 0, and
	// the rest may yet have the file refused, or its numbers and dates read otherwise.
	Partial bool `json:"partial"`
}

// PreviewRow is a row as it would be read.
type PreviewRow struct {
	Row int64 `json:"row"`
	// Values has each column that is read: nil for an empty cell, and the cell
	// as written for one that cannot be read.
	Values map[string]*string `json:"values"`
	Error  *tasks.RowError    `json:"error"`
}

// unfixableByOptions holds the codes of the failures that no option helps with.
var unfixableByOptions = map[string]bool{
	"invalid_option": true, "invalid_time_zone": true, "file_too_large": true, "unsupported_format": true,
	"encrypted_file": true, "damaged_workbook": true, "workbook_too_large": true,
}

// Preview scans a whole file, as a run does, and shows its first rows. A
// failure that options may cure is in the result, beside what was found.
func Preview(ctx context.Context, source Source, request Request, rows int) (*PreviewResult, error) {
	return previewUpTo(ctx, source, request, rows, math.MaxInt64)
}

// startRows is how many rows PreviewStart scans.
const startRows = 1000

// PreviewStart is Preview from a file's first rows alone, so that its time does not
// grow with theirs. For a short file the two are the same.
func PreviewStart(ctx context.Context, source Source, request Request, rows int) (*PreviewResult, error) {
	request.startOnly = true
	return previewUpTo(ctx, source, request, rows, startRows)
}

func previewUpTo(ctx context.Context, source Source, request Request, rows int, maxRows int64) (*PreviewResult, error) {
	s := newScan(request, io.Discard)
	defer s.close()
	s.sample = make([]grid.Row, 0, max(rows, 0))
	err := s.run(ctx, source, maxRows)
	if err == nil && s.plan.Rows >= maxRows {
		return s.partialFindings(ctx)
	}
	if err == nil {
		err = s.finish()
	}
	result := s.findings()
	if err != nil {
		if result.Problem = asFailure(err); result.Problem == nil || unfixableByOptions[result.Problem.Code] {
			return nil, err
		}
		return result, nil
	}
	result.Total = s.plan.Rows
	return result, s.addSample(ctx, result)
}

// partialFindings leaves out the warnings and refusals that later rows could disprove.
func (s *scan) partialFindings(ctx context.Context) (*PreviewResult, error) {
	result := s.findings()
	result.Partial = true
	s.plan.Width = max(s.plan.Width, s.trailing.tolerated(&s.plan))
	if s.detectConventions() == nil {
		return result, s.addSample(ctx, result)
	}
	// Nothing tells yet how to read the numbers or dates, so the cells stay as written.
	for _, row := range s.sample {
		values := map[string]*string{}
		for _, column := range s.plan.Columns {
			values[column.Name] = nil
			if text := s.plan.cell(row.Cells, column.Position).Text; text != "" {
				values[column.Name] = new(storable(text, maxMessage))
			}
		}
		result.Rows = append(result.Rows, PreviewRow{Row: row.Number, Values: values})
	}
	return result, nil
}

func (s *scan) addSample(ctx context.Context, result *PreviewResult) error {
	decoder, err := newDecoder(s.Columns, &s.plan)
	if err != nil {
		return err
	}
	if err := s.markSampleRepeats(ctx); err != nil {
		return err
	}
	reader := &Reader{plan: &s.plan}
	for _, row := range s.sample {
		record := reader.record(row, make([]grid.Cell, len(s.plan.Columns)))
		result.Rows = append(result.Rows, decoder.preview(&record))
	}
	return nil
}

func (s *scan) findings() *PreviewResult {
	result := &PreviewResult{
		Options:  s.Options,
		Sheets:   append([]string{}, s.sheets...),
		Headers:  append([]string{}, s.plan.Header...),
		Mapping:  map[string]int{},
		Notes:    append([]tasks.Text{}, s.plan.Notes...),
		Warnings: append([]tasks.Warning{}, s.plan.Warnings...),
		Rows:     []PreviewRow{},
	}
	options := &result.Options
	options.Format = cmp.Or(s.plan.FileFormat, options.Format)
	options.Delimiter = cmp.Or(s.plan.Delimiter, options.Delimiter)
	options.Sheet = cmp.Or(s.plan.Sheet, options.Sheet)
	// A row that supplies no column is only a guess at the header, and must not come back as an option.
	if s.plan.Columns != nil {
		options.HeaderRow = s.headerRow
	}
	if s.headerRow != nil && *s.headerRow == 0 {
		clear(result.Headers)
	}
	for _, column := range s.plan.Columns {
		result.Mapping[column.Name] = column.Position
	}
	return result
}

func (d *Decoder) preview(record *Record) PreviewRow {
	row := PreviewRow{Row: record.Row, Values: make(map[string]*string, len(record.cells)), Error: d.Decode(record, reflect.Value{})}
	for i, cell := range record.cells {
		p, text := &d.parsers[i], cell.Text
		f := p.parse(cell, &d.value)
		if row.Values[p.Name] = nil; d.value.empty {
			continue
		}
		if f == nil {
			text = p.format(&d.value)
		}
		row.Values[p.Name] = new(storable(text, maxMessage))
	}
	return row
}
