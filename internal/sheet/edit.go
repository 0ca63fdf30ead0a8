package sheet

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// Editor shows rows of a file that was imported, and writes a corrected copy of it.
type Editor struct {
	plan   *Plan
	source Source
	spool  lazyScratch
}

// EditableRow is a row as its user wrote it.
type EditableRow struct {
	Number int64
	// Group is the number of the first row of its group, or 0 where rows are not grouped.
	Group int64
	// Cells has a text for each column that is read. Typed in again, it gives the same value.
	Cells map[string]string
	// Extra has the cells past the header's last column, where they make the row too long.
	Extra []string
}

// OpenEditor scans a file with the request that it was imported with.
func OpenEditor(ctx context.Context, source Source, request Request) (*Editor, error) {
	// The import has checked the keys, and that it may take this file.
	request.Columns, request.WholeFile, request.Corrects = slices.Clone(request.Columns), false, &Correction{OthersSaved: true}
	for i := range request.Columns {
		request.Columns[i].Key = false
	}
	e := &Editor{source: source}
	var err error
	if e.plan, err = Scan(ctx, source, request, &e.spool); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

// Close deletes the temporary file.
func (e *Editor) Close() { _ = e.spool.Close() }

// Columns lists the columns that are read, in the order of the file.
func (e *Editor) Columns() []PlannedColumn {
	return slices.SortedStableFunc(slices.Values(e.plan.Columns), func(a, b PlannedColumn) int { return a.Position - b.Position })
}

// Rows returns those of the numbered rows that the file has.
func (e *Editor) Rows(ctx context.Context, numbers map[int64]bool) (rows []EditableRow, err error) {
	p := e.plan
	err = e.eachRow(ctx, func(row grid.Row, group int64) error {
		if !numbers[row.Number] {
			return nil
		}
		shown := EditableRow{Number: row.Number, Group: group, Cells: make(map[string]string, len(p.Columns))}
		for _, column := range p.Columns {
			cell := p.cell(row.Cells, column.Position)
			if cell.Kind == grid.Number && isNumeric(column.Type) {
				cell.Text = strings.Replace(cell.Text, ".", column.Convention, 1)
			}
			shown.Cells[column.Name] = strings.Clone(cell.Text)
		}
		if p.tooLong(row.Cells) {
			for _, cell := range row.Cells[len(p.Header):] {
				shown.Extra = append(shown.Extra, strings.Clone(cell.Text))
			}
		}
		rows = append(rows, shown)
		return nil
	})
	return rows, err
}

// eachRow visits the data rows, each with the number of its group's first row.
func (e *Editor) eachRow(ctx context.Context, visit func(row grid.Row, group int64) error) error {
	p, open := e.plan, func(offset int64) (io.ReadCloser, error) { return e.source.Open(ctx, offset) }
	if p.Rows == 0 {
		return nil
	}
	if p.Spooled {
		open = e.spool.open
	}
	data, err := open(p.Start.Offset)
	if err != nil {
		return err
	}
	defer func() { _ = data.Close() }()
	rows := p.rows(grid.WithContext(ctx, data), p.Start)
	var groups grouper
	var group int64
	for left := p.Rows; left > 0; {
		row, err := rows.Next()
		if err != nil {
			return rereadError(err)
		}
		if p.blank(row.Cells) {
			continue
		}
		if left--; len(p.GroupBy) > 0 && !groups.continues(p, row) {
			group = row.Number
		}
		if err := visit(row, group); err != nil {
			return err
		}
	}
	return nil
}
