package sheet

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

type spoolWriter struct {
	w    *bufio.Writer
	size int64
}

func newSpoolWriter(w io.Writer) *spoolWriter { return &spoolWriter{w: bufio.NewWriterSize(w, 32<<10)} }

func (s *spoolWriter) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	if s.size += int64(n); err != nil {
		return n, fmt.Errorf("write the spool: %w", err)
	}
	return n, nil
}

func (s *spoolWriter) flush() error {
	if err := s.w.Flush(); err != nil {
		return fmt.Errorf("write the spool: %w", err)
	}
	return nil
}

// lazyScratch is a temporary file that is made when it is first written to.
type lazyScratch struct{ file *grid.Scratch }

func (l *lazyScratch) Write(p []byte) (n int, err error) {
	if l.file == nil {
		if l.file, err = grid.NewScratch(); err != nil {
			return 0, err
		}
	}
	return l.file.Write(p)
}

func (l *lazyScratch) open(offset int64) (io.ReadCloser, error) {
	if l.file == nil {
		return io.NopCloser(strings.NewReader("")), nil
	}
	return io.NopCloser(io.NewSectionReader(l.file, offset, math.MaxInt64-offset)), nil
}

func (l *lazyScratch) Close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
