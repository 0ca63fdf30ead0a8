package sheet

import (
	"bufio"
	"io"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/sheet/delimited"
	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/value"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// rowWriter is a file being written, in either format.
type rowWriter interface {
	Write(cells []grid.Cell) error
	Close() (xlsx.Summary, error)
}

// csvCopier writes cells that were read from delimited text.
type csvCopier struct {
	w         *bufio.Writer
	delimiter byte
}

func newCSVCopier(w io.Writer, header []string, delimiter byte, marked bool) *csvCopier {
	c := &csvCopier{w: bufio.NewWriterSize(w, 64<<10), delimiter: delimiter}
	var start []byte
	if marked {
		start = []byte(delimited.ByteOrderMark)
	}
	_, _ = c.w.Write(delimited.AppendHeader(start, header, delimiter)) // The next call reports it.
	return c
}

func (c *csvCopier) Write(cells []grid.Cell) error {
	buf := c.w.AvailableBuffer()
	for i, cell := range cells {
		if i > 0 {
			buf = append(buf, c.delimiter)
		}
		switch text := grid.Trim(cell.Text); {
		// A guard would make a damaged cell pass for text in the next upload.
		case strings.HasPrefix(text, "-") && value.IsNumber(text), value.KindOf(text) != grid.Text:
			buf = delimited.AppendCell(buf, cell.Text, c.delimiter)
		case delimited.Unguard(text) != text:
			buf = delimited.AppendText(buf, delimited.Unguard(text), c.delimiter)
		default:
			buf = delimited.AppendText(buf, cell.Text, c.delimiter)
		}
	}
	_, err := c.w.Write(append(buf, delimited.LineEnd...))
	return err
}

func (c *csvCopier) Close() (xlsx.Summary, error) { return xlsx.Summary{}, c.w.Flush() }

var defaultSheetName = tasks.Text{"en": "Data", "es": "Datos", "ru": "Данные"}
