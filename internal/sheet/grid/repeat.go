package grid

import (
	"encoding/binary"
	"strings"
)

// In a spool, a row whose key came before starts with this prefix and the earlier
// row's number. Neither UTF-8 nor a packed row can start so, which also stops a
// reader that does not know the prefix.
const (
	repeatPrefix = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"
	// A varint is read up to eight bytes.
	maxRepeatSize = len(repeatPrefix) + 8
)

// AppendRepeat appends what stands before a row that repeats an earlier one's key.
func AppendRepeat(buf []byte, earlier int64) []byte {
	return binary.AppendUvarint(append(buf, repeatPrefix...), uint64(earlier))
}

// RepeatReader fills in [Row.Repeats] for the reader whose window it is given.
type RepeatReader struct {
	Rows   Reader
	Window *Window
}

// Next implements [Reader].
func (r RepeatReader) Next() (Row, error) {
	w := r.Window
	for len(w.Text) < maxRepeatSize && !w.Final {
		if err := w.Grow(); err != nil {
			return Row{}, err
		}
	}
	rest, repeats := strings.CutPrefix(w.Text, repeatPrefix)
	if !repeats {
		return r.Rows.Next()
	}
	earlier, rest, ok := uvarint(rest)
	if !ok {
		return Row{}, errPacked
	}
	start := w.Offset
	w.Advance(len(w.Text) - len(rest))
	row, err := r.Rows.Next()
	row.Offset, row.Repeats = start, earlier
	return row, err
}
