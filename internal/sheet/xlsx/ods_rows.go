package xlsx

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// maxODSRows is the most that LibreOffice holds.
const maxODSRows = 1 << 24

// odsRows reads a sheet of an OpenDocument spreadsheet. That format stores equal
// neighbours once, with a count, so a few bytes can stand for millions of cells.
type odsRows struct {
	Appearance
	book *Book
	xml  *scanner
	// columnStyles has the default cell style of each column within the limit.
	columnStyles []string

	number int64
	cells  []grid.Cell
	// copies is how many more times cells is to be yielded.
	copies int64
	limits rowLimits
}

func (r *odsRows) Next() (grid.Row, error) {
	s := r.xml
	for r.copies == 0 && s.within(odsTableDepth) {
		switch s.name {
		case "table-row":
			r.readRow()
		case "table-column":
			style, room := s.attribute("default-cell-style-name"), r.book.limits.MaxColumns+grid.SpareColumns-len(r.columnStyles)
			if _, known := r.book.ods.styles.cells[style]; !known {
				style = ""
			}
			for range min(r.count("number-columns-repeated"), int64(room)) {
				r.columnStyles = append(r.columnStyles, style)
			}
		case "shapes":
			s.skip()
		}
	}
	switch {
	case errors.Is(s.err, errTokenTooLong):
		return grid.Row{}, grid.RowTooLarge(r.number+1, r.book.limits.MaxRecordBytes)
	case s.err != nil:
		return grid.Row{}, asDamaged(odsContent, s.err)
	case r.copies == 0:
		return grid.Row{}, io.EOF // Opening the book has checked the rest of the part.
	}
	r.copies, r.number = r.copies-1, r.number+1
	return grid.Row{Number: r.number, Cells: r.cells}, nil
}

// count reads an attribute that says how many there are of something.
func (r *odsRows) count(name string) int64 {
	text := r.xml.attribute(name)
	if text == "" {
		return 1
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || n < 1 {
		r.xml.fail(fmt.Errorf("%s is %.20q", name, text))
		return 1
	}
	return n
}

func (r *odsRows) readRow() {
	s := r.xml
	copies, visibility, rowStyle := r.count("number-rows-repeated"), s.attribute("visibility"), s.attribute("default-cell-style-name")
	r.cells = r.cells[:0]
	var column int64
	for depth := s.depth(); s.child(depth); {
		if s.name != "table-cell" && s.name != "covered-table-cell" {
			continue
		}
		width, style := r.count("number-columns-repeated"), rowStyle
		if style == "" && column < int64(len(r.columnStyles)) {
			style = r.columnStyles[column]
		}
		var cell grid.Cell
		if s.name == "table-cell" {
			if height := r.count("number-rows-spanned"); height > 1 {
				r.LastMerged = max(r.LastMerged, r.number+height)
			}
			cell = r.readCell(style)
		}
		if column += width; cell.Text == "" {
			continue
		}
		if s.fail(r.limits.addCells(r.number+1, column, width*int64(len(cell.Text)))); s.err == nil {
			r.cells = append(r.cells, make([]grid.Cell, int(column-width)-len(r.cells))...)
			for range width {
				r.cells = append(r.cells, cell)
			}
		}
	}
	if len(r.cells) == 0 {
		r.number += copies
		return
	}
	if r.copies = copies; visibility != "" && visibility != "visible" {
		r.Hidden, r.LastHidden = r.Hidden+copies, r.number+copies
	}
	if r.number+copies > maxODSRows {
		s.fail(errors.New("it has more rows than a sheet holds"))
	}
	s.fail(r.limits.endRow(len(r.cells), copies))
}

func (r *odsRows) readCell(style string) grid.Cell {
	s := r.xml
	var kind, stored string
	formula := false
	for _, a := range s.attributes {
		switch localName(a.name) {
		case "value-type":
			// LibreOffice adds a second attribute of this name, and only that one tells an error.
			if kind == "" || a.value == "error" {
				kind = a.value
			}
		case "value", "date-value", "time-value", "boolean-value", "string-value":
			stored = s.decode(a.value, true)
		case "formula":
			formula = true
		case "style-name":
			style = a.value
		}
	}
	shown, hasText := r.readParagraphs()
	if formula && stored == "" && !hasText {
		return grid.Cell{Text: "=", Kind: grid.Unsaved}
	}
	if formula && kind != "string" && kind != "date" && kind != "time" {
		stored = denoised(stored)
	}
	cell, err := odsCell(kind, stored, shown, r.book.ods.styles.format(style))
	if err != nil {
		s.fail(fmt.Errorf("row %d: %w", r.number+1, err))
	}
	return cell
}

// readParagraphs reads a cell to its end, and leaves out its comments and drawings.
func (r *odsRows) readParagraphs() (text string, found bool) {
	s := r.xml
	var all joiner
	for depth := s.depth(); s.child(depth); {
		if s.name != "p" && s.name != "h" {
			continue
		}
		if found {
			s.join(&all, "\n")
		}
		for found = true; s.depth() > depth && s.err == nil; {
			switch token := s.next(); {
			case token == characters || token == cdata:
				s.join(&all, s.decode(s.raw, token == characters))
			case token != startTag:
			case s.name == "s":
				s.join(&all, strings.Repeat(" ", int(min(r.count("c"), int64(s.maxToken)))))
			case s.name == "tab":
				s.join(&all, "\t")
			case s.name == "line-break":
				s.join(&all, "\n")
			case s.name == "annotation":
				s.skip()
			}
		}
	}
	return all.String(), found
}

func odsCell(kind, stored, shown string, format numberFormat) (grid.Cell, error) {
	switch kind {
	case "", "string", "void":
		if stored != "" {
			shown = stored
		}
		return textCell(shown, func() bool { return format.text }), nil
	case "error":
		if shown == "" {
			shown = "#N/A"
		}
		return grid.Cell{Text: shown, Kind: grid.Error}, nil
	case "float", "currency", "percentage":
		return numberCell(stored, format, false)
	case "boolean":
		return booleanCell(stored)
	case "date":
		// LibreOffice cuts a time to hundredths, so one that falls a hair short of its second ends in .99.
		if strings.HasSuffix(stored, ".99") {
			stored += "99999"
		}
		return isoDateCell(stored), nil
	case "time":
		// PT15H04M05S is 15h04m05s.
		d, err := time.ParseDuration(strings.ToLower(strings.Replace(stored, "PT", "", 1)))
		if err != nil || d < 0 || d > math.MaxInt64/2 {
			return grid.Cell{Text: shown}, nil //nolint:nilerr // No column reads a duration, so what is shown will do.
		}
		return clockCell(int64(d.Round(time.Second) / time.Second)), nil
	}
	return grid.Cell{}, fmt.Errorf("a cell of type %.20q cannot be read", kind)
}
