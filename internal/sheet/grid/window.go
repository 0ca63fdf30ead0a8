package grid

import (
	"io"
	"strings"
)

const (
	firstChunk = 4 << 10
	// With the rest of the chunk before, it still fits 64 KiB.
	fullChunk = 63 << 10
)

// Window is the unread part of a stream, held as a string so that a parser's
// cells can be substrings: one allocation serves a whole chunk of rows.
type Window struct {
	Text string
	// Offset is the place of Text in the stream.
	Offset int64
	// Final says that Text reaches the end of the stream.
	Final bool

	r   io.Reader
	buf []byte
	err error
}

// NewWindow reads r, which is at offset in its stream.
func NewWindow(r io.Reader, offset int64) Window { return Window{r: r, Offset: offset} }

// Advance consumes n bytes.
func (w *Window) Advance(n int) {
	w.Text = w.Text[n:]
	w.Offset += int64(n)
}

// Grow lengthens Text or sets Final. It at least doubles Text, which keeps a
// parser that starts its token over linear.
func (w *Window) Grow() error {
	if w.err != nil {
		return w.err
	}
	if size := max(firstChunk, min(2*len(w.buf), fullChunk), len(w.Text)); size > len(w.buf) {
		w.buf = make([]byte, size)
	}
	var (
		filled, n int
		err       error
	)
	// Not io.ReadFull, which would confuse the reader's own io.ErrUnexpectedEOF with the end.
	for filled < len(w.buf) && err == nil {
		n, err = w.r.Read(w.buf[filled:])
		filled += n
	}
	var text strings.Builder
	text.Grow(len(w.Text) + filled)
	text.WriteString(w.Text)
	text.Write(w.buf[:filled])
	w.Text = text.String()
	if err == io.EOF {
		w.Final = true
	} else {
		w.err = err
	}
	return nil
}
