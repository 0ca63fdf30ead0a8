package delimited

import (
	"strings"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
)

const (
	// ByteOrderMark makes Excel read a file as UTF-8.
	ByteOrderMark = "\uFEFF"
	// LineEnd ends each row that is written.
	LineEnd = "\r\n"
)

// A spreadsheet in another locale may split a row on any of these.
var separates = [256]bool{',': true, ';': true, '\t': true}

// The classes of byte that make a cell worth a closer look.
const (
	special = 1 << iota
	notASCII
)

var classOf = func() (classes [256]byte) {
	for _, b := range ",;\t|\"\r\n" {
		classes[b] = special
	}
	for b := utf8.RuneSelf; b < len(classes); b++ {
		classes[b] = notASCII
	}
	return classes
}()

// AppendText appends a cell that no spreadsheet takes for a formula, and no
// import for a value that a spreadsheet has damaged.
func AppendText(buf []byte, text string, delimiter byte) []byte {
	if needsGuard(text) {
		text = "'" + text
	}
	return AppendCell(buf, text, delimiter)
}

// AppendCell appends a cell as it is, in quotes where it needs them.
func AppendCell(buf []byte, text string, delimiter byte) []byte {
	var classes byte
	for i := range len(text) {
		classes |= classOf[text[i]]
	}
	quote := (classes&special != 0 || classOf[delimiter] != special) && needsQuotes(text, delimiter)
	if classes&notASCII != 0 && !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	if !quote {
		return append(buf, text...)
	}
	buf = append(buf, '"')
	buf = append(buf, strings.ReplaceAll(text, `"`, `""`)...)
	return append(buf, '"')
}

func needsQuotes(text string, delimiter byte) bool {
	for i := range len(text) {
		if b := text[i]; b == delimiter || b == '"' || b == '\n' || b == '\r' || separates[b] && formulaLike(text[i+1:min(len(text), i+16)]) {
			return true
		}
	}
	return false
}

// AppendHeader appends a whole row of texts.
func AppendHeader(buf []byte, titles []string, delimiter byte) []byte {
	for i, title := range titles {
		if i > 0 {
			buf = append(buf, delimiter)
		}
		buf = AppendText(buf, title, delimiter)
	}
	return append(buf, LineEnd...)
}

// Unguard undoes what writers do to keep a spreadsheet from interpreting a
// trimmed cell: the apostrophe of [AppendText], and ="007" around digits.
func Unguard(text string) string {
	switch {
	case len(text) < 2:
	case text[0] == '\'' && needsGuard(text[1:]):
		return text[1:]
	case text[0] == '=':
		digits, opens := strings.CutPrefix(text, `="`)
		digits, closes := strings.CutSuffix(digits, `"`)
		if opens && closes && strings.Trim(digits, "0123456789") == "" {
			return digits
		}
	}
	return text
}

func needsGuard(text string) bool {
	return formulaLike(text) || value.KindOf(withoutApostrophes(text)) != grid.Text
}

func withoutApostrophes(text string) string {
	for text = grid.Trim(text); strings.HasPrefix(text, "'"); {
		text = grid.Trim(text[1:])
	}
	return text
}

// formulaLike looks past apostrophes, so that a text which only looks guarded
// gets a guard too, and comes back whole.
func formulaLike(text string) bool {
	if text == "" || text[0] > '@' && text[0] < utf8.RuneSelf || text[0]-'0' <= 9 {
		return false
	}
	switch first, _ := utf8.DecodeRuneInString(withoutApostrophes(text)); first {
	case '=', '+', '-', '@', '＝', '＋', '－', '＠':
		return true
	}
	return false
}
