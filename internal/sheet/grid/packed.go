package grid

import (
	"encoding/binary"
	"errors"
	"io"
)

// A packed row is its number, then each cell as (length+1, kind, text), then a
// zero. Numbers are unsigned varints.

var errPacked = errors.New("stored rows are cut short or corrupt")

// AppendRow packs a row.
func AppendRow(buf []byte, number int64, cells []Cell) []byte {
	buf = StartRow(buf, number)
	for _, cell := range cells {
		buf = AppendCell(buf, cell.Kind, cell.Text)
	}
	return EndRow(buf)
}

// StartRow begins to pack a row cell by cell.
func StartRow(buf []byte, number int64) []byte { return binary.AppendUvarint(buf, uint64(number)) }

// AppendCell packs a cell of the row that was started.
func AppendCell[T string | []byte](buf []byte, kind Kind, text T) []byte {
	buf = binary.AppendUvarint(buf, uint64(len(text))+1)
	return append(append(buf, byte(kind)), text...)
}

// EndRow finishes the row that was started.
func EndRow(buf []byte) []byte { return append(buf, 0) }

// PackedReader reads the rows of [AppendRow].
type PackedReader struct {
	window Window
	cells  []Cell
}

// NewPackedReader reads r, which is at the start of a row and at offset in its stream.
func NewPackedReader(r io.Reader, offset int64) *PackedReader {
	return &PackedReader{window: NewWindow(r, offset)}
}

// Next implements [Reader].
func (p *PackedReader) Next() (Row, error) {
	w := &p.window
	for {
		if number, size := p.unpack(w.Text); size > 0 {
			row := Row{Number: number, Offset: w.Offset, End: w.Offset + int64(size), Cells: p.cells}
			w.Advance(size)
			return row, nil
		}
		switch {
		case w.Final && w.Text == "":
			return Row{}, io.EOF
		case w.Final:
			return Row{}, errPacked
		}
		if err := w.Grow(); err != nil {
			return Row{}, err
		}
	}
}

// unpack returns size 0 where s does not hold a whole row.
func (p *PackedReader) unpack(s string) (number int64, size int) {
	p.cells = p.cells[:0]
	number, rest, ok := uvarint(s)
	for ok {
		var length int64
		length, rest, ok = uvarint(rest)
		if !ok || length > int64(len(rest)) {
			break
		}
		if length == 0 {
			return number, len(s) - len(rest)
		}
		p.cells = append(p.cells, Cell{Kind: Kind(rest[0]), Text: rest[1:length]})
		rest = rest[length:]
	}
	return 0, 0
}

func uvarint(s string) (n int64, rest string, ok bool) {
	for i := range min(len(s), 8) {
		n |= int64(s[i]&0x7F) << (7 * i)
		if s[i] < 0x80 {
			return n, s[i+1:], true
		}
	}
	return 0, "", false
}

// Window is for a [RepeatReader].
func (p *PackedReader) Window() *Window { return &p.window }
