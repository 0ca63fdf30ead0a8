package xlsx

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/klauspost/compress/flate"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
)

// What a worksheet can hold.
const (
	MaxRows    = 1 << 20
	MaxColumns = 1 << 14
	// MaxText counts UTF-16 units.
	MaxText = 32767
	// A larger sheet needs ZIP64, and Excel calls the form that archive/zip streams
	// corrupt. The margin is for the sheet's closing tags.
	maxSheetBytes = 1<<32 - 16<<20
)

const (
	// Column widths are fitted to the first rows, which wait in memory.
	sampleRows  = 200
	sampleBytes = 1 << 20
	flushBytes  = 64 << 10
	minWidth    = 10
	maxWidth    = 60
)

// Table describes what a [Writer] writes.
type Table struct {
	// Name is the first sheet's.
	Name string
	// Header is bold, frozen and repeated on each sheet. It may be empty.
	Header []string
	// Inputs prepares the columns for typing.
	Inputs []Input
}

// Input says what is to be typed in a column.
type Input struct {
	// Format is one of the Format constants, or empty.
	Format string
	// Choices are offered in a drop-down list.
	Choices []string
}

// Summary tells what a workbook could not hold as it was given.
type Summary struct {
	Sheets int
	// Cut counts the texts that were cut to [MaxText], and FirstCut names the
	// first one's cell.
	Cut      int64
	FirstCut string
}

// Writer streams rows into a workbook in constant memory, and starts another
// sheet when one is full.
type Writer struct {
	table   Table
	archive *zip.Writer
	styles  styles
	summary Summary
	err     error

	sample     [][]grid.Cell
	sampleSize int
	widths     []int

	part io.Writer
	buf  []byte
	row  int64
	// written counts the bytes of the current part that have left buf.
	written           int64
	maxRows, maxBytes int64
	letters           []string
}

// NewWriter starts a workbook, which is whole only after Close.
func NewWriter(w io.Writer, table Table) *Writer {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 3) })
	writer := &Writer{table: table, archive: archive, maxRows: MaxRows, maxBytes: maxSheetBytes}
	for column, title := range table.Header {
		writer.fit(column, title)
	}
	for column, input := range table.Inputs {
		writer.fit(column, input.Format)
	}
	return writer
}

// Write adds a row.
func (w *Writer) Write(cells []grid.Cell) error {
	if len(cells) > MaxColumns {
		return fmt.Errorf("a worksheet holds %d columns, and the row has %d", MaxColumns, len(cells))
	}
	if w.summary.Sheets > 0 {
		w.writeRow(cells)
		return w.err
	}
	for column, cell := range cells {
		w.fit(column, cell.Text)
		w.sampleSize += len(cell.Text) + 1
	}
	if w.sample = append(w.sample, slices.Clone(cells)); len(w.sample) == sampleRows || w.sampleSize > sampleBytes {
		w.writeSample()
	}
	return w.err
}

// Close finishes the workbook.
func (w *Writer) Close() (Summary, error) {
	if w.summary.Sheets == 0 {
		w.writeSample()
	}
	w.endSheet()
	w.writeIndex()
	if w.err == nil {
		w.err = w.archive.Close()
	}
	return w.summary, w.err
}

func (w *Writer) fit(column int, text string) {
	for len(w.widths) <= column {
		w.widths = append(w.widths, minWidth)
	}
	w.widths[column] = min(max(w.widths[column], utf8.RuneCountInString(text)*11/10+3), maxWidth)
}

func (w *Writer) writeSample() {
	w.startSheet()
	for _, cells := range w.sample {
		w.writeRow(cells)
	}
	w.sample = nil
}

func (w *Writer) startSheet() {
	w.summary.Sheets++
	w.row = 0
	w.startPart(fmt.Sprintf("xl/worksheets/sheet%d.xml", w.summary.Sheets))
	w.printf(`<worksheet xmlns="%s">`, mainNamespace)
	if len(w.table.Header) > 0 {
		w.printf(`<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`)
	}
	if len(w.widths) > 0 {
		w.printf(`<cols>`)
		for column, width := range w.widths {
			style := plainStyle
			if column < len(w.table.Inputs) {
				style = w.styles.index(w.table.Inputs[column].Format)
			}
			w.printf(`<col min="%d" max="%[1]d" width="%d" style="%d" customWidth="1"/>`, column+1, width, style)
		}
		w.printf(`</cols>`)
	}
	w.printf(`<sheetData>`)
	if len(w.table.Header) > 0 {
		w.startRow()
		for column, title := range w.table.Header {
			w.writeText(column, title, headerStyle)
		}
		w.printf(`</row>`)
	}
}

func (w *Writer) endSheet() {
	w.printf(`</sheetData>`)
	w.writeDropDowns()
	w.printf(`</worksheet>`)
}

func (w *Writer) startRow() {
	w.row++
	w.buf = append(strconv.AppendInt(append(w.buf, `<row r="`...), w.row, 10), `">`...)
}

func (w *Writer) writeRow(cells []grid.Cell) {
	start, summary := len(w.buf), w.summary
	w.appendRow(cells)
	if w.row > w.maxRows || w.written+int64(len(w.buf)) > w.maxBytes {
		w.buf, w.summary = w.buf[:start], summary
		w.endSheet()
		w.startSheet()
		w.appendRow(cells)
	}
	if len(w.buf) >= flushBytes {
		w.flush()
	}
}

func (w *Writer) appendRow(cells []grid.Cell) {
	w.startRow()
	for column, cell := range cells {
		w.writeCell(column, cell)
	}
	w.buf = append(w.buf, `</row>`...)
}

func (w *Writer) printf(format string, args ...any) { w.buf = fmt.Appendf(w.buf, format, args...) }

func (w *Writer) flush() {
	if w.err == nil && len(w.buf) > 0 {
		_, w.err = w.part.Write(w.buf)
	}
	w.buf, w.written = w.buf[:0], w.written+int64(len(w.buf))
}

// partTime is fixed, so that the same rows give the same bytes.
var partTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func (w *Writer) startPart(name string) {
	if w.flush(); w.err == nil {
		w.part, w.err = w.archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: partTime})
	}
	w.written = 0
	w.printf(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n")
}
