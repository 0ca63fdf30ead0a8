// Package grid holds what the file formats share: cells, rows, limits and a
// compact binary form of rows.
package grid

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Kind is the type that a workbook stores with a cell. The values are stored in
// spools and segments.
type Kind uint8

// The kinds of cell, and the form of their text.
const (
	Text       Kind = iota
	Number          // digits with an optional sign and point, padded with the zeros that are shown
	Date            // "2006-01-02", or that and " 15:04:05.999999"
	Boolean         // True or False
	Error           // such as "#N/A"
	Unsaved         // a formula with no saved result
	Scientific      // a text such as 7,70123E+12
)

// The texts of a [Boolean] cell.
const (
	True  = "TRUE"
	False = "FALSE"
)

// Cell is one cell of a row.
type Cell struct {
	Text string
	Kind Kind
}

// Blank tells whether the cell shows nothing.
func (c Cell) Blank() bool { return Trim(c.Text) == "" }

// Row is one row of a file.
type Row struct {
	// Number is the one that a spreadsheet shows.
	Number int64
	// Offset and End bound the row's bytes in the stream that it can be read from again.
	Offset, End int64
	// Multiline says that a row of delimited text has a line break in quotes.
	Multiline bool
	// LooseQuotes says that a quoted cell has quotes inside that were not doubled.
	LooseQuotes bool
	// Repeats is the number of an earlier row with the same key, where a spool records one.
	Repeats int64
	// Cells is valid until the next row is read. Its strings stay valid.
	Cells []Cell
}

// Reader yields rows, then io.EOF.
type Reader interface {
	Next() (Row, error)
}

// Blank tells whether no cell shows anything.
func Blank(cells []Cell) bool {
	for _, cell := range cells {
		if !cell.Blank() {
			return false
		}
	}
	return true
}

// Trim drops the spaces and invisible padding around a text.
func Trim(s string) string {
	if s == "" || visible(s[0]) && visible(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, padding)
}

func visible(b byte) bool { return b > ' ' && b < utf8.RuneSelf }

func padding(r rune) bool {
	switch r {
	case 0, 0x1A, '\u200B', '\u200E', '\u200F', '\u202A', '\u202C', '\u202D', '\uFEFF':
		return true
	}
	return unicode.IsSpace(r)
}

var noBreakSpaces = strings.NewReplacer("\u00A0", " ", "\u202F", " ")

// Clean gives texts that look alike the same bytes: it trims, composes accents
// and turns no-break spaces into plain ones.
func Clean(s string) string {
	s = Trim(s)
	for i := range len(s) {
		// Of the characters that start with these bytes, Latin-1 letters and
		// basic Cyrillic, none is changed. They are skipped for speed.
		if b := s[i]; b >= 0xC0 && b != 0xC3 && b != 0xD0 && b != 0xD1 {
			return norm.NFC.String(noBreakSpaces.Replace(s))
		}
	}
	return s
}
