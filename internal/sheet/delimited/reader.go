// Package delimited reads and writes CSV and its kin.
//
// It stands in for encoding/csv, which cannot end lines at a bare CR, bound a
// record, count blank rows, or keep an inch mark while refusing an open quote.
package delimited

import (
	"encoding/binary"
	"io"
	"math/bits"
	"strings"
	"unicode/utf8"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// Config says how to read a stream of UTF-8.
type Config struct {
	Delimiter byte
	// Offset, Row and Line tell where the stream starts in its file.
	Offset, Row, Line int64
	// MaxRecordBytes and MaxColumns bound a row.
	MaxRecordBytes, MaxColumns int
	// Transcoded makes U+FFFD an error: it is what a decoder leaves of bad bytes.
	Transcoded bool
}

// Reader yields every row of a stream, blank ones too. What is wrong with the
// text is a *tasks.Failure.
type Reader struct {
	config    Config
	window    grid.Window
	row, line int64
	cells     []grid.Cell
	// breaks counts the line ends inside the current record's quotes.
	breaks int64
	// openQuote says that the window ended inside quotes.
	openQuote   bool
	looseQuotes bool
}

// NewReader reads r, which must be at the start of a row.
func NewReader(r io.Reader, config Config) *Reader {
	return &Reader{config: config, window: grid.NewWindow(r, config.Offset), row: config.Row, line: config.Line}
}

// Window is for a [grid.RepeatReader].
func (r *Reader) Window() *grid.Window { return &r.window }

// Next implements [grid.Reader].
func (r *Reader) Next() (grid.Row, error) {
	w := &r.window
	for {
		if w.Final && w.Text == "" {
			return grid.Row{}, io.EOF
		}
		size, err := r.split(w.Text, w.Final)
		switch {
		case err != nil:
			return grid.Row{}, err
		case size > 0:
			return r.take(size)
		case r.openQuote && w.Final:
			return grid.Row{}, UnclosedQuote(r.line + r.breaks)
		case len(w.Text)-len("\r") > r.config.MaxRecordBytes:
			if r.openQuote {
				return grid.Row{}, endlessQuote(r.line+r.breaks, r.config.MaxRecordBytes)
			}
			return grid.Row{}, grid.RowTooLarge(r.row, r.config.MaxRecordBytes)
		}
		if err := w.Grow(); err != nil {
			return grid.Row{}, err
		}
	}
}

// take checks and consumes the record that split found.
func (r *Reader) take(size int) (grid.Row, error) {
	w := &r.window
	record := w.Text[:size]
	if size > r.config.MaxRecordBytes && len(strings.TrimRight(record, "\r\n")) > r.config.MaxRecordBytes {
		return grid.Row{}, grid.RowTooLarge(r.row, r.config.MaxRecordBytes)
	}
	if !utf8.ValidString(record) || r.config.Transcoded && strings.Contains(record, "\uFFFD") {
		before := record[:strings.IndexRune(record, utf8.RuneError)]
		return grid.Row{}, BadEncoding(r.line + countBreaks(before))
	}
	row := grid.Row{Number: r.row, Offset: w.Offset, End: w.Offset + int64(size), Multiline: r.breaks > 0, LooseQuotes: r.looseQuotes, Cells: r.cells}
	w.Advance(size)
	r.row++
	r.line += r.breaks + 1
	return row, nil
}

// split fills r.cells from the first record of s and returns its size with its
// line end, or 0 where s does not hold all of it.
func (r *Reader) split(s string, final bool) (int, error) {
	r.cells, r.breaks, r.openQuote, r.looseQuotes = r.cells[:0], 0, false, false
	for start := 0; ; {
		end := start
		for end < len(s) && s[end] == ' ' {
			end++
		}
		var text string
		if end < len(s) && s[end] == '"' {
			var err error
			if text, end, err = r.quoted(s, end, final); err != nil || r.openQuote {
				return 0, err
			}
		} else {
			end = r.nextStop(s, end)
			text = s[start:end]
		}
		if end == len(s) && !final {
			return 0, nil
		}
		if len(r.cells)-grid.SpareColumns < r.config.MaxColumns {
			r.cells = append(r.cells, grid.Cell{Text: text})
		} else if grid.Trim(text) != "" {
			return 0, grid.TooManyColumns(r.row, r.config.MaxColumns)
		}
		switch {
		case end == len(s):
			return end, nil
		case s[end] == r.config.Delimiter:
			start = end + 1
		case s[end] == '\r' && end+1 == len(s) && !final:
			return 0, nil
		case strings.HasPrefix(s[end:], "\r\n"):
			return end + 2, nil
		default:
			return end + 1, nil
		}
	}
}

// nextStop finds the next delimiter or line end. It tests eight bytes at a time,
// since this is where reading spends most of its time.
func (r *Reader) nextStop(s string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	delimiter := r.config.Delimiter
	for ; i+8 <= len(s); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		// Each of these has a zero byte where the word has that stop.
		a, b, c := word^ones*uint64(delimiter), word^ones*'\n', word^ones*'\r'
		if found := ((a-ones)&^a | (b-ones)&^b | (c-ones)&^c) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] != delimiter && s[i] != '\n' && s[i] != '\r' {
		i++
	}
	return i
}

// quoted reads the cell whose opening quote is s[open], and returns where it ends.
func (r *Reader) quoted(s string, open int, final bool) (text string, end int, err error) {
	closing, doubled := open+1, false
	for {
		n := strings.IndexByte(s[closing:], '"')
		if n < 0 {
			r.openQuote = true
			return "", 0, nil
		}
		closing += n
		if !strings.HasPrefix(s[closing:], `""`) {
			break
		}
		closing, doubled = closing+2, true
	}
	text, end = s[open+1:closing], r.nextStop(s, closing+1)
	if end == len(s) && !final {
		return "", end, nil
	}
	if after := grid.Trim(s[closing+1 : end]); after != "" {
		// This may be a quote left open, which has swallowed cells or rows. Where
		// the cell ends in a quote, the caller can tell by the row's width.
		r.looseQuotes = r.looseQuotes || strings.HasSuffix(after, `"`)
		switch {
		case strings.HasSuffix(after, `"`) && countBreaks(text) == 0:
			return unwrap(grid.Trim(s[open:end])), end, nil
		case r.nextStop(text, 0) < len(text):
			return "", 0, UnclosedQuote(r.line + r.breaks)
		}
		// `"Acme" Ltd` can only be a text that starts with a quote.
		return s[open:end], end, nil
	}
	r.breaks += countBreaks(text)
	if doubled {
		text = strings.ReplaceAll(text, `""`, `"`)
	}
	return text, end, nil
}

// unwrap takes the outer quotes off a cell whose inner ones are not doubled.
func unwrap(cell string) string {
	inner := cell[1 : len(cell)-1]
	quotes, first, last := strings.Count(inner, `"`), strings.IndexByte(inner, '"'), strings.LastIndexByte(inner, '"')
	switch {
	case quotes == strings.Count(inner, `\"`):
		return strings.ReplaceAll(inner, `\"`, `"`)
	case last < 1 || inner[last-1] != ' ':
		return inner
	case quotes%2 == 1: // In `"Acme "Sol"`, the last quote closes both.
		return cell[1:]
	case first > 0 && inner[first-1] != ' ': // In `"Luz" and "Sol"`, they belong to the words.
		return cell
	}
	return inner
}

func countBreaks(s string) int64 {
	n := strings.Count(s, "\n")
	if returns := strings.Count(s, "\r"); returns > 0 {
		n += returns - strings.Count(s, "\r\n")
	}
	return int64(n)
}
