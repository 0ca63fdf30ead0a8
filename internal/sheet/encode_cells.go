package sheet

import (
	"bytes"
	"slices"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
)

// A segment of a CSV is its rows as they will stand in the file, in UTF-8.
// Each cell is followed by the delimiter, and the last of these is taken back.
type delimitedCells struct {
	delimiter, mark byte
	// words spell false and true.
	words [2]string
	// dateLayout is empty for ISO 8601, which every spreadsheet reads.
	dateLayout string
	// forPrograms writes timestamps as RFC 3339.
	forPrograms bool
	// markUnclear says that the delimiter does not imply the decimal mark to a reader.
	markUnclear bool
	oneColumn   bool
	zone        *time.Location
}

// A spreadsheet takes only the words of its own language for booleans.
var booleanWords = map[string][2]string{"es": {"FALSO", "VERDADERO"}, "ru": {"ЛОЖЬ", "ИСТИНА"}}

var dateLayouts = map[string]string{value.DMY: "02/01/2006", value.MDY: "01/02/2006"}

func newDelimitedCells(l *Layout, zone *time.Location) *delimitedCells {
	words, known := booleanWords[l.Language]
	if !known {
		words = [2]string{"false", "true"}
	}
	return &delimitedCells{
		delimiter: parseDelimiter(l.Delimiter), mark: l.Decimal[0], words: words,
		dateLayout: dateLayouts[l.DateOrder], forPrograms: l.Language == "" && l.DateOrder == "", zone: zone,
		markUnclear: len(l.Columns) == 1 || markOfDelimiter[l.Delimiter] != l.Decimal, oneColumn: len(l.Columns) == 1,
	}
}

func (c *delimitedCells) startRow(buf []byte) []byte { return buf }

func (c *delimitedCells) endRow(buf []byte, start int) []byte {
	buf = buf[:len(buf)-1]
	// A lone column shows no delimiter, so a reader may take either of the usual ones.
	if row := buf[start:]; c.oneColumn && (len(row) == 0 || row[0] != '"' && bytes.ContainsAny(row, ",;")) {
		buf = append(slices.Insert(buf, start, '"'), '"')
	}
	return append(buf, delimited.LineEnd...)
}

func (c *delimitedCells) text(buf []byte, text string) []byte {
	return append(delimited.AppendText(buf, text, c.delimiter), c.delimiter)
}

// finish ends the number or date at buf[start:], quoting it if it holds the delimiter.
func (c *delimitedCells) finish(buf []byte, start int) []byte {
	if bytes.IndexByte(buf[start:], c.delimiter) >= 0 {
		buf = delimited.AppendCell(buf[:start], string(buf[start:]), c.delimiter)
	}
	return append(buf, c.delimiter)
}

func (c *delimitedCells) number(buf, digits []byte, _ bool) []byte {
	// 1.1250 cannot be taken for a thousand, as 1.125 can.
	if c.markUnclear && value.ReadNumber(string(digits)).Evidence == value.TwoWays {
		digits = append(digits, '0')
	}
	return c.finish(append(buf, withMark(digits, c.mark)...), len(buf))
}

func withMark(digits []byte, mark byte) []byte {
	if point := bytes.IndexByte(digits, '.'); point >= 0 {
		digits[point] = mark
	}
	return digits
}

func (c *delimitedCells) boolean(buf []byte, truth bool) []byte {
	word := c.words[0]
	if truth {
		word = c.words[1]
	}
	return append(append(buf, word...), c.delimiter)
}

func (c *delimitedCells) date(buf []byte, t time.Time) []byte {
	if c.dateLayout == "" {
		return append(grid.AppendDate(buf, t), c.delimiter)
	}
	return c.finish(t.AppendFormat(buf, c.dateLayout), len(buf))
}

func (c *delimitedCells) isoDate(buf []byte, day string) []byte {
	if c.dateLayout == "" {
		return append(append(buf, day...), c.delimiter)
	}
	t, err := time.Parse(time.DateOnly, day)
	if err != nil {
		return c.text(buf, day)
	}
	return c.date(buf, t)
}

func (c *delimitedCells) timestamp(buf []byte, t time.Time) []byte {
	switch t = t.In(c.zone); {
	case c.forPrograms || !wallClockSuffices(t):
		return c.finish(appendInstant(buf, t), len(buf))
	case c.dateLayout == "":
		return c.finish(grid.AppendDateTime(buf, t), len(buf))
	}
	return c.finish(t.AppendFormat(buf, c.dateLayout+" 15:04:05.999999999"), len(buf))
}

// wallClockSuffices is false in the hour that clocks repeat, for the instant
// that the time alone would not be read as.
func wallClockSuffices(t time.Time) bool { return value.FromWall(t, t.Location()).Equal(t) }

// appendInstant appends RFC 3339, which cannot tell the seconds of an old zone's offset.
func appendInstant(buf []byte, t time.Time) []byte {
	if _, offset := t.Zone(); offset%60 != 0 {
		t = t.UTC()
	}
	return t.AppendFormat(buf, time.RFC3339Nano)
}

// A segment of a workbook is packed rows, which get their numbers when they are assembled.
type packedCells struct {
	mark    byte
	zone    *time.Location
	scratch []byte
}

func (c *packedCells) startRow(buf []byte) []byte { return grid.StartRow(buf, 0) }

func (c *packedCells) endRow(buf []byte, _ int) []byte { return grid.EndRow(buf) }

func (c *packedCells) text(buf []byte, text string) []byte {
	return grid.AppendCell(buf, grid.Text, text)
}

// number writes as text what a spreadsheet would round.
func (c *packedCells) number(buf, digits []byte, float bool) []byte {
	significant := digits
	if bytes.IndexByte(digits, '.') >= 0 {
		significant = bytes.TrimRight(digits, "0")
	}
	significant = bytes.TrimLeft(significant, "-0.")
	const longestExact = 100 // Well inside a float's range.
	if !float && len(digits) > xlsx.ExactDigits &&
		(len(significant)-bytes.Count(significant, []byte(".")) > xlsx.ExactDigits || len(digits) > longestExact || value.RoundedDigits(string(digits))) {
		return grid.AppendCell(buf, grid.Text, withMark(digits, c.mark))
	}
	return grid.AppendCell(buf, grid.Number, digits)
}

func (c *packedCells) boolean(buf []byte, truth bool) []byte {
	if truth {
		return grid.AppendCell(buf, grid.Boolean, grid.True)
	}
	return grid.AppendCell(buf, grid.Boolean, grid.False)
}

func (c *packedCells) date(buf []byte, t time.Time) []byte {
	c.scratch = grid.AppendDate(c.scratch[:0], t)
	return grid.AppendCell(buf, grid.Date, c.scratch)
}

func (c *packedCells) isoDate(buf []byte, day string) []byte {
	return grid.AppendCell(buf, grid.Date, day)
}

func (c *packedCells) timestamp(buf []byte, t time.Time) []byte {
	if t = t.In(c.zone); !wallClockSuffices(t) {
		return grid.AppendCell(buf, grid.Text, appendInstant(c.scratch[:0], t))
	}
	c.scratch = grid.AppendDateTime(c.scratch[:0], t)
	return grid.AppendCell(buf, grid.Date, c.scratch)
}
