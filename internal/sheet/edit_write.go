package sheet

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// Edit is what a user does about one row.
type Edit struct {
	// Cells has new texts, by column.
	Cells map[string]string
	// DropExtra removes the cells past the header's last column.
	DropExtra bool
	LeaveOut  bool
}

// Copy says what a corrected copy of a file holds.
type Copy struct {
	// Only has the numbers of the rows to copy. With nil, all are copied, and keep their numbers.
	Only   map[int64]bool
	Edits  map[int64]Edit
	Locale string
}

// Options returns those that read a copy as earlier read its original.
func (e *Editor) Options(earlier tasks.FileOptions) tasks.FileOptions {
	earlier.Format, earlier.Encoding, earlier.Delimiter, earlier.HeaderRow = "", "", e.plan.Delimiter, new(1)
	if earlier.Sheet != "" {
		earlier.Sheet = e.plan.Sheet
	}
	return earlier
}

// Format is that of the file and of its copy.
func (e *Editor) Format() tasks.Format { return e.plan.FileFormat }

// Write writes a copy in the form of a rejected-rows file, whose header records
// each column's decimal mark or date order. So no edit can change how the other
// cells are read. What is wrong with the edits is a *tasks.Failure.
func (e *Editor) Write(ctx context.Context, w io.Writer, wanted Copy) error {
	p := e.plan
	c := copier{plan: p, Copy: wanted, report: cmp.Or(p.Report, len(p.Header)+1), written: 1}
	if header := c.header(); p.FileFormat == tasks.FormatXLSX {
		c.out = xlsx.NewWriter(w, xlsx.Table{Name: p.Sheet, Header: header})
	} else {
		c.out = newCSVCopier(w, header, parseDelimiter(p.Delimiter), true)
	}
	if err := e.eachRow(ctx, c.take); err != nil {
		return err
	}
	summary, err := c.out.Close()
	switch {
	case err != nil:
		return err
	case c.written == 1:
		return noRowsLeft()
	case summary.Cut > 0 || summary.Sheets > 1:
		return overfullWorkbook()
	}
	return nil
}

type copier struct {
	Copy

	plan *Plan
	out  rowWriter
	// report is the position of the two added columns.
	report int
	// written counts the copy's rows, with its header.
	written       int64
	cells, picked []grid.Cell
	// groupKey has the grouping cells of the current group's first row, as edited.
	groupKey     []grid.Cell
	writtenGroup int64
}

func (c *copier) header() []string {
	pinned := *c.plan
	pinned.Columns = slices.Clone(pinned.Columns)
	for i := range pinned.Columns {
		pinned.Columns[i].Pinned = pinned.Columns[i].Convention != ""
	}
	marks := append([]string{reasonTitle.In(c.Locale)}, pinned.pins()...)
	// All of a rejected-rows file is still only a part of the list.
	if c.Only == nil && !c.plan.HoldsOnlyRejected() {
		marks = append(marks, wholeMark)
	}
	header := make([]string, max(len(c.plan.Header), c.report+1))
	copy(header, c.plan.Header)
	header[c.report-1], header[c.report] = rowTitle.In(c.Locale), strings.Join(marks, " ")
	return header
}

func (c *copier) take(row grid.Row, group int64) error {
	p, edit := c.plan, c.Edits[row.Number]
	cells := c.edited(row, edit)
	if group == row.Number {
		c.groupKey = c.groupKey[:0]
		for _, position := range p.GroupBy {
			c.groupKey = append(c.groupKey, cells[position-1])
		}
	}
	if edit.LeaveOut || (c.Only != nil && !c.Only[row.Number]) {
		return nil
	}
	// A row of totals has no key, and never joins a group.
	if group != c.writtenGroup && !p.isTotals(row) {
		if err := c.startGroup(cells, row.Number); err != nil {
			return err
		}
		c.writtenGroup = group
	}
	for c.written++; c.Only == nil && c.written < row.Number; c.written++ {
		if err := c.out.Write(nil); err != nil {
			return err
		}
	}
	return c.out.Write(cells)
}

// edited returns a row's cells in the copy. They are valid until the next call.
func (c *copier) edited(row grid.Row, edit Edit) []grid.Cell {
	p := c.plan
	cells := c.cells[:0]
	cells = append(cells, row.Cells[:min(len(row.Cells), len(p.Header))]...)
	for len(cells) < max(len(p.Header), c.report+1) {
		cells = append(cells, grid.Cell{})
	}
	if p.Report == 0 {
		cells[c.report-1] = grid.Cell{Text: strconv.FormatInt(row.Number, 10), Kind: grid.Number}
	}
	// A row of totals is known in the copy only by its reason.
	c.picked = c.picked[:0]
	for _, column := range p.Columns {
		c.picked = append(c.picked, p.cell(row.Cells, column.Position))
	}
	cells[c.report] = grid.Cell{}
	if f := p.rowFault(row, c.picked); f != nil {
		cells[c.report].Text = f.message.In(c.Locale)
	}
	for _, column := range p.Columns {
		if text, ok := edit.Cells[column.Name]; ok {
			// Text that looks guarded, or like a spreadsheet's error, needs a guard to come back whole.
			if text = grid.Trim(text); p.FileFormat == tasks.FormatCSV && (delimited.Unguard(text) != text || value.KindOf(text) != grid.Text) {
				text = "'" + text
			}
			cells[column.Position-1] = grid.Cell{Text: text}
		}
	}
	if p.tooLong(row.Cells) && !edit.DropExtra {
		cells = append(cells, row.Cells[len(p.Header):]...)
	}
	c.cells = cells
	return cells
}

// startGroup gives a key to the first row that is written of a group. Without
// one, it would join whichever group stands before it in the copy.
func (c *copier) startGroup(cells []grid.Cell, number int64) error {
	if slices.ContainsFunc(c.plan.GroupBy, func(position int) bool { return !cells[position-1].Blank() }) {
		return nil
	}
	if grid.Blank(c.groupKey) && c.written > 1 {
		return groupWithoutKey(number, c.plan.Header[c.plan.GroupBy[0]-1])
	}
	for i, cell := range c.groupKey {
		cells[c.plan.GroupBy[i]-1] = cell
	}
	return nil
}

func noRowsLeft() *tasks.Failure {
	return grid.Refuse("no_rows_left", tasks.Text{
		"en": "Every row is left out, so there is nothing to import.",
		"es": "Se omiten todas las filas, así que no hay nada que importar.",
		"ru": "Все строки исключены, импортировать нечего.",
	})
}

func overfullWorkbook() *tasks.Failure {
	return grid.Refuse("workbook_too_large", tasks.Text{
		"en": "The corrected rows do not fit an Excel sheet, which holds %d rows and %d characters in a cell.",
		"es": "Las filas corregidas no caben en una hoja de Excel, que admite %d filas y %d caracteres por celda.",
		"ru": "Исправленные строки не помещаются на лист Excel: в нём не больше %d строк и %d символов в ячейке.",
	}, xlsx.MaxRows, xlsx.MaxText)
}

func groupWithoutKey(row int64, header string) *tasks.Failure {
	return grid.Refuse("group_without_key", tasks.Text{
		"en": "Row %d starts a group, so it needs a value under %q. Fill that in, or leave the group's rows out.",
		"es": "La fila %d inicia un grupo, así que necesita un valor en %q. Rellénelo u omita las filas del grupo.",
		"ru": "Со строки %d начинается группа, поэтому нужно значение в столбце %q. Заполните его или исключите строки группы.",
	}, row, excerpt(header))
}
