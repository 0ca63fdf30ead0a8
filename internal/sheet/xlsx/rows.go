package xlsx

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// Depths in a worksheet's XML.
const (
	sheetDepth = iota + 1
	dataDepth
	rowDepth
	cellDepth
)

// Rows yields the rows that a sheet stores, each up to its last cell that is not
// empty. It returns io.EOF only once the whole sheet has proved sound.
type Rows interface {
	grid.Reader
	// Seen is complete at io.EOF.
	Seen() Appearance
}

// Appearance is what makes a sheet look different from how it is stored.
type Appearance struct {
	// Hidden counts the hidden rows that hold something, and LastHidden is the number of the last.
	Hidden, LastHidden int64
	// LastMerged is the last row that a merge of several rows reaches.
	LastMerged int64
}

// Seen implements [Rows].
func (a *Appearance) Seen() Appearance { return *a }

type sheetRows struct {
	Appearance
	book   *Book
	part   string
	xml    *scanner
	inData bool
	limits rowLimits
	number int64
	cells  []grid.Cell
}

// Rows starts to read a sheet. The reader of an earlier call must not be used again.
func (b *Book) Rows(ctx context.Context, sheet Sheet) (Rows, error) {
	if b.ods != nil {
		return b.odsRows(ctx, sheet)
	}
	if !b.loaded {
		if b.loaded, b.loadErr = true, b.readFormats(ctx); b.loadErr == nil {
			b.loadErr = b.readStrings(ctx)
		}
	}
	if b.loadErr != nil {
		return nil, b.loadErr
	}
	xml, err := b.archive.open(ctx, sheet.part, "worksheet")
	if err != nil {
		return nil, err
	}
	return &sheetRows{book: b, part: sheet.part, xml: xml, limits: rowLimits{FileLimits: b.limits}}, nil
}

func (r *sheetRows) Next() (grid.Row, error) {
	s := r.xml
	for s.err == nil {
		switch {
		case r.inData && s.child(dataDepth):
			if s.name != "row" {
				s.fail(fmt.Errorf("found <%.40s> among the rows", s.name))
			} else if r.readRow(); s.err == nil {
				return grid.Row{Number: r.number, Cells: r.cells}, nil
			}
		case s.child(sheetDepth):
			if r.inData = s.name == "sheetData"; s.name == "mergeCells" {
				r.readMerges()
			}
		case s.finish() == nil:
			return grid.Row{}, io.EOF
		}
	}
	if errors.Is(s.err, errTokenTooLong) {
		return grid.Row{}, grid.RowTooLarge(r.number, r.book.limits.MaxRecordBytes)
	}
	return grid.Row{}, asDamaged(r.part, s.err)
}

func (r *sheetRows) readMerges() {
	for r.xml.child(dataDepth) {
		from, to, _ := strings.Cut(r.xml.attribute("ref"), ":")
		_, first := splitReference(from)
		if _, last := splitReference(to); last > first {
			r.LastMerged = max(r.LastMerged, last)
		}
	}
}

func (r *sheetRows) readRow() {
	s := r.xml
	number, hidden := r.number+1, false
	for _, a := range s.attributes {
		switch a.name {
		case "r":
			number, _ = strconv.ParseInt(a.value, 10, 32)
		case "hidden":
			hidden = isTrue(a.value)
		}
	}
	if number <= r.number {
		s.fail(fmt.Errorf("the row after %d is out of order", r.number))
	}
	r.number, r.cells = number, r.cells[:0]
	for column := 0; s.child(rowDepth); {
		if s.name != "c" {
			continue
		}
		var cell grid.Cell
		if cell, column = r.readCell(column + 1); cell.Text == "" {
			continue
		}
		if s.fail(r.limits.addCells(number, int64(column), int64(len(cell.Text)))); s.err == nil {
			r.place(cell, column)
		}
	}
	s.fail(r.limits.endRow(len(r.cells), 1))
	if hidden && len(r.cells) > 0 {
		r.Hidden, r.LastHidden = r.Hidden+1, number
	}
}

func (r *sheetRows) place(cell grid.Cell, column int) {
	for len(r.cells) < column {
		r.cells = append(r.cells, grid.Cell{})
	}
	if r.cells[column-1].Text != "" {
		r.xml.fail(fmt.Errorf("row %d has a cell twice", r.number))
	}
	r.cells[column-1] = cell
}

// storedCell is a cell as the XML has it.
type storedCell struct {
	kind, style, value string
	hasValue, formula  bool
}

// readCell returns the cell and its column, which is the one given unless the
// cell names another.
func (r *sheetRows) readCell(column int) (grid.Cell, int) {
	s := r.xml
	var stored storedCell
	for _, a := range s.attributes {
		switch a.name {
		case "r":
			var row int64
			if column, row = splitReference(a.value); column == 0 || row != 0 && row != r.number {
				s.fail(fmt.Errorf("row %d has the cell %.20q", r.number, a.value))
			}
		case "t":
			stored.kind = a.value
		case "s":
			stored.style = a.value
		}
	}
	for s.child(cellDepth) {
		switch s.name {
		case "v":
			if text := s.text(); stored.value == "" {
				stored.value, stored.hasValue = unescape(text), true
			}
		case "is":
			stored.kind, stored.value, stored.hasValue = "inlineStr", richText(s), true
		case "f":
			stored.formula = true
		}
	}
	cell, err := r.book.interpret(&stored)
	if err != nil {
		s.fail(fmt.Errorf("row %d: %w", r.number, err))
	}
	return cell, column
}

// splitReference reads "B7". The column is 0 for a malformed one.
func splitReference(reference string) (column int, row int64) {
	i := 0
	for ; i < len(reference) && i < 4 && reference[i]|0x20-'a' < 26; i++ {
		column = column*26 + int(reference[i]|0x20-'a') + 1
	}
	for ; i < len(reference); i++ {
		if reference[i]-'0' > 9 || i > 16 {
			return 0, 0
		}
		row = row*10 + int64(reference[i]-'0')
	}
	return column, row
}

func (b *Book) interpret(stored *storedCell) (grid.Cell, error) {
	isTextFormat := func() bool {
		format, _ := b.format(stored.style)
		return format.text
	}
	if stored.hasValue && (stored.kind == "str" || stored.kind == "inlineStr") {
		return textCell(stored.value, isTextFormat), nil
	}
	value := grid.Trim(stored.value)
	switch {
	case stored.formula && (value == "" || value == "0" && b.uncalculated):
		return grid.Cell{Text: "=", Kind: grid.Unsaved}, nil
	case value == "":
		return grid.Cell{}, nil
	}
	switch stored.kind {
	case "", "n":
		format, err := b.format(stored.style)
		if err != nil {
			return grid.Cell{}, err
		}
		if stored.formula && !format.date && !format.clock {
			value = denoised(value)
		}
		return numberCell(value, format, b.date1904)
	case "s":
		index, err := strconv.Atoi(value)
		if err != nil {
			index = -1
		}
		text, err := b.sharedString(index)
		return textCell(text, isTextFormat), err
	case "b":
		return booleanCell(value)
	case "e":
		return grid.Cell{Text: value, Kind: grid.Error}, nil
	case "d":
		return isoDateCell(value), nil
	}
	return grid.Cell{}, fmt.Errorf("a cell of type %.20q cannot be read", stored.kind)
}

func booleanCell(stored string) (grid.Cell, error) {
	switch {
	case isTrue(stored):
		return grid.Cell{Text: grid.True, Kind: grid.Boolean}, nil
	case stored == "0" || strings.EqualFold(stored, "false"):
		return grid.Cell{Text: grid.False, Kind: grid.Boolean}, nil
	}
	return grid.Cell{}, errors.New("a boolean cell holds something else")
}

// format fails for a style that does not exist, since its number may be a date.
func (b *Book) format(style string) (numberFormat, error) {
	index := 0
	if style != "" {
		var err error
		if index, err = strconv.Atoi(style); err != nil {
			index = -1
		}
	}
	switch {
	case index >= 0 && index < len(b.formats):
		return b.formats[index], nil
	case index == 0:
		return numberFormat{}, nil
	}
	return numberFormat{}, errors.New("a cell names a style that does not exist")
}
