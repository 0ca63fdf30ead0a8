package sheet

import (
	"reflect"
	"time"
)

// TextPage is many [TextRow]s in one string, which spares the garbage collector.
type TextPage struct {
	Text string
	// Ends has the offset past each cell, row after row, and Width the cells in a row.
	Ends  []int
	Width int
}

// PageLen counts the rows of a page, which is a slice or a *TextPage.
func PageLen(page any) int {
	if texts, ok := page.(*TextPage); ok {
		return len(texts.Ends) / texts.Width
	}
	return reflect.ValueOf(page).Len()
}

// AppendPage adds the rows of a slice or a *TextPage.
func (e *Encoder) AppendPage(buf []byte, page any) (_ []byte, err error) {
	if texts, ok := page.(*TextPage); ok {
		return e.appendTextPage(buf, texts), nil
	}
	rows := reflect.ValueOf(page)
	for i := 0; i < rows.Len() && err == nil; i++ {
		buf, err = e.Append(buf, rows.Index(i))
	}
	return buf, err
}

func (e *Encoder) appendTextPage(buf []byte, page *TextPage) []byte {
	row, start := make(TextRow, page.Width), 0
	for ends := page.Ends; len(ends) > 0; ends = ends[len(row):] {
		for i, end := range ends[:len(row)] {
			row[i], start = page.Text[start:end], end
		}
		buf = e.appendText(buf, row)
	}
	return buf
}

func (e *Encoder) appendText(buf []byte, row TextRow) []byte {
	start := len(buf)
	buf = e.cells.startRow(buf)
	for i := range e.columns {
		column := &e.columns[i]
		buf = e.appendTextCell(buf, row[column.path[0]], column.described)
	}
	return e.cells.endRow(buf, start)
}

// appendTextCell writes as text what is not of its column's type, such as "infinity".
func (e *Encoder) appendTextCell(buf []byte, text string, column *Column) []byte {
	if text == "" {
		return e.cells.text(buf, "")
	}
	switch column.Type {
	case TypeInteger, TypeDecimal:
		if last := text[len(text)-1]; last >= '0' && last <= '9' {
			e.scratch = append(e.scratch[:0], text...)
			return e.cells.number(buf, e.scratch, false)
		}
	case TypeBoolean:
		return e.cells.boolean(buf, text == "true")
	case TypeDate:
		if isISODate(text) {
			return e.cells.isoDate(buf, text)
		}
	case TypeTimestamp:
		if instant, err := time.Parse(time.RFC3339Nano, text); err == nil && column.WallClock {
			return e.wallClockCells.timestamp(buf, instant)
		} else if err == nil {
			return e.cells.timestamp(buf, instant)
		}
	}
	return e.cells.text(buf, text)
}

// isISODate checks only the form, since the entry comes from a program.
func isISODate(text string) bool {
	if len(text) != len(time.DateOnly) || text[4] != '-' || text[7] != '-' {
		return false
	}
	for _, i := range [...]int{0, 1, 2, 3, 5, 6, 8, 9} {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}
