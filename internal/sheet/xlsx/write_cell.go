package xlsx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// Other error values would make Excel call the workbook corrupt.
var errorValues = []string{"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"}

// ColumnName gives the letters of a column, counted from 1.
func ColumnName(position int) string {
	var name string
	for ; position > 0; position = (position - 1) / 26 {
		name = string(rune('A'+(position-1)%26)) + name
	}
	return name
}

func (w *Writer) writeCell(column int, cell grid.Cell) {
	switch {
	case cell.Text == "":
	case cell.Kind == grid.Number:
		w.writeNumber(column, cell.Text)
	case cell.Kind == grid.Date:
		w.writeDate(column, cell.Text)
	case cell.Kind == grid.Boolean && cell.Text == grid.True:
		w.writeValue(column, plainStyle, "b", "1")
	case cell.Kind == grid.Boolean:
		w.writeValue(column, plainStyle, "b", "0")
	case cell.Kind == grid.Error && slices.Contains(errorValues, cell.Text):
		w.writeValue(column, plainStyle, "e", cell.Text)
	case cell.Kind == grid.Error || cell.Kind == grid.Unsaved:
		w.writeValue(column, plainStyle, "e", "#N/A")
	case cell.Kind == grid.Scientific: // Not formatted as text, so that it is still seen as damage.
		w.writeText(column, cell.Text, plainStyle)
	default:
		w.writeText(column, cell.Text, textStyle)
	}
}

func (w *Writer) startCell(column, style int, kind string) {
	for len(w.letters) <= column {
		w.letters = append(w.letters, `<c r="`+ColumnName(len(w.letters)+1))
	}
	buf := strconv.AppendInt(append(w.buf, w.letters[column]...), w.row, 10)
	if style != plainStyle {
		buf = strconv.AppendInt(append(buf, `" s="`...), int64(style), 10)
	}
	if kind != "" {
		buf = append(append(buf, `" t="`...), kind...)
	}
	buf = append(buf, `">`...)
	w.buf = buf
}

func (w *Writer) writeValue(column, style int, kind, value string) {
	w.startCell(column, style, kind)
	w.buf = append(append(append(w.buf, `<v>`...), value...), `</v></c>`...)
}

// generalDigits is the most that the General format shows without rounding or
// turning to an exponent.
const generalDigits = 11

// writeNumber picks the format that shows the number as it is written.
func (w *Writer) writeNumber(column int, number string) {
	digits := strings.TrimPrefix(number, "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	shown := padding{whole: 1, fraction: min(len(fraction), maxPadding)}
	if len(whole) > 1 && whole[0] == '0' {
		shown.whole = min(len(whole), maxPadding)
	}
	style := plainStyle
	if shown.whole > 1 || len(digits) > generalDigits || len(fraction) > 1 || fraction == "0" {
		style = w.styles.padded(shown)
	}
	w.writeValue(column, style, "", number)
}

func (w *Writer) writeDate(column int, text string) {
	var buf [32]byte
	serial, ok := appendSerial(buf[:0], text)
	if !ok {
		w.writeText(column, text, textStyle)
		return
	}
	format := FormatDate
	switch {
	case len(text) > len(time.DateTime):
		format = formatSubsecond
	case len(text) > len(time.DateOnly):
		format = FormatTimestamp
	}
	w.writeValue(column, w.styles.index(format), "", string(serial))
}

func (w *Writer) writeText(column int, text string, style int) {
	if kept := cutText(text, MaxText); len(kept) < len(text) {
		if w.summary.Cut++; w.summary.Cut == 1 {
			w.summary.FirstCut = fmt.Sprintf("%s!%s%d", w.sheetName(w.summary.Sheets), ColumnName(column+1), w.row)
		}
		text = kept
	}
	w.startCell(column, style, "inlineStr")
	w.buf = append(w.buf, `<is><t`...)
	if grid.Trim(text) != text || strings.Contains(text, "\n") {
		w.buf = append(w.buf, ` xml:space="preserve"`...)
	}
	w.buf = append(appendEscaped(append(w.buf, '>'), text), `</t></is></c>`...)
}

// cutText keeps up to limit UTF-16 units, in whole characters.
func cutText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit < 0 {
			return text[:i]
		}
	}
	return text
}

func appendEscaped(buf []byte, text string) []byte {
	for i, r := range text {
		switch {
		case r == '&':
			buf = append(buf, "&amp;"...)
		case r == '<':
			buf = append(buf, "&lt;"...)
		case r == '>':
			buf = append(buf, "&gt;"...)
		case r == '"':
			buf = append(buf, "&quot;"...)
		case r == '\r':
			buf = append(buf, "&#13;"...)
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF, r == '_' && opensEscape(text[i:]):
			buf = fmt.Appendf(buf, "_x%04X_", r)
		default:
			buf = utf8.AppendRune(buf, r)
		}
	}
	return buf
}

// opensEscape does not ask for the closing underscore, which the escape of the
// next character could supply.
func opensEscape(text string) bool {
	if len(text) < escapeSize || text[1] != 'x' {
		return false
	}
	_, ok := escapeAt(text[:escapeSize-1] + "_")
	return ok
}
