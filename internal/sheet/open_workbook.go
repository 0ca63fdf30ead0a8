package sheet

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/taskcenter-go/taskcenter/internal/sheet/grid"
	"github.com/taskcenter-go/taskcenter/internal/sheet/xlsx"
	"github.com/taskcenter-go/taskcenter/tasks"
)

// A zip archive is read from its end, so a workbook is first copied: to memory
// up to this size, and else to a temporary file.
const maxWorkbookInMemory = 4 << 20

func (s *scan) openWorkbook(ctx context.Context, stream io.Reader, size int64) error {
	s.plan.FileFormat, s.plan.Spooled, s.plan.Start = tasks.FormatXLSX, true, Position{Row: 1}
	local, err := s.copyLocally(stream, size)
	if err != nil {
		return err
	}
	book, err := xlsx.Open(ctx, local, size, s.Limits)
	if err != nil {
		return err
	}
	s.closers, book.LazyStrings = append(s.closers, book), s.startOnly
	for _, sheet := range book.Sheets {
		s.sheets = append(s.sheets, storable(sheet.Name, maxValue))
	}
	chosen := s.chooseSheet(ctx, book)
	if chosen < 0 {
		return grid.Refuse("sheet_not_found", tasks.Text{
			"en": "The workbook has no sheet %q. Set the `sheet` option to one of %s.",
			"es": "El libro no tiene la hoja %q. Indique en la opción `sheet` una de estas: %s.",
			"ru": "В книге нет листа %q. Укажите в параметре `sheet` один из листов: %s.",
		}, excerpt(s.Options.Sheet), quoteList(s.sheets))
	}
	s.plan.Sheet = s.sheets[chosen]
	if others := slices.Delete(slices.Clone(s.sheets), chosen, chosen+1); len(others) > 0 {
		s.sheetNote = tasks.Text{
			"en": "Sheet %q was read. The `sheet` option picks another: %s.",
			"es": "Se leyó la hoja %q. Con la opción `sheet` se elige otra: %s.",
			"ru": "Прочитан лист %q. Параметр `sheet` позволяет выбрать другой: %s.",
		}.With(excerpt(s.plan.Sheet), quoteList(others))
		s.plan.Notes = append(s.plan.Notes, s.sheetNote)
	}
	if s.worksheet, err = book.Rows(ctx, book.Sheets[chosen]); err != nil {
		return err
	}
	s.rows = &spoolingReader{rows: s.worksheet, spool: s.spool}
	return nil
}

func (s *scan) copyLocally(stream io.Reader, size int64) (io.ReaderAt, error) {
	if size <= maxWorkbookInMemory {
		data, err := io.ReadAll(stream)
		return bytes.NewReader(data), err
	}
	file, err := grid.NewScratch()
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, file)
	if _, err := io.Copy(file, stream); err != nil {
		return nil, fmt.Errorf("copy the workbook: %w", err)
	}
	return file, nil
}

// spoolingReader packs each row into the spool, where it gets its offset.
type spoolingReader struct {
	rows  grid.Reader
	spool *spoolWriter
	buf   []byte
}

func (r *spoolingReader) Next() (grid.Row, error) {
	row, err := r.rows.Next()
	if err != nil || len(row.Cells) == 0 {
		return row, err
	}
	r.buf = grid.AppendRow(r.buf[:0], row.Number, row.Cells)
	row.Offset = r.spool.size
	_, err = r.spool.Write(r.buf)
	row.End = r.spool.size
	return row, err
}
